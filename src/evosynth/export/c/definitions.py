"""The pool of C definitions that a module draws on: those of runtime.c, and those that are added as they are met."""

import functools
import re
import textwrap
from collections.abc import Hashable, Iterable, Sequence
from importlib import resources
from typing import NamedTuple

import numpy as np

from evosynth.core.types import Type
from evosynth.export.c import syntax
from evosynth.export.c.syntax import BOOL, FLOAT, WORD, Code

_DEFINED = re.compile(r"#define (\w+)|(\w+)\(.*\)\n\{|(\w+);(?: /\*.*\*/)?$")
_HEAD = re.compile(r"^static (.*?) ?\w+\((.*)\)$", re.MULTILINE)
_TUPLE = "ev_tuple"
_MEMBERS = {kind.lower(): kind for kind in (WORD, FLOAT, BOOL)}
_TUPLE_NAME = re.compile(f"{_TUPLE}(_({'|'.join(_MEMBERS)}))+")


class UntranslatableError(NotImplementedError):
    """An operation's source goes beyond the subset of Python that has a C form."""


class Callee(NamedTuple):
    name: str
    parameters: Sequence[str]
    result: str

    def __call__(self, *arguments: Code) -> Code:
        fitted = (fit(argument, kind) for argument, kind in zip(arguments, self.parameters, strict=True))
        return syntax.call(self.name, fitted, self.result)


def common_type(*kinds: str) -> str:
    """The type that holds a value of each of these."""
    ranks = (BOOL, syntax.NARROW, WORD, FLOAT)
    if len(set(kinds)) > 1 and not set(kinds) <= set(ranks):
        raise UntranslatableError(f"no one type holds {' and '.join(kinds)}")
    return max(kinds, key=ranks.index) if kinds[0] in ranks else kinds[0]


def fit(value: Code, kind: str) -> Code:
    """Numba ignores annotations, so refuse wherever C would silently narrow a value to one."""
    if common_type(value.type, kind) != kind:
        raise UntranslatableError(f"{value.text} is {value.type}, not {kind}")
    return value


def plain_type(kind: Type) -> str:
    return FLOAT if kind is Type.FLOAT else WORD


def tuple_type(kinds: Iterable[str]) -> str:
    return "_".join((_TUPLE, *(kind.lower() for kind in kinds)))


def members(kind: str) -> list[str]:
    return [_MEMBERS[name] for name in kind.split("_")[2:]] if _TUPLE_NAME.fullmatch(kind) else []


def by_hand(name: str) -> Callee:
    """A function of runtime.c."""
    head = _HEAD.search(_runtime().get(f"rt_{name}", ""))
    if head is None:
        raise UntranslatableError(f"runtime.c does not define rt_{name}")
    return Callee(f"rt_{name}", [re.sub(r" ?\w+$", "", part) for part in head[2].split(", ")], head[1])


@functools.cache
def _runtime() -> dict[str, str]:
    _, *paragraphs = resources.files(__package__).joinpath("runtime.c").read_text("ascii").strip().split("\n\n")
    found = ((_DEFINED.search(paragraph), paragraph) for paragraph in paragraphs)
    return {match[match.lastindex or 0]: paragraph for match, paragraph in found if match}


class Definitions:
    def __init__(self) -> None:
        self.texts = dict(_runtime())
        self._names: dict[tuple[str, Hashable], str] = {}
        self._taken = set(self.texts)

    def name(self, wish: str, owner: Hashable) -> str:
        """The same name for the same owner. Python's modules may each use a name for something else."""
        if (wish, owner) not in self._names:
            self._names[wish, owner] = syntax.claim(wish, self._taken)
        return self._names[wish, owner]

    def constant(self, wish: str, value: object) -> Code:
        wish = f"EV_{wish.strip('_').replace('.', '_').upper()}"
        if isinstance(value, np.ndarray):
            name, kind = self.name(wish, value.tobytes()), FLOAT if value.dtype.kind == "f" else WORD
            numbers = ", ".join(syntax.number(each).text for each in value.tolist())
            rows = textwrap.fill(numbers, 100, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
            self.texts[name] = f"static const {kind} {name}[] = {{\n{rows}\n}};"
            return Code(name, f"const {kind} *")
        if not isinstance(value, int | float):
            raise UntranslatableError(f"{wish} is not a number")
        literal = syntax.number(value)
        name = self.name(wish, literal.text)
        self.texts[name] = f"#define {name} {literal.within(syntax.Binding.ATOM)}"
        return Code(name, literal.type)

    def needed_by(self, source: str) -> dict[str, str]:
        """All that the source uses, each after what it uses in turn."""
        needed: dict[str, str] = {}
        seen = set()

        def visit(text: str) -> None:
            for name in syntax.tokens(text):
                if name not in seen and (definition := self.texts.get(name) or _tuple_definition(name)):
                    seen.add(name)
                    visit(definition)
                    needed[name] = definition

        visit(source)
        return needed


def _tuple_definition(name: str) -> str | None:
    fields = " ".join(f"{kind} at_{index};" for index, kind in enumerate(members(name)))
    return f"typedef struct {{ {fields} }} {name};" if fields else None
