"""The one call that most users need."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from evosynth.api.settings import resolve_settings
from evosynth.api.solve import Result, Status, solve
from evosynth.problem.examples import Examples
from evosynth.problem.readers import from_python, read_examples


def synthesize(
    examples: Any,
    *,
    name: str = "solution",
    arguments: Sequence[str] = (),
    outputs: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    watch: Callable[[Status], object] | None = None,
    **settings: Any,
) -> Result:
    """Evolve a function that gives each example's outputs from its inputs.

    examples: pairs of `(inputs, outputs)`, where a tuple means several values; or a table; or the path of a file.
    name: of the function.
    arguments: names for its arguments, where the examples have none.
    outputs: the columns of a table or file that are outputs.
    types: for columns whose inferred type is wrong, such as `{"zip": "str"}`.
    watch: called with the `Status` as the search goes on.
    settings: `time_limit`, `seed`, `threads` and the others of `Settings`.

    Bad input raises `InputError`, a `ValueError`.
    """
    resolved = resolve_settings(settings)
    return solve(as_examples(examples, arguments, outputs, types, resolved.allows_noise), resolved, name, watch=watch)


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
