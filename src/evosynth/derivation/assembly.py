"""Terms as a register program."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from evosynth.core.types import Type
from evosynth.derivation.terms import Argument, Call, Choice, Element, Literal, Loop, Term, is_call, may_fault, walk
from evosynth.register.program import Constant, Input, Instruction, Operand, Program, Register, flattened
from evosynth.register.variants import OPCODES, VARIANTS, Form, Variant, opcode_of

_FIRST_VIRTUAL = 1000


class DoesNotFitError(Exception):
    """The machine has too few registers for it, or no instruction."""


def assemble(terms: Sequence[Term | None], model: Program, lifts: bool) -> Program:
    """One term for each output, if it has one. With `lifts`, a loop becomes operations on whole lists."""
    writer = _Writer(lifts)
    for term, result in zip(terms, model.results, strict=True):
        if term:
            writer.operand(term, result)
    return replace(model, instructions=_allocated(tuple(writer.block), model))


class _Writer:
    """Gives each value a register of its own."""

    def __init__(self, lifts: bool) -> None:
        self.block: list[Instruction] = []
        self._lifts, self._numbers = lifts, itertools.count(_FIRST_VIRTUAL)
        self._known: dict[Term, Operand] = {}

    def operand(self, term: Term, target: Register | None = None) -> Operand:
        """Where the term's value is, which is `target` if that is given."""
        if ready := self._ready(term):
            return self._emit(_variant("copy", term.type), [ready], target) if target else ready
        result = target or self._fresh(term.type)
        match term:
            case Call(variant, operands):
                self._emit(variant, list(map(self.operand, operands)), result)
            case Choice():
                self._choose(term, result)
            case Loop() if self._lifts:
                self._lift_loop(term, result)
            case Loop():
                self._loop(term, result)
        self._known[term] = result
        return result

    def _ready(self, term: Term) -> Operand | None:
        if isinstance(term, Argument):
            return Input(term.position)
        return term.constant if isinstance(term, Literal) else self._known.get(term)

    def _fresh(self, kind: Type) -> Register:
        return Register(kind, next(self._numbers))

    def _emit(self, variant: Variant, operands: Sequence[Operand], target: Register | None = None) -> Register:
        assert variant.target is not None
        target = target or self._fresh(variant.target)
        self.block.append(Instruction(variant, target, tuple(operands)))
        return target

    @contextlib.contextmanager
    def _nested(self) -> Iterator[list[Instruction]]:
        outer = self.block, self._known
        self.block, self._known = [], dict(self._known)
        yield self.block
        self.block, self._known = outer

    def _test(self, condition: Term) -> tuple[Variant, tuple[Operand, ...]]:
        if isinstance(condition, Call) and (opcode := OPCODES.get((*condition.variant[:2], Form.IF, ()))):
            return VARIANTS[opcode], tuple(map(self.operand, condition.operands))
        return _variant("copy", Type.BOOL, Form.IF), (self.operand(condition),)

    def _choose(self, term: Choice, result: Register) -> None:
        if not any(isinstance(part, Call | Choice | Loop) for part in (term.chosen, term.other)):
            operands = list(map(self.operand, (term.condition, term.chosen, term.other)))
            self._emit(_variant("choose", term.type), operands, result)
            return
        for part in walk(term.chosen):  # what both sides need is computed once
            is_plain = isinstance(part, Call) and not may_fault(part) and self._is_in_reach(part)
            if is_plain and part in walk(term.other):
                self.operand(part)
        variant, tested = self._test(term.condition)
        with self._nested() as body:
            self.operand(term.chosen, result)
        with self._nested() as otherwise:
            self.operand(term.other, result)
        self.block.append(Instruction(variant, None, tested, tuple(body), tuple(otherwise)))

    def _is_in_reach(self, term: Term) -> bool:
        return all(part in self._known for part in walk(term) if isinstance(part, Element))

    def _loop(self, term: Loop, result: Register) -> None:
        first = term.elements[0]
        sources = [
            self.operand(each.source) for each in term.elements if len(term.elements) == 1 or not _is_place(each)
        ]
        self._emit(_variant("copy", term.type), [Constant(term.type, term.type.zero)], result)
        with self._nested() as body:
            if len(term.elements) == 1:
                head, turn = _variant("copy", first.source.type, Form.FOR), self._fresh(first.type)
                self._known[first] = turn
            else:
                items = [each for each in term.elements if not _is_place(each)]
                head, turn = _variant("positions", items[0].type, Form.FOR), self._fresh(Type.INT)
                self._known |= dict.fromkeys(term.elements, turn)
                for each, source in zip(items, sources, strict=True):
                    self._known[each] = self._emit(_variant("item", each.type), [source, turn])
            test = self._test(term.condition) if term.condition else None
            with self._nested() as step:
                self._emit(_variant("append", term.body.type), [result, self.operand(term.body)], result)
            body += [Instruction(test[0], None, test[1], tuple(step))] if test else step
        self.block.append(Instruction(head, turn, (sources[0],), tuple(body)))

    def _lift_loop(self, term: Loop, result: Register) -> None:
        lists: dict[Term, Operand] = {each: self.operand(each.source) for each in term.elements}

        def lifted(part: Term, target: Register | None = None) -> Operand:
            if part in lists:
                return lists[part]
            if isinstance(part, Call) and not part.variant.lifted:
                operation, operands = part.variant[:2], part.operands
            elif isinstance(part, Choice) and not (may_fault(part.chosen) or may_fault(part.other)):
                operation, operands = _variant("choose", part.type)[:2], (part.condition, part.chosen, part.other)
            else:
                raise DoesNotFitError
            varying = tuple(index for index, each in enumerate(operands) if any(inner in lists for inner in walk(each)))
            if not varying or (opcode := OPCODES.get((*operation, Form.LIFT, varying))) is None:
                raise DoesNotFitError
            values = [lifted(each) if index in varying else self.operand(each) for index, each in enumerate(operands)]
            lists[part] = self._emit(VARIANTS[opcode], values, target)
            return lists[part]

        if term.condition:
            self._emit(_variant("compress", term.body.type), [lifted(term.body), lifted(term.condition)], result)
        elif (whole := lifted(term.body, result)) != result:
            self._emit(_variant("copy", term.type), [whole], result)


