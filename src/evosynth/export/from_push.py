"""A Push program in the structured form, by running it on unknown inputs.

The step limit and the limits on lengths are left out, so the result must be checked against the machine.
"""

from dataclasses import dataclass, replace
from typing import Literal as Choice
from typing import TypeAlias

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export import push_paths as paths
from evosynth.export.branches import count_branches, trimmed
from evosynth.export.pruning import prune
from evosynth.export.push_answers import reading
from evosynth.export.push_paths import TYPES, Open, Path, Place, UndecidedError, UnreadableError
from evosynth.export.push_spellings import Atom, translate, wrapped
from evosynth.export.push_steps import UNKNOWN, Marker, Step, peek, pop, push_literal
from evosynth.problem.hints import Binding, Source
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.native.memory import STACKS
from evosynth.push.task import Wiring
from evosynth.push.tree import Call, Item, Literal

Join: TypeAlias = Choice["alike", "never", "always"]
Peel: TypeAlias = Choice[0, 1, 2, "all"]

_EFFORT = 20_000
"""Steps over all paths. A branch counts for more, since it copies the stacks."""
_BRANCH_EFFORT = 20
_FEW_TURNS = 3
_COUNTERS = {"exec_do*count": "integer", "exec_do*times": None}
_FALSE = ir.Literal(False, Type.BOOL)
_INCLUSIVE_RANGE = "list(range(b, c + 1) if b <= c else range(b, c - 1, -1))"


@dataclass(frozen=True, slots=True)
class Style:
    """Which reads best depends on the program."""

    join: Join
    """When two branches go on as one: never, if their stacks are equally deep, or even if that takes a list."""
    peel: Peel
    """How many first turns of a loop are written out, while they change the depth of a stack; or all of them."""
    exact: bool
    """Whether Push's clamps and helpers are kept."""
    ways: str = ""
    """Which way each `if` goes, as `branches.Watched` tells it. If given, the other ways are left out."""


@dataclass(frozen=True, slots=True)
class _Each(Marker):
    """A turn of `body` for each element of `sequence`, or else each number from `start` up to `sequence`."""

    body: Item
    sequence: Atom
    stack: str | None
    """Where the element goes."""
    start: int = 0


@dataclass(frozen=True, slots=True)
class _Test(Marker):
    """Ends a turn of `exec_while`."""


_HALT = Call("exec_flush")


def lower(program: Item, wiring: Wiring, style: Style) -> ir.Function:
    """Raises `UnreadableError`."""
    start = Path(style.exact, [program])
    start.items |= {"output": [ir.Literal("", Type.STR)], "test": [_FALSE]}
    parameters = {start.fresh(column.type): column.name for column in wiring.signature.inputs}
    results = tuple(start.fresh(column.type) for column in wiring.signature.outputs)
    inputs = [Literal(STACKS[parameter.type], parameter) for parameter in parameters]
    explorer = _Explorer(inputs[::-1] if wiring.binding is Binding.REVERSED else inputs, wiring, style)
    try:
        for path in explorer.run(start, 0):
            for output, result in enumerate(results):
                path.code.append(ir.Assign(result, _answer(path, wiring, output)))
        function = prune(ir.Function(parameters, (*paths.closed(start.code), ir.Return(results))))
        if style.ways and len(style.ways) != count_branches(function):
            raise UnreadableError
        function = prune(trimmed(function, style.ways)) if style.ways else function
    except RecursionError:
        raise UnreadableError from None
    if any(ir.is_call(head, UNKNOWN) for statement in ir.statements(function.body) for head in ir.heads(statement)):
        raise UnreadableError
    return function


def _answer(path: Path, wiring: Wiring, output: int) -> ir.Expression:
    kind, place = wiring.signature.outputs[output].type, wiring.place(output)
    stack, source = STACKS[kind], wiring.sources[output]
    if source is Source.PRINTED:
        return _read_back(path, path.items["output"][0], kind)
    if source is Source.SLOT:
        if place in path.slots and stack.startswith(path.slots[place].stack):
            return wrapped(path.slots[place].value, kind)
    elif place < len(path.items[stack]):
        return path.items[stack][-1 - place]
    elif stack in path.piles:
        return translate("a[b]", kind, {"a": path.piles[stack], "b": wrapped(place - len(path.items[stack]), Type.INT)})
    return translate("no_output(a)", kind, {"a": wrapped(stack, Type.STR)})


