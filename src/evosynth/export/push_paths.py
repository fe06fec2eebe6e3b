"""One path through a Push program whose inputs are unknown: its stacks, what it has learnt, and the code so far."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export.push_bounds import implied
from evosynth.export.push_spellings import Atom, evaluate, everyday, names_of, translate, unwrapped, wrapped
from evosynth.push.native.memory import STACKS

TYPES = {STACKS[kind]: kind for kind in Type} | {"output": Type.STR, "test": Type.BOOL}
"""The printed text and the test of a `while` are kept as stacks of one item."""
_DISPLAYED = 12
_COPIED = ("pending", "piles", "drained", "tags", "slots", "facts", "computed")


class UnreadableError(Exception):
    """The program does something that has no plain form."""


class UndecidedError(Exception):
    """A step depends on a condition, and must be taken once for each answer."""

    def __init__(self, condition: ir.Variable) -> None:
        self.condition = condition


class Open(NamedTuple):
    """A statement whose blocks are still being written."""

    statement: ir.If | ir.For | ir.While
    blocks: tuple["Code", ...]


Code: TypeAlias = list[ir.Assign | Open]


def closed(code: Code) -> ir.Block:
    def close(statement: ir.If | ir.For | ir.While, blocks: tuple[Code, ...]) -> ir.Statement:
        bodies = iter(blocks)
        return ir.with_blocks(statement, lambda _: closed(next(bodies)))

    return tuple(close(*each) if isinstance(each, Open) else each for each in code)


def pile_type(stack: str) -> Type:
    """The structured form has no list of lists, so one passes for a list of strings."""
    return TYPES[stack].sequence or Type.STRS


@dataclass(slots=True)
class Path:
    """Each stack is `items`, with the top last, lying on a pile: a list of unknown length, with the top first."""

    exact: bool
    """Whether Push's clamps and helpers are kept."""
    pending: list[Any]
    """The exec stack, which is always known, though its literals may hold variables."""
    items: dict[str, list[Atom]] = field(default_factory=lambda: {stack: [] for stack in TYPES})
    piles: dict[str, ir.Variable] = field(default_factory=dict)
    drained: dict[str, ir.Variable] = field(default_factory=dict)
    """Piles that turned out empty. Where paths join, they can stand as they are."""
    tags: dict[int, Any] = field(default_factory=dict)
    slots: dict[int, Any] = field(default_factory=dict)
    steps: int = 0
    """The fewest that can have been taken."""
    facts: dict[ir.Variable, bool] = field(default_factory=dict)
    computed: dict[ir.Expression, ir.Variable] = field(default_factory=dict)
    code: Code = field(default_factory=list)
    numbers: Iterator[int] = field(default_factory=itertools.count)

    def branch(self) -> "Path":
        """A copy that writes into a new block."""
        copies: dict[str, Any] = {name: getattr(self, name).copy() for name in _COPIED}
        return replace(self, **copies, items={stack: list(each) for stack, each in self.items.items()}, code=[])

    def fresh(self, kind: Type) -> ir.Variable:
        return ir.Variable(next(self.numbers), kind)

    def compute(self, spelling: str, kind: Type, **names: Atom) -> Atom:
        names = {name: atom for name, atom in names.items() if name in names_of(spelling)}
        if all(isinstance(atom, ir.Literal) for atom in names.values()):
            return wrapped(evaluate(spelling, names), kind)
        return self.named(translate(spelling if self.exact else everyday(spelling), kind, names))

    def named(self, value: ir.Expression) -> Atom:
        if isinstance(value, ir.Variable | ir.Literal):
            return value
        if value not in self.computed:
            self.computed[value] = self.fresh(value.type)
            self.code.append(ir.Assign(self.computed[value], value))
        return self.computed[value]

    def origin(self, atom: Atom) -> ir.Expression:
        return next((value for value, variable in self.computed.items() if variable == atom), atom)

    def holds(self, spelling: str, **names: Atom) -> bool:
        if spelling == "b > 0" and ir.is_call(size := self.origin(names["b"]), "size"):
            spelling, names = "bool(a)", {"a": self.named(ir.children(size)[0])}
        condition = self.compute(spelling, Type.BOOL, **names)
        if isinstance(condition, ir.Literal):
            return bool(condition.value)
        answer = self.facts[condition] if condition in self.facts else implied(condition, self.facts, self.computed)
        if answer is None:
            raise UndecidedError(condition)
        return answer

    def has(self, stack: str, count: int) -> bool:
        """Whether the stack holds so many. If so, they are now among its `items`."""
        while len(self.items[stack]) < count and (pile := self.piles.get(stack)):
            if self.holds("bool(a)", a=pile):
                self.items[stack].insert(0, self.compute("a[0]", TYPES[stack], a=pile))
                self.set_pile(stack, self.compute("a[1:]", pile.type, a=pile))
            else:
                self.drained[stack] = self.piles.pop(stack)
        return len(self.items[stack]) >= count

    def push(self, stack: str, value: Any) -> None:
        if stack == "exec":
            self.pending.append(value)
        elif stack == "output":
            self.items[stack] = [self.joined(self.items[stack][0], value)]
        else:
            self.items[stack].append(wrapped(value, TYPES[stack]))

    def joined(self, first: Atom, second: Atom) -> Atom:
        if any(isinstance(atom, ir.Literal) and not atom.value for atom in (first, second)):
            return second if isinstance(first, ir.Literal) and not first.value else first
        return self.compute("a + b", first.type, a=first, b=second)

    def listed(self, stack: str, *atoms: Atom) -> Atom:
        """A pile of these items. Of characters, give only one."""
        if stack == "char" and isinstance(atoms[0], ir.Variable):
            return self.named(ir.apply("singleton", *atoms, item=Type.CHAR))
        names = {f"x{index}": atom for index, atom in enumerate(atoms)}
        return self.compute("x0" if stack == "char" else f"[{', '.join(names)}]", pile_type(stack), **names)

    def heap_up(self, stack: str, keep: int = 0) -> Atom:
        """Take away all but the top `keep` items of a stack, and give them as one list."""
        kind, items = pile_type(stack), self.items[stack]
        pile = self.piles.pop(stack, None) or wrapped(kind.zero, kind)
        while len(items) > keep and (whole := self._rejoined(items[0], pile)):
            pile = whole
            del items[0]
        while len(items) > keep:
            count = min(len(items) - keep, 1 if stack == "char" else _DISPLAYED)
            pile = self.joined(self.listed(stack, *items[:count][::-1]), pile)
            del items[:count]
        return pile

    def _rejoined(self, first: Atom, rest: Atom) -> Atom | None:
        """The list that was split into these two, if one was."""
        for whole in ir.children(self.origin(rest))[:1]:
            if isinstance(whole, ir.Variable) and whole.type is rest.type:
                parts = (translate("a[0]", first.type, {"a": whole}), translate("a[1:]", rest.type, {"a": whole}))
                return whole if tuple(map(self.computed.get, parts)) == (first, rest) else None
        return None

    def set_pile(self, stack: str, pile: Atom) -> None:
        if isinstance(pile, ir.Variable):
            self.piles[stack] = pile
        else:
            self.piles.pop(stack, None)
            self.items[stack][:0] = [wrapped(value, TYPES[stack]) for value in reversed(unwrapped(pile))]

    def shape(self, stack: str) -> tuple[bool, int]:
        return stack in self.piles, len(self.items[stack])


