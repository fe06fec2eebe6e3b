"""Evolved programs as JSON. Steps and operations go by name, and no machine code is ever saved or loaded."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from evosynth.core.errors import InputError
from evosynth.core.types import Signature
from evosynth.primitives.linked.external import External, declared
from evosynth.problem.limits import MOST_INPUTS
from evosynth.register.cgps.columns import check_columns
from evosynth.register.cgps.dialect import (
    MAX_LENGTH,
    MAX_REGISTERS,
    MAX_SUBFUNCTIONS,
    Dialect,
    Functions,
    Numbers,
    Op,
    Step,
    arithmetic_named,
)
from evosynth.register.cgps.formula import CALL, CONSTANT, INPUT, Formula, Node, formula_of, operation_of
from evosynth.register.cgps.linked import check_linked
from evosynth.register.cgps.targets import INTERPRETER, TARGETS

_Texts: TypeAlias = list[list[str]]
_SavedNode: TypeAlias = tuple[str, list[int], int | float]
_POPULATION = TypeAdapter[list[_Texts]](Annotated[list[_Texts], Field(min_length=1)])
_MOST_NODES = 4 * MAX_LENGTH + MOST_INPUTS


@dataclass(frozen=True, slots=True)
class Evolved:
    dialect: Dialect
    target: str
    functions: Functions
    fitted: Formula | None = None
    """The formula with fitted constants, where that stands in for the steps."""

    @property
    def formula(self) -> Formula:
        return self.fitted or formula_of(self.functions, self.dialect)


class _Saved(BaseModel):
    model_config = ConfigDict(extra="forbid")

    numbers: Numbers
    operations: list[str]
    registers: int = Field(ge=1, le=MAX_REGISTERS)
    max_length: int = Field(ge=1, le=MAX_LENGTH)
    target: str
    linked: list[str] = []
    """Declarations. Where the functions come from is not saved."""
    functions: _Texts = Field(min_length=1, max_length=1 + MAX_SUBFUNCTIONS)
    fitted: list[Annotated[list[_SavedNode], Field(min_length=1, max_length=_MOST_NODES)]] | None = Field(
        None, min_length=1, max_length=1 + MAX_SUBFUNCTIONS
    )


def to_json(evolved: Evolved) -> dict[str, Any]:
    dialect = evolved.dialect
    return _Saved(
        numbers=dialect.numbers,
        operations=[operation.name.lower() for operation in dialect.arithmetic],
        registers=dialect.registers,
        max_length=dialect.max_length,
        target=evolved.target,
        linked=[function.declaration for function in dialect.linked],
        functions=functions_to_json(evolved.functions, dialect),
        fitted=[[(n.kind, list(n.operands), n.value) for n in nodes] for nodes in evolved.fitted or ()] or None,
    ).model_dump(mode="json", exclude_defaults=True)


def from_json(content: Any, signature: Signature, externals: Sequence[External] = ()) -> Evolved:
    """Raises `InputError` or pydantic's `ValidationError` unless all is valid."""
    saved = _Saved.model_validate(content)
    check_columns(signature, saved.numbers)
    if saved.target not in (*TARGETS, INTERPRETER):
        raise InputError(f"there is no kind of code called {saved.target!r}")
    linked = tuple(declared(declaration, externals) for declaration in saved.linked)
    check_linked(linked, saved.numbers)
    arithmetic, sizes = arithmetic_named(saved.operations, saved.numbers), (saved.registers, saved.max_length)
    dialect = Dialect(saved.numbers, arithmetic, len(signature.inputs), *sizes, len(saved.functions) - 1, linked)
    fitted = _formula(saved.fitted, dialect) if saved.fitted else None
    return Evolved(dialect, saved.target, _functions(saved.functions, dialect), fitted)


def step_text(step: Step, dialect: Dialect) -> str:
    """Such as "r0 = multiply r1 x0", where x0 is the first input."""
    return f"r{step.target} = {step.operation.name.lower()} r{step.register} {_operands(dialect)[step.operand]}"


def functions_to_json(functions: Functions, dialect: Dialect) -> _Texts:
    return [[step_text(step, dialect) for step in steps] for steps in functions]


def population_from_json(content: Any, dialect: Dialect) -> list[Functions]:
    return [_functions(texts, dialect) for texts in _POPULATION.validate_python(content)]


@functools.lru_cache(8)
def _operands(dialect: Dialect) -> list[str]:
    variables = [
        f"{letter}{n}" for letter, count in (("r", dialect.registers), ("x", dialect.inputs)) for n in range(count)
    ]
    return [*variables, *map(repr, dialect.constants)]


def _functions(texts: _Texts, dialect: Dialect) -> Functions:
    if len(texts) != 1 + dialect.subfunctions or max(map(len, texts)) > dialect.max_length:
        raise InputError("a program has the wrong number of functions, or too many steps")
    return [[_step(text, dialect) for text in steps] for steps in texts]


def _step(text: str, dialect: Dialect) -> Step:
    operands = _operands(dialect)
    try:
        target, name, register, operand = text.replace(" = ", " ", 1).split()
        registers = (operands.index(each, 0, dialect.registers) for each in (target, register))
        return dialect.normal(Step(Op[name.upper()], next(registers), next(registers), operands.index(operand)))
    except (KeyError, ValueError):
        raise InputError(f"{text!r} is not a step of this program's language") from None


def _formula(saved: Sequence[Sequence[_SavedNode]], dialect: Dialect) -> Formula:
    operations = (operation_of(op, dialect) for op in arithmetic_named(None, dialect.numbers) if op is not Op.COPY)
    arities = {INPUT: 0, CONSTANT: 0, CALL: 2} | {each.name: len(each.parameters) for each in operations}
    for place, nodes in enumerate(saved):
        choices = {INPUT: range(2 if place else dialect.inputs), CALL: range(place + 1, len(saved))}
        for index, (kind, operands, value) in enumerate(nodes):
            is_sound = type(value) is int and value in choices.get(kind, (0,))
            if kind == CONSTANT:
                is_sound = type(value) is float and math.isfinite(value)
            is_linked = arities.get(kind) == len(operands) and all(0 <= operand < index for operand in operands)
            if not (dialect.is_float and is_sound and is_linked):
                raise InputError(f"node {index} of the fitted formula is not valid")
    return tuple(tuple(Node(kind, tuple(operands), value) for kind, operands, value in nodes) for nodes in saved)