def _read_back(path: Path, text: Atom, kind: Type) -> ir.Expression:
    """A value that is printed alone need not become text at all."""
    origin = path.origin(text)
    if kind.element is None and isinstance(origin, ir.Apply) and [a.type for a in origin.arguments] == [kind]:
        (value,), spelling = origin.arguments, origin.operation.python
        if spelling in ("str(n)", "str(a).lower()"):
            return value
        if spelling.startswith("float_text(round"):
            return ir.apply("round_to", value, ir.Literal(10, Type.INT))
    return translate(reading(STACKS[kind]).format("a"), kind, {"a": text})


class _Explorer:
    def __init__(self, inputs: list[Literal], wiring: Wiring, style: Style) -> None:
        self._inputs, self._limits, self._style = inputs, wiring.limits, style
        self._effort = 0

    def run(self, start: Path, floor: int) -> list[Path]:
        """The paths that it becomes by the time its exec stack is down to `floor` items."""
        ended, waiting = [], [start]
        while waiting:
            path = waiting.pop()
            if len(path.pending) <= floor or path.steps >= self._limits.step_limit:
                ended.append(path)
            else:
                waiting += self._step(path)
        return ended

    def _spend(self, effort: int) -> None:
        self._effort += effort
        if self._effort > _EFFORT:
            raise UnreadableError

    def _copy(self, path: Path) -> Path:
        self._spend(_BRANCH_EFFORT + sum(map(len, path.items.values())))
        return path.branch()

    def _step(self, path: Path) -> list[Path]:
        self._spend(1)
        item = path.pending.pop()
        try:
            if isinstance(item, tuple):
                path.pending += reversed(item)
            elif isinstance(item, Literal):
                push_literal(path, item)
            elif isinstance(item, _Each):
                self._each(path, item)
            elif isinstance(item, _Test):
                path.items["test"] = [path.items["boolean"].pop() if path.has("boolean", 1) else _FALSE]
            elif not self._began_loop(path, item):
                Step(path, item, self._inputs, self._limits.max_points).take()
        except UndecidedError as undecided:
            clauses = INSTRUCTIONS[item.name].clauses if isinstance(item, Call) else ()
            floor = max(0, len(path.pending) - (clauses[0].takes.count("exec") if clauses else 0))
            path.pending.append(item)
            return self._branched(path, undecided.condition, floor)
        path.steps += 1
        return [path]

    def _branched(self, path: Path, condition: ir.Variable, floor: int) -> list[Path]:
        sides = [self._copy(path), self._copy(path)]
        sides[0].facts[condition], sides[1].facts[condition] = True, False
        path.code.append(Open(ir.If(condition, ()), tuple(side.code for side in sides)))
        ends = [end for side in sides for end in self.run(side, floor)]
        if self._style.join == "never" or not paths.same_control(ends):
            return ends
        layout = paths.common_layout(ends)
        if self._style.join == "alike" and not all(paths.fits(end, layout) for end in ends):
            return ends
        paths.merge(ends, path)
        return [path]

    def _began_loop(self, path: Path, call: Call) -> bool:
        """A loop that is to be written out is left to its own spelling."""
        name, clause = call.name, INSTRUCTIONS[call.name].clauses[0]
        if self._style.peel == "all":
            return False
        if name == "exec_y":
            return self._began_endless_loop(path)
        is_loop = name in ("exec_while", "exec_dup_times", "exec_string_iterate") or name.startswith("exec_do*")
        names = peek(path, clause.takes) if is_loop and len(clause.takes) > 1 else None
        if names is None:
            return False
        body, last = names.pop("a"), names["b"]
        if all(isinstance(atom, ir.Literal) for atom in names.values()):
            is_long = last.type is Type.INT and abs(last.value - (names["c"].value if "c" in names else 0)) > _FEW_TURNS
            if self._style.peel or not is_long:
                return False
        if name in ("exec_do*count", "exec_do*times") and not path.holds("b > 0", b=last):
            return True
        pop(path, clause.takes)
        if name == "exec_while":
            path.items["test"] = [last]
            self._loop(path, body, None)
        elif name == "exec_do*range":
            path.pending.append(_Each(body, path.named(translate(_INCLUSIVE_RANGE, Type.INTS, names)), "integer"))
        else:
            path.pending.append(_Each(body, last, _COUNTERS.get(name, clause.gives[0] if clause.gives else None)))
        return True

    def _began_endless_loop(self, path: Path) -> bool:
        """It takes about as many turns as the step limit leaves room for, and nothing comes after it."""
        names = peek(path, ["exec"])
        ends = names and self._trial(path, names["a"], None)
        if not names or not ends:
            return False
        turn = min(end.steps for end in ends) - path.steps + 2
        turns = wrapped((self._limits.step_limit - path.steps) // turn, Type.INT)
        path.pending[-1:] = [_HALT, _Each(names["a"], turns, None)]
        return True

    def _each(self, path: Path, each: _Each) -> None:
        counts = each.sequence.type is Type.INT
        names = {"a": each.sequence, "b": wrapped(each.start, Type.INT)}
        if each.start < int(self._style.peel) and not self._keeps_depths(path, each):
            if path.holds("a > b" if counts else "len(a) > b" if each.start else "bool(a)", **names):
                if each.stack:
                    path.push(each.stack, path.compute("b" if counts else "a[b]", TYPES[each.stack], **names))
                path.pending += [replace(each, start=each.start + 1), each.body]
            return
        if counts:
            self._loop(path, each.body, each.stack, ir.apply("range_between", names["b"], each.sequence))
        else:
            rest = path.compute("a[b:]" if each.start else "a", each.sequence.type, **names)
            self._loop(path, each.body, each.stack, rest)

    def _keeps_depths(self, path: Path, each: _Each) -> bool:
        ends = self._trial(path, each.body, each.stack)
        return bool(ends) and all(paths.fits(end, paths.common_layout([path])) for end in ends)

    def _trial(self, path: Path, body: Item, stack: str | None) -> list[Path]:
        """Where one turn would lead. Nowhere, if it would reach out of the loop."""
        try:
            return self._turn(self._copy(path), [body], stack, path.fresh(TYPES[stack or "integer"]))
        except UnreadableError:
            return []

    def _turn(self, path: Path, items: list[Item | Marker], stack: str | None, element: Atom) -> list[Path]:
        outside = path.branch()
        if stack:
            path.push(stack, element)
        path.pending = [Marker(), *items]
        ends = self.run(path, 1)
        outside.pending = [Marker()]
        if not paths.same_control([outside, *ends]):
            raise UnreadableError
        return ends

    def _loop(self, path: Path, body: Item, stack: str | None, source: ir.Expression | None = None) -> None:
        """A `for` over the source, or else a `while`. Its variables are found by trying turns until none is added."""
        element = path.fresh(TYPES[stack or "integer"])
        layout = paths.common_layout([path])
        variables: dict[Place, ir.Variable] = {} if source else {("test", 0): path.fresh(Type.BOOL)}
        while True:
            before = self._copy(path)
            initial = paths.laid_out(before, layout)
            variables |= {p: path.fresh(a.type) for p, a in initial.items() if p[1] < 0 and p not in variables}
            head = self._copy(before)
            paths.fill(head, initial | variables)
            inside = self._copy(head)
            ends = self._turn(inside, [body] if source else [_Test(), body], stack, element)
            wider = paths.common_layout([head, *ends])
            if wider != layout:
                variables = {place: each for place, each in variables.items() if wider[place[0]] == layout[place[0]]}
                layout = wider
                continue
            finals = [paths.laid_out(end, layout) for end in ends]
            changed = [p for p, atom in initial.items() if p not in variables and any(f[p] != atom for f in finals)]
            if not changed:
                break
            variables |= {place: path.fresh(initial[place].type) for place in changed}
        for end, final in zip(ends, finals, strict=True):
            paths.assign(end, variables, final)
        paths.assign(before, variables, initial)
        statement = ir.For(element, source, ()) if source else ir.While(variables["test", 0], ())
        path.code += [*before.code, Open(statement, (inside.code,))]
        paths.fill(path, initial | variables)