Layout: TypeAlias = dict[str, tuple[bool, int]]
"""For each stack, whether it has a pile, and how many items lie on that."""
Place: TypeAlias = tuple[str, int]
"""A stack, and an index into its items or -1 for its pile."""


def common_layout(paths: Sequence[Path]) -> Layout:
    shapes = {stack: {path.shape(stack) for path in paths} for stack in TYPES}
    return {
        stack: (len(found) > 1 or max(found)[0], min(count for _, count in found)) for stack, found in shapes.items()
    }


def fits(path: Path, layout: Layout) -> bool:
    return all(path.shape(stack) == shape for stack, shape in layout.items())


def same_control(paths: Sequence[Path]) -> bool:
    first = paths[0]
    return all((path.pending, path.tags, path.slots) == (first.pending, first.tags, first.slots) for path in paths)


def laid_out(path: Path, layout: Layout) -> dict[Place, Atom]:
    """What the path holds at each place. Its stacks are left unfit for further steps."""
    values: dict[Place, Atom] = {}
    for stack, (has_pile, count) in layout.items():
        if has_pile:
            if stack in path.drained:
                path.piles.setdefault(stack, path.drained[stack])
            values[stack, -1] = path.heap_up(stack, count)
        values |= {(stack, index): atom for index, atom in enumerate(path.items[stack])}
    return values


def fill(path: Path, values: dict[Place, Atom]) -> None:
    """The inverse of `laid_out`."""
    path.items = {stack: [] for stack in TYPES}
    path.piles, path.drained = {}, {}
    for (stack, index), atom in values.items():
        if index < 0:
            path.set_pile(stack, atom)
        else:
            path.items[stack].append(atom)


def assign(path: Path, variables: dict[Place, ir.Variable], values: dict[Place, Atom]) -> None:
    """All at once, since one variable's new value may be another's old one."""
    changed = {target: values[place] for place, target in variables.items() if values[place] != target}
    saved: dict[Atom, ir.Variable] = {value: path.fresh(value.type) for value in changed.values() if value in changed}
    path.code += [ir.Assign(copy, value) for value, copy in saved.items()]
    path.code += [ir.Assign(target, saved.get(value, value)) for target, value in changed.items()]


def merge(paths: Sequence[Path], into: Path) -> None:
    """Go on from where the paths parted, with a variable for each place where they now differ."""
    layout, first = common_layout(paths), paths[0]
    held = [laid_out(path, layout) for path in paths]
    differing = [place for place, atom in held[0].items() if any(values[place] != atom for values in held)]
    variables = {place: into.fresh(held[0][place].type) for place in differing}
    for path, values in zip(paths, held, strict=True):
        assign(path, variables, values)
    fill(into, held[0] | variables)
    into.pending, into.tags, into.slots = first.pending, first.tags, first.slots
    into.steps = min(path.steps for path in paths)
