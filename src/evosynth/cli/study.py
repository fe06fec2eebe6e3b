"""`evosynth study` and `evosynth report`."""

import contextlib
import datetime
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from evosynth.cli.options import Assignments
from evosynth.core.errors import InputError

if TYPE_CHECKING:
    from evosynth.studies.results import Results
    from evosynth.studies.runner import StudyStatus

_PLAIN_INTERVAL, _QUIET_INTERVAL = 2.0, 60.0


def study(
    source: Annotated[str, Argument(metavar="STUDY", help="A TOML file, or a paper's: diversity or counterexamples.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the runs and the report are kept.")],
    runs: Annotated[int | None, Option(metavar="N", min=1, help="Runs in each cell, in place of the study's.")] = None,
    data: Annotated[Path | None, Option(metavar="DIR", help="A folder of published benchmark cases.")] = None,
    assignments: Assignments = None,
    problems: Annotated[
        list[str] | None, Option("--problem", metavar="NAME", help="In place of a paper's; repeat for more.")
    ] = None,
    treatments: Annotated[
        list[str] | None, Option("--treatment", metavar="NAME", help="Add an optional one to a paper's; repeatable.")
    ] = None,
    parts: Annotated[
        list[str] | None,
        Option("--part", metavar="NAME", help="diversity: do only harvest, continuations or success; repeatable."),
    ] = None,
    harvest_runs: Annotated[
        int | None, Option(metavar="N", min=1, help="diversity: the most runs to try for each problem and condition.")
    ] = None,
    workers: Annotated[int | None, Option(metavar="N", min=1, help="Runs at once; all cores if not given.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Use this Dask scheduler's workers.")] = None,
) -> None:
    """Run problems x treatments x seeds, and write a report. The same command again does only what is missing.

    Exit status: 0 complete, 1 a run failed, 2 bad input, 130 interrupted.
    """
    from evosynth.api.settings import parse_assignment
    from evosynth.studies.launch import run_study

    settings = {name: value for each in assignments or () for name, value in parse_assignment(each).items()}
    try:
        with _shown_progress() as watch:
            results = run_study(
                source,
                out,
                runs=runs,
                data=data,
                settings=settings,
                problems=problems or (),
                treatments=treatments or (),
                parts=parts or (),
                harvest_runs=harvest_runs,
                workers=workers,
                scheduler=scheduler,
                watch=watch,
            )
    except KeyboardInterrupt:
        print("Interrupted. The finished runs are stored, and the same command does the rest.", file=sys.stderr)
        raise Exit(130) from None
    _summarise(results)
    raise Exit(1 if results.failures else 0)


def report(folder: Annotated[Path, Argument(metavar="DIR", help="Of a study, or of `solve --run-dir`.")]) -> None:
    """Write the report again from what is stored. A study may still be running."""
    from evosynth.studies.folder import MANIFEST
    from evosynth.studies.report.single import RESULT, report_single

    if (folder / MANIFEST).exists():
        from evosynth.studies.report.study import report_study

        _summarise(report_study(folder))
    elif (folder / RESULT).exists():
        print(f"Report: {report_single(folder)}")
    else:
        raise InputError(f"{folder} has nothing to report: it is not the folder of a study or of a finished solve")


def _summarise(results: "Results") -> None:
    from evosynth.studies.report.page import REPORT
    from evosynth.studies.report.papers.findings import findings_of

    for name, part in results.parts.items():
        print(f"{name.capitalize()}:")
        _print_cells(part)
        print()
    _print_cells(results)
    paper = findings_of(results)
    if paper and (claims := [f"{claim.text} [{claim.summary}]" for claim in paper.claims if claim.findings]):
        print("\nThe paper's claims:", *claims, "", sep="\n")
    studies = (results, *results.parts.values())
    done, planned = sum(len(each.runs) for each in studies), sum(each.planned for each in studies)
    failed = f" Failed: {len(results.failures):,}; the report says why." if results.failures else ""
    print(f"Runs done: {done:,} of {planned:,}.{failed} Report: {results.folder / REPORT}")


def _print_cells(results: "Results") -> None:
    from evosynth.studies.report import summaries
    from evosynth.studies.report.statistics import tallies_of

    tallies = tallies_of(results)
    rows = [("problem", "treatment", "successes")]
    rows += [(tally.problem, tally.treatment, f"{tally.successes:,} of {len(tally.runs):,}") for tally in tallies]
    first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
    for problem, treatment, count in rows if tallies else ():
        print(f"{problem:<{first}}  {treatment:<{second}}  {count}")
    for problem, treatment, _, _, saved, _ in summaries.harvests(results, tallies).rows:
        enough = results.manifest.enough.get(treatment, 0)
        outcome = f"populations saved: {saved:,}" if saved else "no run met the condition for saving its population"
        print(f"{problem} under {treatment}: {outcome}{f', short of {enough:,}' if 0 < saved < enough else ''}.")


def _describe(status: "StudyStatus") -> str:
    parts = [f"{status.stored + status.finished:,} of {status.total:,} runs done"]
    if status.failed:
        parts.append(f"{status.failed:,} failed")
    if not status.left:
        parts.append("writing the report")
    elif (seconds := status.seconds_left) is not None:
        parts.append(f"about {datetime.timedelta(seconds=max(1, round(seconds)))} left")
    return (f"{status.part}: " if status.part else "") + ", ".join(parts)


@contextlib.contextmanager
def _shown_progress() -> Iterator[Callable[["StudyStatus"], None]]:
    """A bar in a terminal, and plain lines anywhere else."""
    if not sys.stderr.isatty():
        yield _plain_lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = TimeElapsedColumn(), BarColumn(), "{task.description}"
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("reading the study", total=None)
        yield lambda status: bar.update(
            task, description=_describe(status), total=status.total, completed=status.total - status.left
        )


def _plain_lines() -> Callable[["StudyStatus"], None]:
    written_at, written_left = -_QUIET_INTERVAL, -1

    def watch(status: "StudyStatus") -> None:
        nonlocal written_at, written_left
        interval = _QUIET_INTERVAL if status.left == written_left else _PLAIN_INTERVAL
        if not status.left or not status.seconds or status.seconds - written_at >= interval:
            written_at, written_left = status.seconds, status.left
            print(_describe(status), file=sys.stderr, flush=True)

    return watch
