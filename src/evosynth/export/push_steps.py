"""One Push instruction on a path. What is known is computed at once, by the instruction's own spelling."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export.push_paths import TYPES, Path, UnreadableError, pile_type
from evosynth.export.push_spellings import HELPERS, Atom, compiled, evaluate, names_of, unwrapped, wrapped
from evosynth.push.instructions.definition import ARGUMENTS, Clause
from evosynth.push.instructions.table import FIRST_OWN, INSTRUCTIONS, OPCODES
from evosynth.push.native.memory import MAX_LENGTH
from evosynth.push.tree import Call, Literal

UNKNOWN = "unknown(a)"
"""Stands for a value that has no plain form. That does no harm unless the result depends on it."""

_FEW_ITEMS, _FEW_EXEC_ITEMS = 3, 16
_ON_PILES = {
    "yank": "xs[i : i + 1] + xs[:i] + xs[i + 1 :]",
    "shove": "xs[1 : i + 1] + xs[:1] + xs[i + 1 :]",
    "yankdup": "xs[i]",
    "deepdup": "xs[-1 - i]",
}
_SPREAD = {"string_split": "words(a)", "string_parse_to_chars": "list(a)"}


@dataclass(frozen=True, slots=True)
class Marker:
    """An item of the exec stack that stands for the rest of a loop. No instruction may move it."""


def push_literal(path: Path, item: Literal) -> None:
    for stack in TYPES:
        if stack.startswith(item.stack):
            path.push(stack, item.value)


def peek(path: Path, takes: Sequence[str]) -> dict[str, Any] | None:
    """A clause's arguments, if they are there."""
    counts = {stack: takes.count(stack) for stack in takes}
    reached = path.pending[-counts["exec"] :] if "exec" in counts else []
    is_blocked = any(isinstance(item, Marker) for item in reached)
    if len(reached) < counts.get("exec", 0) and not is_blocked:
        return None
    # Stacks without a pile come first: they can settle the matter with no branch.
    for stack in sorted(counts, key=lambda name: name in path.piles):
        if stack != "exec" and not path.has(stack, counts[stack]):
            return None
    if is_blocked:
        raise UnreadableError
    return {ARGUMENTS[at]: _items(path, stack)[-takes[at:].count(stack)] for at, stack in enumerate(takes)}


def pop(path: Path, takes: Sequence[str]) -> None:
    for stack in takes:
        _items(path, stack).pop()


def _items(path: Path, stack: str) -> list[Any]:
    return path.pending if stack == "exec" else path.items[stack]


