"""The figures of a study's report. Margins are set in inches: a layout engine would draw each figure twice more."""

import contextlib
import io
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator, PercentFormatter

from evosynth.studies.records import Manifest
from evosynth.studies.report import published
from evosynth.studies.report.statistics import Tally

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and markers serve in black and white.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^"
_WIDTH, _LEGEND_LINE, _CHARACTER = 7.0, 0.2, 0.072
_LONGEST_LABEL = 44
_MOST_POINTS = 200
_LARGEST = 1e100
"""Axes overflow on values near the largest float."""
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "lines.linewidth": 1.3,
    "text.parse_math": False,  # a name may hold dollar signs
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "evosynth",
    "pdf.fonttype": 42,  # publishers refuse Type 3
}


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """Figures must be made and saved inside this."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the SVG holds the text itself
        yield


def saved(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None})
    return content.getvalue()


def successes(manifest: Manifest, tallies: Sequence[Tally], sources: Sequence[published.Source]) -> Figure:
    looks, problems = looks_of(manifest), list(manifest.problems)
    marks: dict[published.Source, dict[str, Any]] = {
        source: {"color": "#444444", "marker": "x+12"[index % 4], "linestyle": "", "markersize": 7}
        for index, source in enumerate(sources)
    }
    keys = [(name, _as_point(look)) for name, look in looks.items()] + [(s.method, marks[s]) for s in sources]
    lanes = len(looks) + bool(sources) + 1
    height = len(problems) * max(0.3, 0.115 * lanes)
    figure = _figure(height + 0.55, keys)
    left = (0.25 + _CHARACTER * max(len(_short(name)) for name in problems)) / _WIDTH
    axes = figure.add_axes((left, 0.45 / figure.get_figheight(), 0.97 - left, height / figure.get_figheight()))
    for lane, (treatment, look) in enumerate(looks.items(), 1):
        own = [tally for tally in tallies if tally.treatment == treatment]
        places = [problems.index(tally.problem) + lane / lanes for tally in own]
        axes.hlines(places, [t.interval[0] for t in own], [t.interval[1] for t in own], color=look["color"])
        axes.plot([tally.rate for tally in own], places, **_as_point(look))
    for row, benchmark in enumerate(manifest.problems.values()):
        for source, count in published.published(benchmark).items():
            axes.plot(count / published.RUNS, row + 1 - 1 / lanes, **marks[source])
        if row % 2:
            axes.axhspan(row, row + 1, color="#f4f4f4", zorder=0, linewidth=0)
    axes.set_yticks(np.arange(len(problems)) + 0.5, list(map(_short, problems)))
    axes.set(xlim=(-0.02, 1.02), ylim=(len(problems), 0), xlabel="runs that succeed, with 95% intervals")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return figure


def effort(manifest: Manifest, tallies: Sequence[Tally], column: str) -> Figure:
    figure, panels = panels_of(manifest, column, "runs that have succeeded")
    looks = looks_of(manifest)
    for tally in tallies:
        spent = tally.efforts(column)[: tally.successes]
        shares = np.arange(len(spent) + 1) / len(tally.runs)
        end = tally.runs[column].to_numpy().max()
        panels[tally.problem].step([0, *spent, end], [*shares, shares[-1]], where="post", **looks[tally.treatment])
    for axes in panels.values():
        axes.set(xlim=(0, None), ylim=(-0.03, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        if column == "executions":
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return figure


def metric(manifest: Manifest, generations: pl.DataFrame, name: str) -> Figure:
    """The median and the middle half of the runs that are still going. Long runs are pooled into spans."""
    figure, panels = panels_of(manifest, "generation", name.replace("_", " "))
    value, generation, looks = pl.col("value"), pl.col("generation"), looks_of(manifest)
    span = generation.max().over("problem", "treatment") // _MOST_POINTS + 1
    curves = (
        generations.lazy()
        .select("problem", "treatment", "generation", value=pl.nth(generations.columns.index(name)).cast(pl.Float64))
        .filter(value.abs() < _LARGEST)
        .group_by("problem", "treatment", generation // span * span)
        .agg(value.quantile(share, "linear").alias(str(share)) for share in (0.25, 0.5, 0.75))
        .sort("problem", "treatment", "generation")
        .collect()
    )
    for (problem,), own in curves.partition_by("problem", as_dict=True).items():
        axes = panels[problem]
        lowest, highest = own["0.25"].to_numpy().min(), own["0.75"].to_numpy().max()
        if lowest >= 0 and highest > 1000 * max(1.0, lowest):  # penalties dwarf the errors that matter
            axes.set_yscale("symlog")
            axes.yaxis.get_major_locator().set_params(numticks=5)  # type: ignore[call-arg]
            axes.yaxis.set_minor_locator(NullLocator())
        if highest >= 10_000 or axes.get_yscale() == "symlog":
            axes.yaxis.set_major_formatter(EngFormatter(sep="") if highest < 1e15 else "{x:.0e}")
        for (treatment,), curve in own.partition_by("treatment", as_dict=True).items():
            look, (steps, low, middle, high) = looks[treatment], curve.drop("problem", "treatment").to_numpy().T
            axes.fill_between(steps, low, high, color=look["color"], alpha=0.15, linewidth=0)
            axes.plot(steps, middle, marker="o" if len(steps) == 1 else "", **look)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    return figure


def looks_of(manifest: Manifest) -> dict[str, dict[str, Any]]:
    return {
        name: {"color": _COLOURS[index % len(_COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}
        for index, name in enumerate(manifest.treatments)
    }


def _as_point(look: Mapping[str, Any]) -> dict[str, Any]:
    return {**look, "linestyle": "", "marker": _MARKERS[_DASHES.index(look["linestyle"])], "markersize": 4.5}


def _short(name: str, most: int = _LONGEST_LABEL) -> str:
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-most // 2 :]}"


def _figure(height: float, keys: Sequence[tuple[str, Mapping[str, Any]]]) -> Figure:
    """With a legend above the given height."""
    labels = [_short(name) for name, _ in keys]
    columns = max(1, min(len(keys), int(_WIDTH // (0.55 + _CHARACTER * max(map(len, labels))))))
    figure = Figure((_WIDTH, height + 0.1 + _LEGEND_LINE * math.ceil(len(keys) / columns)))
    handles = [Line2D([], [], **look) for _, look in keys]
    figure.legend(handles, labels, loc="upper center", ncols=columns, frameon=False, handlelength=2.6)
    return figure


def panels_of(
    manifest: Manifest, across: str, up: str, looks: Mapping[str, Mapping[str, Any]] | None = None
) -> tuple[Figure, dict[str, Axes]]:
    """One for each problem. `looks` are for the legend, if they are not the usual ones."""
    count = len(manifest.problems)
    columns = 2 if count == 4 else min(count, 3)
    rows, row_height = math.ceil(count / columns), 2.0 if columns == 3 else 2.3
    figure = _figure(rows * row_height + 0.15, list((looks or looks_of(manifest)).items()))
    width, height, panels = (_WIDTH - 0.4) / columns, figure.get_figheight(), {}
    for index, problem in enumerate(manifest.problems):
        row, column = divmod(index, columns)
        left, bottom = 0.75 + column * width, 0.45 + (rows - 1 - row) * row_height
        box = (left / _WIDTH, bottom / height, (width - 0.55) / _WIDTH, (row_height - 0.62) / height)
        axes = panels[problem] = figure.add_axes(box)
        axes.set_title(_short(problem, int(width / _CHARACTER)))
        axes.set(xlabel=across if index + columns >= count else "", ylabel="" if column else _short(up, 30))
        axes.locator_params(nbins=4)
        axes.grid()
    return figure, panels
