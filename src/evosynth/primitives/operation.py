"""How an operation is defined: a typed function on words, with its spelling in Python."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import Annotated, Any, TypeAlias, get_args

from evosynth.core.types import Type


class Generic(Enum):
    ITEM = "item"
    ITEMS = "items"


class Role(IntEnum):
    """What an argument is for. It decides how often variation puts a constant there, and which."""

    SUBJECT = 0
    """Seldom constant. The default for a first argument."""
    VALUE = 1
    """The default for the others."""
    SMALL = 2
    """A position, count or width."""
    PATTERN = 3
    """Text to look for or to put between."""


Int: TypeAlias = Annotated[int, Type.INT]
Float: TypeAlias = Annotated[float, Type.FLOAT]
Bool: TypeAlias = Annotated[int, Type.BOOL]
Char: TypeAlias = Annotated[int, Type.CHAR]
Str: TypeAlias = Annotated[int, Type.STR]
Ints: TypeAlias = Annotated[int, Type.INTS]
Floats: TypeAlias = Annotated[int, Type.FLOATS]
Bools: TypeAlias = Annotated[int, Type.BOOLS]
Strs: TypeAlias = Annotated[int, Type.STRS]
Item: TypeAlias = Annotated[int, Generic.ITEM]
Items: TypeAlias = Annotated[int, Generic.ITEMS]
Small: TypeAlias = Annotated[int, Type.INT, Role.SMALL]
Pattern: TypeAlias = Annotated[int, Type.STR, Role.PATTERN]
AnyInt: TypeAlias = Annotated[int, Type.INT, Role.VALUE]
AnyFloat: TypeAlias = Annotated[float, Type.FLOAT, Role.VALUE]
SubjectInt: TypeAlias = Annotated[int, Type.INT, Role.SUBJECT]
SubjectStr: TypeAlias = Annotated[int, Type.STR, Role.SUBJECT]
AnyItem: TypeAlias = Annotated[int, Generic.ITEM, Role.VALUE]
AnyItems: TypeAlias = Annotated[int, Generic.ITEMS, Role.VALUE]

ELEMENTS = (Type.INT, Type.FLOAT, Type.BOOL, Type.CHAR, Type.STR)
ORDERED = (Type.INT, Type.FLOAT, Type.CHAR, Type.STR)
MAX_ARGUMENTS = 3
SUPPLIED = ("heap", "kind")
"""Parameters that the machine fills in: the memory of this execution, and the type that `Item` stands for."""


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: Type | Generic
    role: Role


@dataclass(frozen=True, eq=False, slots=True)
class Operation:
    name: str
    function: Any = field(repr=False)
    """What Numba compiles. Calls of a program's own functions have none: they share one definition."""
    parameters: tuple[Parameter, ...] = field(repr=False)
    result: Type | Generic = field(repr=False)
    python: str = field(repr=False)
    text: str | None = field(repr=False)
    over: Sequence[Type] = field(repr=False)
    weight: float = field(repr=False)
    raises: bool | str = field(repr=False)
    callee: int | None = field(default=None, repr=False)
    """For a call of one of the program's own functions, its place in the call table. The main function's is 0."""

    def kind(self, item: Type) -> int:
        """What the machine passes as `kind`."""
        return item if self.callee is None else self.callee

    def spelling(self, item: Type) -> str:
        return self.text if self.text and item is Type.CHAR else self.python

    def operand_types(self, item: Type) -> tuple[Type, ...]:
        return tuple(_bound(parameter.type, item) for parameter in self.parameters)

    def result_type(self, item: Type) -> Type:
        return _bound(self.result, item)


def operation(
    python: str,
    *,
    text: str | None = None,
    over: Sequence[Type] = (Type.INT,),
    weight: float = 1.0,
    raises: bool | str = False,
) -> Callable[[Callable[..., Any]], Operation]:
    """Define an operation from a function that Numba can compile.

    python: an expression in the function's parameters that has the same value.
    text: the spelling on strings, where it differs from that on lists.
    over: the types that `Item` can stand for.
    weight: how often variation tries it.
    raises: whether Python can raise here; or a parameter that rules it out when it is a positive or non-empty literal.
    """

    def define(function: Callable[..., Any]) -> Operation:
        hints = {name: get_args(hint)[1:] for name, hint in inspect.get_annotations(function).items()}
        result = hints.pop("return")[0]
        operands = [(name, hint) for name, hint in hints.items() if name not in SUPPLIED]
        parameters = tuple(
            Parameter(name, hint[0], hint[1] if len(hint) > 1 else Role.VALUE if index else Role.SUBJECT)
            for index, (name, hint) in enumerate(operands)
        )
        return Operation(function.__name__, function, parameters, result, python, text, over, weight, raises)

    return define


def call_of(name: str, arguments: Sequence[Type]) -> tuple[tuple[Parameter, ...], str]:
    """The parameters and the spelling of an operation that calls a named function."""
    parameters = tuple(
        Parameter("abc"[index], kind, Role.VALUE if index else Role.SUBJECT) for index, kind in enumerate(arguments)
    )
    return parameters, f"{name}({', '.join(parameter.name for parameter in parameters)})"


def _bound(declared: Type | Generic, item: Type) -> Type:
    if isinstance(declared, Type):
        return declared
    bound = item if declared is Generic.ITEM else item.sequence
    assert bound is not None
    return bound