class Step:
    """Every question is asked before anything changes, so that an undecided step can be taken again."""

    def __init__(self, path: Path, call: Call, inputs: list[Literal], max_points: int) -> None:
        self._path, self._call, self._instruction = path, call, INSTRUCTIONS[call.name]
        self._stack = self._instruction.stack or ""
        self._member = call.name.removeprefix(f"{self._stack}_")
        self._names: dict[str, Any] = {"operand": call.operand, "inputs": inputs, "max_points": max_points}
        self._names |= {"tags": path.tags, "slots": path.slots, "output": path.items["output"][0]}

    def take(self) -> None:
        if self._call.name.startswith("file_") or OPCODES[self._call.name] >= FIRST_OWN:
            raise UnreadableError
        for clause in self._instruction.clauses:
            arguments = peek(self._path, clause.takes)
            if arguments is not None and self._applies(clause, self._names | arguments):
                return self._apply(clause, self._names | arguments)
        return None

    def _applies(self, clause: Clause, names: dict[str, Any]) -> bool:
        if clause.when is None:
            return True
        if not _is_open(clause.when.python, names):
            return bool(evaluate(clause.when.python, names))
        # The plain form has no limit on lengths.
        return str(MAX_LENGTH) in clause.when.python or self._path.holds(clause.when.python, **_atoms(names))

    def _apply(self, clause: Clause, names: dict[str, Any]) -> None:
        path = self._path
        if "exec" in clause.gives and clause.takes[-1:] == ("boolean",):
            test = ARGUMENTS[len(clause.takes) - 1]
            names[test] = path.holds("a", a=names[test])
        if self._member in _ON_PILES and isinstance(names["b"], ir.Variable) and self._stack not in path.piles:
            depth = len(_items(path, self._stack)) - (self._stack == "integer")
            if depth <= (_FEW_EXEC_ITEMS if self._stack == "exec" else _FEW_ITEMS):
                places = (at for at in range(depth - 1) if path.holds("a <= b", a=names["b"], b=wrapped(at, Type.INT)))
                names["b"] = wrapped(next(places, depth - 1), Type.INT)
        values = [self._value(v.python, stack, names) for v, stack in zip(clause.values, clause.gives, strict=True)]
        pop(path, clause.takes)
        for stack, value in zip(clause.gives, values, strict=True):
            path.push(stack, value)
        if clause.then:
            self._then(clause.then.python, names)

    def _value(self, spelling: str, stack: str, names: dict[str, Any]) -> Any:
        path, own = self._path, self._stack
        if self._member in ("stackdepth", "empty"):
            count = len(_items(path, own))
            if own == "exec" and any(isinstance(item, Marker) for item in path.pending):
                return path.compute(UNKNOWN, TYPES[stack], a=path.fresh(Type.INT))
            if own not in path.piles:
                return evaluate(spelling, {f"{own}_stack": _items(path, own)})
            if self._member == "empty":
                return not count and path.compute("not a", Type.BOOL, a=path.piles[own])
            size = path.compute("len(a)", Type.INT, a=path.piles[own])
            return path.compute("a + b" if count else "a", Type.INT, a=size, b=wrapped(count, Type.INT))
        if not _is_open(spelling, names):
            return evaluate(spelling, names) if stack == "exec" else wrapped(evaluate(spelling, names), TYPES[stack])
        if stack == "exec":
            return evaluate(ast.unparse(self._with_literals(ast.parse(spelling), names)), names)
        value = path.compute(spelling, TYPES[stack], **_atoms(names))
        return path.listed("char", value) if value.type is not TYPES[stack] else value

    def _with_literals(self, code: ast.AST, names: dict[str, Any]) -> ast.AST:
        """The spelling of some code, with a new name for the value of each literal in it."""
        for number, node in enumerate(list(ast.walk(code))):
            match node:
                case ast.Call(ast.Name("Literal"), [ast.Constant(str(stack)), value]):
                    if isinstance(value, ast.IfExp):
                        value = (
                            value.body if self._path.holds(ast.unparse(value.test), **_atoms(names)) else value.orelse
                        )
                    names[f"held{number}"] = self._path.compute(ast.unparse(value), TYPES[stack], **_atoms(names))
                    node.args[1] = ast.Name(f"held{number}")
        return code

    def _then(self, statement: str, names: dict[str, Any]) -> None:
        path = self._path
        stack = next((name.removesuffix("_stack") for name in names_of(statement) if name.endswith("_stack")), None)
        if self._member == "flush":
            path.piles.pop(self._stack, None)
        count = "b" if self._member in (*_ON_PILES, "dup_times") else "a"
        reaches_pile = stack in path.piles and self._member in (*_ON_PILES, "dup_items")
        if stack and (reaches_pile or isinstance(names.get(count), ir.Variable)):
            if stack == "exec":
                raise UnreadableError
            return self._on_pile(stack, _atoms(names))
        if stack == "exec" and self._reaches_marker(unwrapped(names.get(count))):
            raise UnreadableError
        scope = HELPERS | {name: unwrapped(value) for name, value in names.items()}
        scope["push_literal"] = lambda item: push_literal(path, item)
        scope[f"{stack}_stack"] = stack and _items(path, stack)
        exec(compiled(statement, "exec"), scope)
        if stack and stack != "exec":
            path.items[stack] = [wrapped(value, TYPES[stack]) for value in path.items[stack]]
        return None

    def _reaches_marker(self, depth: int) -> bool:
        pending = self._path.pending
        if self._member in ("dup_times", "flush"):
            return False
        reached = (
            pending if self._member == "deepdup" else pending[::-1][: max(depth + (self._member != "dup_items"), 0)]
        )
        return any(isinstance(item, Marker) for item in reached)

    def _on_pile(self, stack: str, names: dict[str, Atom]) -> None:
        path, member, kind = self._path, self._member, pile_type(stack)
        if member in _ON_PILES:
            return self._reach(stack, names["b"])
        pile = path.heap_up(stack)
        if member == "dup_times":
            most = self._names["max_points"]
            added = path.compute(f"a * min(b, {most})", kind, a=path.listed(stack, names["a"]), b=names["b"])
        elif member == "dup_items":
            added = path.compute("xs[: max(a, 0)]", kind, xs=pile, a=names["a"])
        else:
            added = path.compute(_SPREAD.get(self._call.name, "a"), kind, a=names["a"])
        return path.set_pile(stack, path.joined(added, pile))

    def _reach(self, stack: str, depth: Atom) -> None:
        """Moves or copies the item at a depth. The stack keeps as many known items as it had."""
        path, spelling = self._path, _ON_PILES[self._member]
        items = list(path.items[stack])
        under: Atom | None = path.piles.get(stack)
        whole = path.heap_up(stack)
        last = "len(xs) - 1" if under else len(items) - 1
        place = path.compute(f"max(0, min(b, {last}))", Type.INT, xs=whole, b=depth)
        if self._member.endswith("dup"):
            items.append(path.compute(spelling, TYPES[stack], xs=whole, i=place))
        else:
            whole = path.compute(spelling, whole.type, xs=whole, i=place)
            items = [path.compute(f"xs[{at}]", TYPES[stack], xs=whole) for at in reversed(range(len(items)))]
            under = path.compute(f"xs[{len(items)}:]", whole.type, xs=whole) if under else None
        path.items[stack] = items
        if under:
            path.set_pile(stack, under)


def _is_open(spelling: str, names: dict[str, Any]) -> bool:
    return any(isinstance(names.get(name), ir.Variable) for name in names_of(spelling))


def _atoms(names: dict[str, Any]) -> dict[str, Atom]:
    return {name: value for name, value in names.items() if isinstance(value, ir.Variable | ir.Literal)}
