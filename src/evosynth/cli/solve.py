"""`evosynth solve`."""

import contextlib
import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from evosynth.cli import options
from evosynth.core.errors import InputError
from evosynth.core.links import link_file

_CODE = "MODULE:FUNCTION"


def solve(
    file: Annotated[Path, Argument(help="Examples: CSV, TSV, JSON, JSON Lines or xlsx; - for standard input.")],
    output: Annotated[list[str] | None, Option(metavar="COLUMN", help="An output column; repeat for more.")] = None,
    out: Annotated[Path | None, Option("-o", metavar="solution.py", help="Also write the source here.")] = None,
    name: Annotated[str, Option(help="The function's name.")] = "solution",
    test: Annotated[Path | None, Option(metavar="FILE", help="Unseen examples to check the result on.")] = None,
    run_dir: Annotated[Path | None, Option(metavar="DIR", help="Keep the run here, and resume it.")] = None,
    types: Annotated[
        list[str] | None, Option("--type", metavar="COLUMN=TYPE", help="Override an inferred type.")
    ] = None,
    dialect: options.Dialect = None,
    ask: Annotated[bool, Option("--ask", help="Ask for the output where fitting programs disagree.")] = False,
    oracle: Annotated[str | None, Option(metavar=_CODE, help="Gives the right output for fresh inputs.")] = None,
    check: Annotated[str | None, Option(metavar=_CODE, help="Says whether an output is right for its inputs.")] = None,
    loss: Annotated[str | None, Option(metavar=_CODE, help="Says how wrong an output is for its inputs.")] = None,
    inputs: Annotated[Path | None, Option(metavar="FILE", help="Rows with no outputs, to use as fresh inputs.")] = None,
    generator: Annotated[str | None, Option(metavar=_CODE, help="Makes fresh inputs from a random.Random.")] = None,
    start: Annotated[Path | None, Option(metavar="PROGRAM.json", help="Begin from this saved program.")] = None,
    constants: Annotated[
        list[str] | None, Option("--constant", metavar="VALUE", help="A likely constant; repeat for more.")
    ] = None,
    without: Annotated[list[str] | None, Option(metavar="NAME", help="Leave out an operation; repeatable.")] = None,
    tolerance: Annotated[float | None, Option(metavar="SHARE", help="The relative error a float may have.")] = None,
    wrong_rows: Annotated[int | None, Option(metavar="N", help="Allow this many wrong examples.")] = None,
    alternatives: Annotated[int | None, Option(metavar="N", help="Offer programs that trade error for size.")] = None,
    pytest: Annotated[Path | None, Option(metavar="test_solution.py", help="Write the examples as tests.")] = None,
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
    if [file, test, inputs, *[Path("-")] * ask].count(Path("-")) > 1:
        raise InputError("standard input can give one file or the answers to --ask, but not both, nor two files")

    from evosynth.problem.readers import read_examples, read_test_examples

    given: dict[str, Any] = {"time_limit": time_limit, "generations": generations, "executions": executions}
    given |= {"seed": seed, "threads": threads, "engine": engine, "preset": preset, "link": link or None}
    given |= {"tolerance": tolerance, "wrong_rows": wrong_rows, "alternatives": alternatives}
    given |= {"without": without or None, "constants": [c for text in constants or () for c in _meanings(text)] or None}
    settings = options.search_settings(config, assignments, **given)
    examples = read_examples(file, output or (), dict(map(_column_type, types or ())), dialect, settings.allows_noise)
    unseen = read_test_examples(test, examples.signature, dialect, settings.allows_noise) if test else None

    from evosynth.api.guidance import guidance_for
    from evosynth.api.own_code import imported_files, named_file, own_code_in
    from evosynth.cli.solving import Outlets, solve_aloud

    functions = {"oracle": oracle, "check": check, "loss": loss, "generator": generator}
    code = list(filter(None, functions.values()))
    with contextlib.redirect_stdout(sys.stderr):
        guidance = guidance_for(
            examples.signature, settings, **functions, inputs=inputs, start=start, ask=None, dialect=dialect
        )
        for own in own_code_in(settings):
            own.load()
            code.append(own.name)
    read = [file, test, config, inputs, start, *map(link_file, settings.link)]
    read += [*map(named_file, code), *imported_files()] if code else []
    outlets = Outlets(file.name, name, out, pytest, run_dir, as_json)
    outlets.check(read)
    result = solve_aloud(examples, unseen, settings, guidance, ask, outlets, read)
    raise Exit(130 if result.interrupted else 0 if result.solved else 1)


def _column_type(text: str) -> tuple[str, str]:
    column, equals, kind = text.rpartition("=")
    if not equals:
        raise InputError(f"--type {text!r} is not of the form COLUMN=TYPE")
    return column, kind


def _meanings(text: str) -> list[Any]:
    """A bare 007 is text, and a bare 12 may be either."""
    with contextlib.suppress(tomllib.TOMLDecodeError):
        value = tomllib.loads(f"value = {text}")["value"]
        if isinstance(value, int | float | str | list):
            return [value] if isinstance(value, str | list) else [value, text]
    return [text]
