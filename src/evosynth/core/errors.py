"""The one exception that means "fix your input", wherever it is raised."""

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """Bad examples, settings or saved files. The message names the cause."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    """A refusal that offers the nearest known name, or all of them when none is near."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name, names, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"the choices are {', '.join(names)}"
    return InputError(f"unknown {what} {name!r}; {hint}")


def explain(error: "ValidationError") -> str:
    """The first complaint, in one line."""
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}".removeprefix(": ")
