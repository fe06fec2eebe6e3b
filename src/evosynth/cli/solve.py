"""`evosynth solve`."""

import contextlib
import json
import reprlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from evosynth.cli import options
from evosynth.cli.progress import plain_lines, shown_progress
from evosynth.core.errors import InputError
from evosynth.core.files import write_atomically
from evosynth.core.links import link_file

if TYPE_CHECKING:
    from evosynth.api.program import Score
    from evosynth.api.solve import Result, Status

_FAILURES_SHOWN = 10


def solve(
    file: Annotated[Path, Argument(help="Examples: CSV, TSV, JSON, JSON Lines or xlsx; - for standard input.")],
    output: Annotated[list[str] | None, Option(metavar="COLUMN", help="An output column; repeat for more.")] = None,
    out: Annotated[Path | None, Option("-o", metavar="solution.py", help="Also write the source here.")] = None,
    name: Annotated[str, Option(help="The function's name.")] = "solution",
    test: Annotated[Path | None, Option(metavar="FILE", help="Unseen examples to check the result on.")] = None,
    run_dir: Annotated[Path | None, Option(metavar="DIR", help="Keep the settings, program and a report here.")] = None,
    types: Annotated[
        list[str] | None, Option("--type", metavar="COLUMN=TYPE", help="Override an inferred type.")
    ] = None,
    dialect: options.Dialect = None,
    time_limit: options.TimeLimit = None,
    generations: options.Generations = None,
    executions: options.Executions = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
    engine: options.Engine = None,
    preset: options.Preset = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    link: options.Links = None,
    as_json: options.Json = False,
) -> None:
    """Evolve a Python function from a file of examples, and print it.

    Exit status: 0 solved, 1 not solved, 2 bad input, 130 interrupted.
    """
    if file == test == Path("-"):
        raise InputError("standard input can give the examples or the test examples, but not both")

    from evosynth.problem.readers import read_examples, read_test_examples

    budgets = {"time_limit": time_limit, "generations": generations, "executions": executions}
    settings = options.search_settings(
        config, assignments, **budgets, seed=seed, threads=threads, engine=engine, preset=preset, link=link or None
    )
    examples = read_examples(file, output or (), dict(map(_column_type, types or ())), dialect, settings.allows_noise)
    unseen = read_test_examples(test, examples.signature, dialect, settings.allows_noise) if test else None
    inputs = (file, test, config, *map(link_file, settings.link))
    if out:
        options.check_writable(out, inputs)

    from evosynth.api import solve as api
    from evosynth.export.names import check_function_name

    check_function_name(name)
    folder = chronicle = None
    if run_dir:
        from evosynth.cli.run_folder import RunFolder
        from evosynth.studies.report.single import Chronicle

        folder, chronicle = RunFolder(run_dir, examples, settings, inputs), Chronicle()
        settings = folder.settings
    with contextlib.ExitStack() as stack:
        logs = [stack.enter_context(folder.log.open("a", encoding="utf-8"))] if folder else []

        def say(line: str) -> None:
            for stream in (sys.stderr, *logs):
                print(line, file=stream, flush=True)

        say(f"{len(examples):,} examples of {examples.signature}")
        with shown_progress() as show:
            watchers: list[Callable[[Status], object]] = [show, *map(plain_lines, logs), *filter(None, [chronicle])]

            def watch(status: "Status") -> None:
                for watcher in watchers:
                    watcher(status)

            result = api.solve(examples, settings, name, watch=watch)

        interrupted, tested = result.interrupted, None

        def keep() -> None:
            if folder and chronicle:
                if folder.keep(result):
                    chronicle.write(folder.path, file.name, result, tested)
                else:
                    print(f"{folder.path} keeps its earlier program, which is at least as good.", file=sys.stderr)

        # Each is done even if another fails, as on a closed pipe or a full disk. The last one listed goes first.
        stack.callback(keep)
        if out:
            stack.callback(write_atomically, out, result.source)
        stack.callback(lambda: print(_printed(result, tested, as_json), flush=True))
        try:
            tested = result.program.check(unseen, settings.tolerance) if unseen else None
        except KeyboardInterrupt:
            interrupted = True
            say("Interrupted before the test examples were checked.")
        for line in _verdict(result, tested):
            say(line)
    raise Exit(130 if interrupted else 0 if result.solved else 1)


def _column_type(text: str) -> tuple[str, str]:
    column, equals, kind = text.rpartition("=")
    if not equals:
        raise InputError(f"--type {text!r} is not of the form COLUMN=TYPE")
    return column, kind


def _verdict(result: "Result", tested: "Score | None") -> Iterator[str]:
    ending = "Interrupted" if result.interrupted else "Solved" if result.solved else "Not solved"
    effort = f"{result.seconds:.1f} s ({result.generations:,} generations, seed {result.seed})"
    passes = f"{result.train.passed:,} of {result.train.total:,} examples{result.train.error_clause}"
    outcome = f"passes {passes}" if result.train.is_checked else "was not checked"
    yield f"{ending} after {effort}: the function {outcome}."
    yield from _failures(result.train)
    if tested:
        yield f"It passes {tested.passed:,} of {tested.total:,} test examples{tested.error_clause}."
        yield from _failures(tested)


def _failures(score: "Score") -> Iterator[str]:
    brief = reprlib.Repr()
    brief.maxstring, brief.maxlist = 60, 12
    for failure in score.failures[:_FAILURES_SHOWN]:
        inputs = ", ".join(map(brief.repr, failure.inputs))
        yield f"  {failure.place}: for {inputs} it {failure.outcome[:100]}; expected {brief.repr(failure.expected)}"
    if len(score.failures) > _FAILURES_SHOWN:
        yield f"  and {len(score.failures) - _FAILURES_SHOWN:,} more"


def _printed(result: "Result", tested: "Score | None", as_json: bool) -> str:
    return json.dumps(_summary(result, tested)) if as_json else result.source.rstrip("\n")


def _summary(result: "Result", tested: "Score | None") -> dict[str, Any]:
    summary = {
        key: getattr(result, key) for key in ("solved", "source", "seed", "seconds", "generations", "executions")
    }
    scores = {"train": result.train, "test": tested}
    return summary | {key: {"passed": score.passed, "total": score.total} for key, score in scores.items() if score}
