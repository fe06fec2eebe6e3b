"""A finished program: call it, check it, export it, save it and load it."""

import functools
import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from evosynth.api.engine import Code, engine_named
from evosynth.core.errors import InputError
from evosynth.core.files import write_atomically
from evosynth.core.links import Link, as_links
from evosynth.core.packing import loading, parse_versioned
from evosynth.core.types import Column, Signature, Type, Value
from evosynth.export.names import check_function_name
from evosynth.problem.examples import Examples
from evosynth.problem.given import Inputs, as_result, unlabelled
from evosynth.problem.limits import MOST_INPUTS, MOST_OUTPUTS
from evosynth.problem.tolerance import RELATIVE_TOLERANCE, absolute_floor, matches

FORMAT = 1
Accepts = Callable[[Value, Value], bool]
_MAX_FILE_BYTES = 20 * 2**20


@dataclass(frozen=True, slots=True)
class Fault:
    """Stands in for the output where a function gives none."""

    reason: str


FAULT = Fault("raised an error or went past the limits on size and steps")


@dataclass(frozen=True, slots=True)
class Failure:
    place: str
    inputs: tuple[Value, ...]
    expected: Value
    """None where a check or loss judged it."""
    outcome: str
    """What the function did instead, such as "gave 7"."""
    miss: float | None = None
    """How far off it was, if it gave a number that is meant to come close."""


@dataclass(frozen=True, slots=True)
class Score:
    total: int
    failures: tuple[Failure, ...]
    is_checked: bool = True
    """False if Ctrl-C cut the check short. No example then counts as passed."""

    @property
    def passed(self) -> int:
        return self.total - len(self.failures) if self.is_checked else 0

    @property
    def rms_error(self) -> float | None:
        """The root mean square error, if every failure has a `miss`. A pass counts as none."""
        misses = [failure.miss for failure in self.failures if failure.miss is not None]
        return math.hypot(*misses) / math.sqrt(self.total or 1) if len(misses) == len(self.failures) else None

    @property
    def error_clause(self) -> str:
        return f", with a root mean square error of {self.rms_error:.4g}" if self.rms_error else ""


