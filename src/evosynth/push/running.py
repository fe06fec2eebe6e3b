"""Run one program and look at the whole state, at the end or after every step."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evosynth.core.errors import InputError, unknown_name
from evosynth.core.types import Value
from evosynth.push.encoding import Heap, as_literal, decode_item, decode_value
from evosynth.push.interpreter import interpret
from evosynth.push.memory import Limits, Memory
from evosynth.push.native import memory as layout
from evosynth.push.native.memory import EXEC, PRINTED, SLOT_COUNT, SLOTS, STACKS, STEPS, TAGS
from evosynth.push.plain import file_text
from evosynth.push.program import Program, parse
from evosynth.push.tree import Literal, item_text

_STEPS_PER_CALL = 2**18  # Ctrl-C is noticed only between calls
_SHOWN_ITEMS, _SHOWN_WIDTH = 6, 36


@dataclass(frozen=True, slots=True)
class State:
    stacks: dict[str, list[Value]]
    """By Clojush's names, top first. Items of the exec stack are given as text."""
    output: str
    """What was printed."""
    steps: int
    tags: dict[int, str]
    outputs: list[Value | None]
    """The slots that `output_*` instructions fill."""
    unread: str
    """What the `file_*` instructions have yet to read."""

    @property
    def finished(self) -> bool:
        """False when the step limit cut the program off."""
        return not self.stacks["exec"]

    def __str__(self) -> str:
        """The stacks that hold something, cut to fit a line."""
        shown = [f"{name}: {_abridged(name, values)}" for name, values in self.stacks.items() if values]
        return " | ".join(shown + [f"output: {self.output[-_SHOWN_WIDTH:]!r}"] * bool(self.output))


def _abridged(stack: str, values: list[Value]) -> str:
    texts = [value if stack == "exec" else item_text(Literal(stack, value)) for value in values[:_SHOWN_ITEMS]]
    texts = [text if len(text) <= _SHOWN_WIDTH else text[: _SHOWN_WIDTH - 3] + "..." for text in texts]
    return " ".join(texts + [f"(+{len(values) - _SHOWN_ITEMS} more)"] * (len(values) > _SHOWN_ITEMS))


@dataclass(slots=True)
class _Run:
    """Keeps the first state, so that it can begin again with more memory."""

    program: Program
    inputs: list[Literal]
    stacks: Mapping[str, Sequence[Value]]
    output: str
    limits: Limits
    heap: Heap = field(default_factory=Heap)
    memory: Memory = field(default_factory=Memory)

    def begin(self) -> None:
        state = self.memory.state
        state[: layout.CLEARED] = 0
        state[layout.MAX_POINTS], state[layout.INPUT_COUNT] = self.limits.max_points, len(self.inputs)
        inputs = self.heap.words([self.heap.item(value) for value in self.inputs], 0)
        state[layout.INPUTS] = inputs % 2**64 >> layout.LOW_BITS
        for index, stack in enumerate(STACKS):
            words = [self._word(stack, value) for value in reversed(self.stacks.get(stack, ()))]
            words += [self.program.word] * (index == EXEC)
            if len(words) > state[layout.CAPACITY + index]:
                self.memory.reserve(index, len(words))
            self.memory.regions[index][: len(words)] = words
            state[index] = len(words)
        self.memory.regions[PRINTED].view(np.uint8)[: len(self.output)] = list(self.output.encode("latin-1"))
        state[PRINTED] = len(self.output)

    def _word(self, stack: str, value: Value) -> int:
        if stack == "exec":
            return self.heap.item(parse(value).tree)
        return self.heap.value(stack, as_literal(value, stack).value)

    def advance(self, steps: int) -> None:
        state = self.memory.state
        while state[STEPS] < steps and state[EXEC]:
            interpret(state.ctypes.data, min(steps, int(state[STEPS]) + _STEPS_PER_CALL))
            if self.memory.enlarge():
                self.begin()

    def state(self) -> State:
        state, regions = self.memory.state.tolist(), self.memory.regions
        stacks = {}
        for index, stack in enumerate(STACKS):
            read = functools.cache(_text if index == EXEC else functools.partial(decode_value, stack))
            stacks[stack] = [read(word) for word in reversed(regions[index][: state[index]].tolist())]
        tags = regions[TAGS][: state[TAGS]].reshape(-1, 2).tolist()
        slots: list[Any] = [word and decode_item(word) for word in state[SLOTS : SLOTS + SLOT_COUNT]]
        return State(
            stacks,
            regions[PRINTED].view(np.uint8)[: state[PRINTED]].tobytes().decode("latin-1"),
            state[STEPS],
            {tag: _text(word) for tag, word in tags},
            [slot.value if slot else None for slot in slots],
            decode_value("string", state[layout.UNREAD]) if state[layout.FILE_OPENED] else file_text(self.inputs),
        )


def _text(word: int) -> str:
    return item_text(decode_item(word))


def _begin(
    program: str | Program,
    inputs: Sequence[Value] | None,
    stacks: Mapping[str, Sequence[Value]] | None,
    output: str,
    limits: Limits,
) -> _Run:
    if not isinstance(inputs, list | tuple | None):
        raise InputError(f"inputs must be a list of values, not {inputs!r:.60}")
    for name, values in (stacks or {}).items():
        if name not in STACKS:
            raise unknown_name("stack", name, STACKS)
        if not isinstance(values, list | tuple):
            raise InputError(f"the {name} stack must be a list of values, not {values!r:.60}")
    literals = [as_literal(value) for value in inputs or ()]
    started = _Run(parse(program), literals, stacks or {}, as_literal(output, "string").value, limits)
    started.begin()
    return started


def run(
    program: str | Program,
    inputs: Sequence[Value] | None = None,
    stacks: Mapping[str, Sequence[Value]] | None = None,
    step_limit: int = Limits().step_limit,
    max_points: int = Limits().max_points,
    output: str = "",
) -> State:
    """Run a program. `inputs[0]` is `in1`; `stacks` (top first) and `output` are what it starts with."""
    started = _begin(program, inputs, stacks, output, Limits(step_limit, max_points))
    started.advance(step_limit)
    return started.state()


@dataclass(frozen=True, slots=True)
class Step:
    item: str
    """What was taken off the exec stack."""
    state: State
    """After the step."""

    def __str__(self) -> str:
        return f"{self.state.steps:>5}  {_abridged('exec', [self.item]):<{_SHOWN_WIDTH}}  {self.state}".rstrip()


def trace(
    program: str | Program,
    inputs: Sequence[Value] | None = None,
    stacks: Mapping[str, Sequence[Value]] | None = None,
    step_limit: int = Limits().step_limit,
    max_points: int = Limits().max_points,
) -> Iterator[Step]:
    """Like `run`, a step at a time. Printing a step gives one line."""
    started = _begin(program, inputs, stacks, "", Limits(step_limit, max_points))
    state = started.state()
    while state.steps < step_limit and not state.finished:
        started.advance(state.steps + 1)
        item, state = state.stacks["exec"][0], started.state()
        yield Step(item, state)
