"""How a Push program meets a problem: where its inputs come from, where its outputs are read, and its limits."""

from collections.abc import Sequence
from dataclasses import dataclass

from evosynth.core.errors import InputError
from evosynth.core.types import Signature, Value
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Binding, Source
from evosynth.problem.measures import Measure
from evosynth.push.encoding import as_literal
from evosynth.push.memory import Limits
from evosynth.push.native.memory import SLOT_COUNT, STACKS
from evosynth.push.plain import printed_text
from evosynth.push.tree import Literal


@dataclass(frozen=True, slots=True)
class Wiring:
    """With a program, all that is needed to make a function of it."""

    signature: Signature
    sources: tuple[Source, ...]
    limits: Limits
    binding: Binding = Binding.IN_ORDER

    def __post_init__(self) -> None:
        if Source.SLOT in self.sources[SLOT_COUNT:]:
            raise InputError(f"only the first {SLOT_COUNT} outputs can be read from slots")
        if len(self.sources) != len(self.signature.outputs):
            raise InputError(f"there are {len(self.signature.outputs)} outputs but {len(self.sources)} sources")

    def bind(self, arguments: Sequence[Value]) -> list[Literal]:
        """`in1`, `in2` and so on."""
        columns = self.signature.inputs
        bound = [as_literal(value, STACKS[column.type]) for value, column in zip(arguments, columns, strict=True)]
        return bound[::-1] if self.binding is Binding.REVERSED else bound

    def expect(self, outputs: Sequence[Value]) -> list[Value]:
        """What the outputs are measured against. One that is printed is compared as Push would print it."""
        columns = self.signature.outputs
        wanted = [as_literal(value, STACKS[column.type]) for value, column in zip(outputs, columns, strict=True)]
        return [
            printed_text(value) if source is Source.PRINTED else value.value
            for value, source in zip(wanted, self.sources, strict=True)
        ]

    def place(self, output: int) -> int:
        """Its slot, or its depth in its stack: of several outputs of one type, the first is on top."""
        if self.sources[output] is not Source.STACK:
            return output
        columns = self.signature.outputs
        return sum(
            self.sources[earlier] is Source.STACK and columns[earlier].type is columns[output].type
            for earlier in range(output)
        )


@dataclass(frozen=True, slots=True)
class Task:
    examples: Examples
    sources: tuple[Source, ...]
    measures: tuple[Measure, ...]
    limits: Limits
    binding: Binding = Binding.IN_ORDER

    @property
    def wiring(self) -> Wiring:
        return Wiring(self.examples.signature, self.sources, self.limits, self.binding)

    def __post_init__(self) -> None:
        if not all(0 <= measure.output < len(self.wiring.sources) for measure in self.measures):
            raise InputError("a measure names an output that the examples do not have")
