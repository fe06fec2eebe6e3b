"""What a user may give a run besides examples and settings."""

import functools
import inspect
import itertools
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from evosynth.api.evidence import Question
from evosynth.api.own_code import as_own, digest, fingerprint, named_file
from evosynth.api.program import Program, load_program
from evosynth.api.settings import Settings
from evosynth.core.errors import InputError
from evosynth.core.types import Signature, Value
from evosynth.problem.given import Inputs, python_inputs
from evosynth.problem.readers import read_inputs

_MOST_DRAWN = 20_000
"""Of an iterator, which may have no end."""


@dataclass(frozen=True, slots=True)
class Guidance:
    """Make it with `guidance_for`."""

    oracle: Callable[..., Value] | None = None
    check: Callable[..., object] | None = None
    loss: Callable[..., float] | None = None
    generator: Callable[[Random], Value] | None = None
    inputs: Sequence[Inputs] = ()
    start: Program | None = None
    ask: Callable[[Question], Value] | None = None
    digests: tuple[tuple[str, str], ...] = ()
    """Of all that steers the search, by which a stored run notices a change."""

    @property
    def has_property(self) -> bool:
        return bool(self.check or self.loss)

    @property
    def examines(self) -> bool:
        return bool(self.oracle or self.has_property)


def guidance_for(
    signature: Signature,
    settings: Settings,
    *,
    oracle: Any = None,
    check: Any = None,
    loss: Any = None,
    generator: Any = None,
    inputs: Any = None,
    start: Program | str | os.PathLike[str] | None = None,
    ask: Callable[[Question], Value] | None = None,
    dialect: str | None = None,
) -> Guidance:
    """A function may be named as "module:name" or "file.py:name"."""
    if callable(inputs) and generator is None:
        generator, inputs = inputs, None
    if generator is not None and inputs is not None:
        raise InputError("give inputs or a generator of them, not both")
    if (check is not None or loss is not None) and settings.engine == "cgps":
        raise InputError("a check or loss needs the register or Push engine")
    if ask is not None and not callable(ask):
        raise InputError("ask must be a function that takes a question and gives the right output")
    names = [column.name for column in signature.inputs]
    wanted = {"oracle": (oracle, names), "check": (check, [*names, "output"]), "loss": (loss, [*names, "output"])}
    functions, digests = {}, {}
    for role, (given, parameters) in (wanted | {"generator": (generator, ["random"])}).items():
        if given is not None:
            functions[role], digests[role] = _function(given, role, parameters)
    rows = () if inputs is None else _rows(inputs, signature, dialect)
    program = None if start is None else _start(start, signature, settings)
    if rows and functions:  # otherwise they only guide questions
        digests["inputs"] = _json_digest(rows)
    if program:
        digests["start"] = _json_digest(program.code.to_json())
    return Guidance(**functions, inputs=rows, start=program, ask=ask, digests=tuple(digests.items()))


def _json_digest(content: Any) -> str:
    return digest(json.dumps(content))


def _function(given: Any, role: str, parameters: Sequence[str]) -> tuple[Any, str]:
    own = as_own(given) if isinstance(given, str) else None
    if own:
        _allow_imports_beside(own.name)
    function = own.load() if own else given
    if not callable(function):
        raise InputError(f"the {role} must be a function, or name one as module:name or file.py:name")
    version = _json_digest(function.source) if isinstance(function, Program) else fingerprint(own or function)
    if role == "generator" and not _takes(function, parameters) and _takes(function, ()):
        return functools.partial(_unseeded, function), version
    if not _takes(function, parameters):
        raise InputError(f"the {role} must take ({', '.join(parameters)})")
    return function, version


def _allow_imports_beside(name: str) -> None:
    """Code in the working folder may be a package, or import its neighbours."""
    file = named_file(name)
    if (file.is_file() or Path(name.partition(":")[0].partition(".")[0]).is_dir()) and (
        folder := str(file.parent.absolute())
    ) not in sys.path:
        sys.path.append(folder)


def _unseeded(function: Callable[[], Value], _: Random) -> Value:
    return function()


def _takes(function: Callable[..., Any], parameters: Sequence[str]) -> bool:
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        return False
    except ValueError:  # some built-in functions do not say
        pass
    return True


def _rows(given: Any, signature: Signature, dialect: str | None) -> list[Inputs]:
    if isinstance(given, str | os.PathLike):
        return read_inputs(Path(given), signature, dialect)
    if not isinstance(given, Iterable):
        raise InputError(f"inputs must be rows, a table, a path or a generator, not {type(given).__name__}")
    return python_inputs(
        list(itertools.islice(given, _MOST_DRAWN)) if isinstance(given, Iterator) else given, signature
    )


def _start(given: Program | str | os.PathLike[str], signature: Signature, settings: Settings) -> Program:
    if not isinstance(given, Program | str | os.PathLike):
        raise InputError(f"start must be a Program or the path of a saved one, not {type(given).__name__}")
    program = given if isinstance(given, Program) else load_program(Path(given), settings.link)
    if program.engine != settings.engine:
        raise InputError(f"the starting program needs the {program.engine} engine, not {settings.engine}")
    ours, theirs = ([[c.type for c in side] for side in (s.inputs, s.outputs)] for s in (signature, program.signature))
    if ours != theirs:
        raise InputError(f"the starting program is {program.signature}, but the examples are {signature}")
    return program