@dataclass(frozen=True)
class Program:
    engine: str
    signature: Signature
    code: Code
    name: str = "solution"
    caveat: str = ""
    """Why it is not a solution, if it is not."""
    link: tuple[Link, ...] = ()
    """Where its linked functions come from. A pickle keeps this, and a saved file does not."""

    @functools.cached_property
    def source(self) -> str:
        source = self.code.export("python", self.name)
        return f"# Partial: {self.caveat}\n{source}" if self.caveat else source

    @functools.cached_property
    def function(self) -> Callable[..., Value]:
        """The function that `source` defines."""
        module: dict[str, Any] = {}
        exec(compile(self.source, f"<{self.name}>", "exec"), module)
        return module[self.name]

    def __call__(self, /, *arguments: Value, **named: Value) -> Value:
        return self.function(*arguments, **named)

    def _repr_html_(self) -> str:
        from evosynth.api.notebook import program_html  # which imports this module

        return program_html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.listing.rstrip())

    def __getstate__(self) -> dict[str, Any]:
        return {"saved": self.to_json(), "link": self.link}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(_from_json(state["saved"], state["link"])))

    @property
    def listing(self) -> str:
        """The form that reads best. A Push program's Python is mostly its interpreter."""
        return self.export("push" if self.engine == "push" else "python")

    def export(self, language: str) -> str:
        if language == "python":
            return self.source
        source, mark = self.code.export(language, self.name), {"c": "//", "asm": ";", "faithful": "#"}.get(language)
        caveat = self.caveat.rstrip("\\/ ")  # in C, these could continue the comment on the next line
        return f"{mark} Partial: {caveat}\n{source}" if mark and self.caveat else source

    def check(self, examples: Examples, tolerance: float = RELATIVE_TOLERANCE, accepts: Accepts | None = None) -> Score:
        """Run the exported source on every example. `accepts(result, expected)` replaces the tolerance."""
        accepts = accepts or functools.partial(matches, tolerance=tolerance, floor=absolute_floor(examples))
        failures = []
        for index, ((inputs, outputs), actual) in enumerate(zip(examples.rows, self._outcomes(examples), strict=True)):
            expected = as_result(outputs)
            if isinstance(actual, Fault):
                failures.append(Failure(examples.place(index), inputs, expected, actual.reason))
            elif not accepts(actual, expected):
                is_fitted = (isinstance(expected, float) or self.engine == "cgps") and type(actual) in (int, float)
                miss = abs(actual - expected) if is_fitted else None
                failures.append(Failure(examples.place(index), inputs, expected, f"gave {actual!r}", miss))
        return Score(len(examples), tuple(failures))

    def outcomes(self, inputs: Sequence[Inputs]) -> list[Value]:
        """The output for each, or a `Fault`. Unlike a plain call, it ends whatever the input."""
        return list(self._outcomes(unlabelled(self.signature, inputs))) if inputs else []

    def _outcomes(self, examples: Examples) -> Iterator[Value]:
        function = self.function
        for (inputs, _), halts in zip(examples.rows, self.code.halts(examples), strict=True):
            try:
                yield function(*inputs) if halts else FAULT
            except (ArithmeticError, LookupError, ValueError, RecursionError) as error:
                yield Fault(f"raised {type(error).__name__}: {error}")

    def marked(self, score: Score) -> "Program":
        """With the caveat that this score calls for."""
        caveat = "" if score.is_checked else "it was interrupted before it was checked."
        if score.failures:
            caveat = f"it fails {len(score.failures)} of {score.total} examples{score.error_clause}."
        return self if caveat == self.caveat else replace(self, caveat=caveat)

    def to_json(self) -> dict[str, Any]:
        described = {"engine": self.engine, "name": self.name, "caveat": self.caveat}
        described |= SavedSignature.of(self.signature).model_dump()
        return {"format": FORMAT, **described, "program": self.code.to_json()}

    def save(self, path: str | Path) -> None:
        write_atomically(Path(path), json.dumps(self.to_json(), indent=1) + "\n")


class _Column(BaseModel):
    name: str
    type: Literal["int", "float", "bool", "str", "ints", "floats", "bools", "strs"]


class SavedSignature(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    inputs: list[_Column] = Field(min_length=1, max_length=MOST_INPUTS)
    outputs: list[_Column] = Field(min_length=1, max_length=MOST_OUTPUTS)

    @staticmethod
    def of(signature: Signature) -> "SavedSignature":
        inputs, outputs = (
            [{"name": column.name, "type": column.type.name.lower()} for column in columns]
            for columns in (signature.inputs, signature.outputs)
        )
        return SavedSignature.model_validate({"inputs": inputs, "outputs": outputs})

    def signature(self) -> Signature:
        sides = (self.inputs, self.outputs)
        return Signature(*(tuple(Column(c.name, Type[c.type.upper()]) for c in side) for side in sides))


class _Saved(SavedSignature):
    format: Literal[1]
    engine: Literal["register", "push", "cgps"]
    name: str
    caveat: str = Field(pattern=r"^[ -~]*$")  # it becomes a comment, so it must stay on its line
    program: Any


def load_program(path: str | Path, link: Link | Sequence[Link] = ()) -> Program:
    """The source is written afresh from the validated program: nothing in the file is run, nor any library loaded.

    link: as in the search, if the program calls linked functions.
    """
    with loading(path, "a saved program"):
        if Path(path).stat().st_size > _MAX_FILE_BYTES:
            raise InputError("it is far larger than any saved program")
        return _from_json(parse_versioned(Path(path).read_bytes()), as_links(link))


def _from_json(content: Any, link: tuple[Link, ...] = ()) -> Program:
    saved = _Saved.model_validate(content)
    check_function_name(saved.name)
    signature = saved.signature()
    code = engine_named(saved.engine).load(saved.program, signature, link)
    return Program(saved.engine, signature, code, saved.name, saved.caveat, link)
