"""The figures of the two papers."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from evosynth.studies.papers.counterexamples import FULL
from evosynth.studies.records import Manifest
from evosynth.studies.report.figures import looks_of, panels_of
from evosynth.studies.report.papers.trajectories import Trajectories
from evosynth.studies.report.statistics import Tally


def _colours(manifest: Manifest) -> dict[str, dict[str, str]]:
    return {name: {"color": look["color"]} for name, look in looks_of(manifest).items()}


def continuations(manifest: Manifest, group: Sequence[Trajectories]) -> Figure:
    """Side by side: box plots by generation, over every run's line."""
    shown = manifest.model_copy(update={"problems": dict.fromkeys(each.population.name for each in group)})
    looks, width = _colours(manifest), 0.8 / len(manifest.treatments)
    figure, panels = panels_of(shown, "generation", "error diversity", looks)
    for each in group:
        axes = panels[each.population.name]
        for treatment, lines in each.lines.items():
            colour, steps = looks[treatment]["color"], np.arange(lines.shape[1])
            _faint_lines(axes, [np.column_stack([steps, line])[np.isfinite(line)] for line in lines], colour, 1.2)
            _boxes(axes, lines, steps - 0.4 + (manifest.treatments.index(treatment) + 0.5) * width, width, colour)
        last = max(lines.shape[1] for lines in each.lines.values()) - 1
        axes.set(xlim=(-0.7, last + 0.7), ylim=(0, 1.02), yticks=np.linspace(0, 1, 5))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5], min_n_ticks=1))
        if each.population.letter:
            axes.set_title(f"Population {each.population.letter}")
    return figure


def _boxes(axes: Axes, lines: NDArray[np.float64], places: NDArray[np.float64], width: float, colour: str) -> None:
    """As three collections: `boxplot` makes five artists a box, which is slow to draw and large to store."""
    boxes = boxplot_stats([values[np.isfinite(values)] for values in lines.T])
    low, first, middle, third, high = (
        np.array([box[part] for box in boxes]) for part in ("whislo", "q1", "med", "q3", "whishi")
    )
    axes.vlines(places, low, high, color=colour, linewidth=0.7)
    axes.bar(places, third - first, width, first, color="white", edgecolor=colour, linewidth=0.7, zorder=3)
    axes.hlines(middle, places - width / 2, places + width / 2, color=colour, linewidth=1.4, zorder=4)


def _faint_lines(axes: Axes, lines: Sequence[NDArray[np.float64]], colour: str, ink: float) -> None:
    """The more they are, the fainter."""
    shade = to_rgba(colour, min(0.8, ink / len(lines) ** 0.5))
    axes.add_collection(LineCollection(lines, colors=[shade], linewidths=0.6, zorder=1.5))


def success_bars(manifest: Manifest, tallies: Sequence[Tally]) -> Figure:
    looks = _colours(manifest)
    figure, panels = panels_of(manifest, "treatment", "runs that succeed", looks)
    for tally in tallies:
        axes, place = panels[tally.problem], manifest.treatments.index(tally.treatment)
        axes.bar(place, tally.rate, 0.75, color=looks[tally.treatment]["color"])
        axes.vlines(place, *tally.interval, color="#333333", linewidth=0.8)
        axes.text(place, tally.interval[1] + 0.02, f"{tally.successes}/{len(tally.runs)}", ha="center", size=7)
    for axes in panels.values():
        axes.set(xlim=(-0.6, len(looks) - 0.4), ylim=(0, 1.12), xticks=[], yticks=np.linspace(0, 1, 5))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def active_sets(manifest: Manifest, generations: pl.DataFrame) -> Figure:
    """Every run's line, through the generations at which it turns. The full set does not grow, and is left out."""
    looks = {name: look for name, look in _colours(manifest).items() if name != FULL}
    figure, panels = panels_of(manifest, "generation", "active cases", looks)
    size = pl.col("active_cases")
    turns = (size.ne_missing(size.shift(1)) | size.ne_missing(size.shift(-1))).over("problem", "treatment", "run")
    cells = generations.filter(turns, pl.col("treatment") != FULL).partition_by("problem", "treatment", as_dict=True)
    for (problem, treatment), rows in cells.items():
        lines = [run.select("generation", size).to_numpy() for run in rows.partition_by("run")]
        _faint_lines(panels[problem], lines, looks[treatment]["color"], 2.5)
    for axes in panels.values():
        axes.autoscale_view()
        axes.set(xlim=(0, None), ylim=(0, None))
    return figure