def _is_place(element: Element) -> bool:
    return is_call(element.source, "positions")


def _variant(name: str, item: Type, form: Form = Form.PLAIN) -> Variant:
    try:
        return VARIANTS[opcode_of(name, item, form)]
    except KeyError:
        raise DoesNotFitError from None


def _allocated(block: tuple[Instruction, ...], model: Program) -> tuple[Instruction, ...]:
    """With the model's registers. A value keeps one from its first mention to its last, or to the end of a loop."""
    steps = list(flattened(block))
    spans: dict[Register, list[int]] = {}
    for place, step in enumerate(steps):
        for part in (*step.operands, step.target):
            if isinstance(part, Register) and part.number >= _FIRST_VIRTUAL:
                spans.setdefault(part, [place, place])[1] = place
    for place, step in enumerate(steps):
        if step.variant.form is Form.FOR:
            end = place + sum(1 for _ in flattened(step.body))
            for span in spans.values():
                span[1] = end + 1 if span[0] <= place <= span[1] <= end else span[1]
    free_from = {register: 0 for register in model.initial if register not in model.results}
    real: dict[Operand | None, Register] = {}
    for virtual, (first, last) in spans.items():
        register = next(
            (each for each, place in free_from.items() if each.type is virtual.type and place <= first), None
        )
        if register is None:
            raise DoesNotFitError
        real[virtual], free_from[register] = register, max(last, first + 1)

    def renamed(steps: tuple[Instruction, ...]) -> tuple[Instruction, ...]:
        return tuple(
            Instruction(
                step.variant,
                real.get(step.target, step.target),
                tuple(real.get(each, each) for each in step.operands),
                renamed(step.body),
                renamed(step.otherwise),
            )
            for step in steps
        )

    return renamed(block)
