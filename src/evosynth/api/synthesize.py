"""The one call that most users need."""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evosynth.api.evidence import Question
from evosynth.api.guidance import guidance_for
from evosynth.api.program import Program
from evosynth.api.settings import resolve_settings
from evosynth.api.solve import Result, Status, solve
from evosynth.api.verdict import refusal_line
from evosynth.core.types import Signature
from evosynth.problem.examples import Examples
from evosynth.problem.readers import from_python, from_python_test, read_examples, read_test_examples
from evosynth.problem.table import log
from evosynth.search.generation import Generation


def synthesize(
    examples: Any,
    *,
    name: str = "solution",
    arguments: Sequence[str] = (),
    outputs: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    test: Any = None,
    oracle: Callable[..., Any] | str | None = None,
    check: Callable[..., object] | str | None = None,
    loss: Callable[..., float] | str | None = None,
    inputs: Any = None,
    generator: Callable[..., Any] | str | None = None,
    ask: Callable[[Question], Any] | None = None,
    start: Program | str | os.PathLike[str] | None = None,
    run_dir: str | os.PathLike[str] | None = None,
    watch: Callable[[Status], object] | None = None,
    observe: Callable[[Generation], object] | None = None,
    **settings: Any,
) -> Result:
    """Evolve a function that gives each example's outputs from its inputs.

    examples: pairs of `(inputs, outputs)`, where a tuple means several values; or a table; or the path of a file.
    name: of the function.
    arguments: names for its arguments, where the examples have none.
    outputs: the columns of a table or file that are outputs.
    types: for columns whose inferred type is wrong, such as `{"zip": "str"}`.
    test: examples that the search never sees, to check the result on.
    oracle: gives the right output for any inputs. Those that the function gets wrong become examples.
    check: `check(*inputs, output)` says whether an output is right, where there is no oracle.
    loss: like `check`, but it says how wrong the output is, and 0 is right.
    inputs: rows with no outputs that the function is meant for, in place of inputs shaped like the examples'.
    generator: `generator(random)` gives such a row.
    ask: gets a `Question`, and gives the right output, or None to skip it. `EOFError` ends the questions.
    start: a program, or the path of a saved one, to begin the search from.
    run_dir: a folder for the settings, checkpoints and program. The same call again resumes the run.
    watch: gets the `Status` as the search goes on. It ends the search by returning `True`.
    observe: gets each whole `Generation`. It ends the search by returning `True`.
    settings: `time_limit`, `seed`, `threads` and the others of `Settings`.

    Bad input raises `InputError`, a `ValueError`.
    """
    resolved = resolve_settings(settings)
    given = as_examples(examples, arguments, outputs, types, resolved.allows_noise)
    unseen = None if test is None else _test_examples(test, given.signature, resolved.allows_noise)
    functions = {"oracle": oracle, "check": check, "loss": loss, "generator": generator}
    guidance = guidance_for(given.signature, resolved, **functions, inputs=inputs, start=start, ask=ask, dialect=None)
    with contextlib.ExitStack() as stack:
        folder = None
        if run_dir is not None:
            from evosynth.api.run_folder import claimed

            read = [Path(each) for each in (examples, test, inputs, start) if isinstance(each, str | os.PathLike)]
            folder = stack.enter_context(claimed(Path(run_dir), given, resolved, guidance, read))
            resolved = folder.settings
        result = solve(given, resolved, name, watch=watch, observe=observe, guidance=guidance, folder=folder)
        if folder:
            try:
                folder.keep(result.program, result.train, result.interrupted)
            except OSError as error:
                log.warning("Cannot keep the program in %s: %s", folder.path, error.strerror)
    if refusals := result.evidence.refusals:
        log.warning("%s", refusal_line(refusals))
    try:
        return replace(result, test=result.program.check(unseen, resolved.tolerance)) if unseen else result
    except KeyboardInterrupt:
        return replace(result, interrupted=True)


def _test_examples(given: Any, signature: Signature, noisy: bool) -> Examples:
    if isinstance(given, str | os.PathLike):
        return read_test_examples(Path(given), signature, noisy=noisy)
    return from_python_test(given, signature, noisy)


def as_examples(
    given: Any,
    arguments: Sequence[str] = (),
    outputs: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    noisy: bool = False,
) -> Examples:
    if isinstance(given, str | os.PathLike):
        return read_examples(Path(given), outputs, types, noisy=noisy)
    return given if isinstance(given, Examples) else from_python(given, arguments, outputs, types, noisy)
