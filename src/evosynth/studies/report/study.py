"""Everything that is derived from a study's stored runs: Parquet, tables, figures, best programs and the page."""

import base64
import io
import itertools
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from evosynth.studies.folder import Folder, file_name
from evosynth.studies.records import Record
from evosynth.studies.report import figures, summaries
from evosynth.studies.report.page import REPORT, render
from evosynth.studies.report.papers.findings import findings_of
from evosynth.studies.report.statistics import Tally, tallies_of
from evosynth.studies.results import Results, load_results, rank

_NOT_METRICS = ("problem", "treatment", "run", "generation", "attempt", "executions")


def report_study(out: str | os.PathLike[str]) -> Results:
    """Write the report of the runs that are stored so far. A study may still be running in the folder."""
    folder = Folder(Path(out))
    folder.manifest()
    with folder.locked("report"):  # so that an older view never replaces a newer one
        results = load_results(folder.path)
        for name, frame in (("runs", results.runs), ("generations", results.generations)):
            content = io.BytesIO()
            frame.write_parquet(content)
            folder.write(f"{name}.parquet", content.getvalue())
        folder.write(REPORT, _page(folder, results))
    return results


def _page(folder: Folder, results: Results) -> bytes:
    tallies = tallies_of(results)
    varied, by_problem, shared = summaries.settings(results)
    tables = {
        "successes": summaries.successes(tallies),
        "comparisons": summaries.comparisons(tallies),
        "published": summaries.beside_published(results, tallies),
        "populations": summaries.harvests(results, tallies),
        "treatments": varied,
        "problems": by_problem,
    }
    paper = findings_of(results)
    tables |= paper.tables if paper else {}
    for name, table in tables.items():
        if table.rows or (folder.path / f"tables/{name}.csv").exists():
            folder.write(f"tables/{name}.csv", table.csv())
            folder.write(f"tables/{name}.tex", table.latex())
    metrics = {name: _metric_file(name) for name in _metrics(results)}
    images = {}
    with figures.styled():
        published = ((each.name, each.draw()) for each in (paper.figures if paper else ()))
        for name, figure in itertools.chain(published, _figures(results, tallies, metrics)):
            drawn = {kind: figures.saved(figure, kind) for kind in ("svg", "pdf")}
            for kind, content in drawn.items():
                folder.write(f"figures/{name}.{kind}", content)
            images[name] = base64.b64encode(drawn["svg"]).decode()
    programs: dict[str, list[tuple[Record, str]]] = defaultdict(list)
    for names, record in results.best.items():
        path = f"programs/{file_name(*names)}.json"
        folder.write(path, json.dumps(record.program, indent=1))
        programs[record.problem].append((record, path))
    return render(
        "study.html",
        results=results,
        paper=paper,
        shortfalls=summaries.shortfalls(results),
        manifest=results.manifest,
        tables=tables | {"shared": shared, "failures": summaries.failures(results)},
        images=images,
        metrics=metrics,
        sources=summaries.sources(results),
        programs={problem: sorted(own, key=lambda each: rank(each[0])) for problem, own in programs.items()},
        untested=results.runs.filter(results.runs["generalised"].is_null())["problem"].unique(maintain_order=True),
        versions=sorted(results.runs["version"].unique()),
    )


def _metrics(results: Results) -> list[str]:
    return [name for name, kind in results.generations.schema.items() if kind.is_numeric() and name not in _NOT_METRICS]


def _metric_file(name: str) -> str:
    return f"metric_{name if name.isascii() and name.isidentifier() and name.islower() else file_name(name)}"


def _figures(results: Results, tallies: Sequence[Tally], metrics: dict[str, str]) -> Iterator[tuple[str, Figure]]:
    if tallies:
        yield "successes", figures.successes(results.manifest, tallies, summaries.sources(results))
        for column in ("executions", "seconds"):
            yield f"effort_{column}", figures.effort(results.manifest, tallies, column)
        for name, file in metrics.items():
            yield file, figures.metric(results.manifest, results.generations, name)
