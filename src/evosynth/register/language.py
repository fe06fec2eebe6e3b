"""The registers, constants and instruction weights that one problem's programs are made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from evosynth.core.types import Signature, Type
from evosynth.core.words import Store
from evosynth.primitives.operation import Role
from evosynth.register.layout import FIRST_CONSTANT, FIRST_INPUT, MAX_OPCODES, REGISTERS, SLOTS, ZERO, Fields, pack
from evosynth.register.program import Constant, Input, Instruction, Operand, Program, Register
from evosynth.register.variants import VARIANTS, Form, Variant, opcode_of
from evosynth.register.weights import constant_cost, instruction_cost, variant_weights

MAX_CONSTANTS = SLOTS - FIRST_CONSTANT - 1
TYPES = len(Type)
CLASSES = TYPES + 3
"""Instructions are drawn by class: those that set each type, then the `if`, `while` and `for` blocks."""
OPCODE_DRAWS, CONSTANT_DRAWS = 4096, 1024

_MIN_REGISTERS, _SPARE_REGISTERS = 6, 3

TABLES = np.dtype(
    [
        ("outputs", np.int64),  # the set of output registers
        ("results", np.int64, REGISTERS),  # the register of each output
        ("initial", np.int64, REGISTERS),  # the slot that each register starts as a copy of
        ("footer_count", np.int64),
        ("footer", np.int64, REGISTERS),  # instructions that end every program
        ("registers", np.int64, TYPES),  # the set of each type's registers
        ("inputs", np.int64, TYPES),
        ("slot_type", np.int8, SLOTS),
        ("slot_cost", np.int16, SLOTS),
        ("form", np.int8, MAX_OPCODES),
        ("cost", np.int8, MAX_OPCODES),
        ("arity", np.int8, MAX_OPCODES),
        ("target_type", np.int8, MAX_OPCODES),
        ("operand_type", np.int8, (MAX_OPCODES, 3)),
        ("role", np.int8, (MAX_OPCODES, 3)),
        ("opcode_draws", np.int16, (CLASSES, OPCODE_DRAWS)),  # each opcode as often as its weight says
        ("constant_draws", np.int16, (TYPES, len(Role), CONSTANT_DRAWS)),
    ],
    align=True,
)


@dataclass(frozen=True, slots=True)
class Candidate:
    """A constant that programs may use, with its weight in each role."""

    constant: Constant
    weights: Mapping[Role, float] = field(default_factory=dict)


class Language:
    def __init__(self, signature: Signature, candidates: Sequence[Candidate], decimals: Mapping[int, int]) -> None:
        """`decimals` gives the outputs that every program ends by rounding, and to how many places."""
        self.signature = signature
        self.tables = np.zeros(1, TABLES)
        self._operands: dict[int, Operand] = {}
        self._place_registers()
        rounding = [Candidate(Constant(Type.INT, places)) for places in decimals.values()]
        self.constants = [candidate.constant.value for candidate in candidates]
        self._store = Store()
        self.frame = np.zeros(SLOTS, np.int64)
        self._place_constants([*candidates, *rounding])
        self._place_footer(decimals, FIRST_CONSTANT + 1 + len(candidates))
        self._describe_opcodes()

    def _place_registers(self) -> None:
        tables, outputs = self.tables[0], [column.type for column in self.signature.outputs]
        first = 0
        for kind in Type:
            count = max(_MIN_REGISTERS, outputs.count(kind) + _SPARE_REGISTERS)
            inputs = [position for position, column in enumerate(self.signature.inputs) if column.type is kind]
            for number in range(count):
                self._name(first + number, Register(kind, number), kind)
                # With as many registers as inputs left at zero, a loop can both consume an input and count.
                given = inputs and (number < len(inputs) or number % 2)
                tables["initial"][first + number] = FIRST_INPUT + inputs[number % len(inputs)] if given else ZERO
            for position in inputs:
                self._name(FIRST_INPUT + position, Input(position), kind)
            for number, position in enumerate(np.flatnonzero(np.array(outputs) == kind)):
                tables["results"][position] = first + number
            tables["registers"][kind] = _as_set(range(first, first + count))
            tables["inputs"][kind] = _as_set(inputs)
            first += count
        assert first <= REGISTERS
        tables["outputs"] = _as_set(tables["results"][: len(outputs)].tolist())

    def _place_constants(self, candidates: Sequence[Candidate]) -> None:
        assert len(candidates) <= MAX_CONSTANTS
        tables = self.tables[0]
        slots = np.arange(len(candidates)) + FIRST_CONSTANT + 1
        tables["slot_type"][[ZERO, *range(slots[-1] + 1, SLOTS)]] = -1
        for slot, candidate in zip(slots.tolist(), candidates, strict=True):
            self._name(slot, candidate.constant, candidate.constant.type)
            tables["slot_cost"][slot] = constant_cost(candidate.constant.value)
        for kind in Type:
            own = tables["slot_type"][slots] == kind
            chosen = [candidate for candidate, is_own in zip(candidates, own, strict=True) if is_own]
            self.frame[slots[own]] = self._store.encode([candidate.constant.value for candidate in chosen], kind)
            for role in Role:
                weights = np.array([c.weights.get(role, c.weights.get(Role.VALUE, 0.0)) for c in chosen])
                tables["constant_draws"][kind, role] = _draws(slots[own], weights, CONSTANT_DRAWS)

    def _place_footer(self, decimals: Mapping[int, int], first_slot: int) -> None:
        tables = self.tables[0]
        tables["footer_count"] = len(decimals)
        for index, position in enumerate(decimals):
            is_list = self.signature.outputs[position].type is Type.FLOATS
            code = opcode_of("round_to", form=Form.LIFT, lifted=(0,)) if is_list else opcode_of("round_to")
            register = int(tables["results"][position])
            tables["footer"][index] = pack(code, VARIANTS[code].form, register, register, first_slot + index, ZERO)

    def _describe_opcodes(self) -> None:
        tables, count = self.tables[0], len(VARIANTS)
        tables["form"][:count] = [variant.form for variant in VARIANTS]
        tables["cost"][:count] = [instruction_cost(variant) for variant in VARIANTS]
        tables["arity"][:count] = [len(variant.operands) for variant in VARIANTS]
        tables["target_type"][:count] = [variant.target or 0 for variant in VARIANTS]
        tables["operand_type"][:count] = [(*variant.operands, -1, -1)[:3] for variant in VARIANTS]
        tables["role"][:count] = [(*_roles(variant), 0, 0)[:3] for variant in VARIANTS]
        forms = tables["form"][:count]
        classes = np.where(forms >= Form.IF, forms - Form.IF + TYPES, tables["target_type"][:count])
        weights = variant_weights(self.signature)
        for group in range(CLASSES):
            opcodes = np.flatnonzero(classes == group)
            tables["opcode_draws"][group] = _draws(opcodes, weights[opcodes], OPCODE_DRAWS)

    def _name(self, slot: int, operand: Operand, kind: Type) -> None:
        self._operands[slot] = operand
        self.tables[0]["slot_type"][slot] = kind

    def program(self, words: Sequence[int], unset: int, rounded: bool = True) -> Program:
        """The tree of pruned words. `unset` is the set of registers that they read before writing."""
        tables = self.tables[0]
        header = [
            pack(opcode_of("copy", Type(tables["slot_type"][register])), Form.PLAIN, register, int(source), ZERO, ZERO)
            for register, source in enumerate(tables["initial"])
            if unset >> register & 1
        ]
        footer = tables["footer"][: tables["footer_count"] if rounded else 0].tolist()
        results = tuple(map(self._register, tables["results"][: len(self.signature.outputs)].tolist()))
        return Program(self.signature, self._block([*header, *words, *footer]), results)

    def _block(self, words: Sequence[int]) -> tuple[Instruction, ...]:
        instructions, index = [], 0
        while index < len(words):
            fields = Fields(words[index])
            variant = VARIANTS[fields.opcode]
            middle = index + 1 + fields.body
            stop = middle + fields.otherwise
            operands = tuple(
                self._operands.get(slot) or Constant(kind, kind.zero)
                for slot, kind in zip(fields.operands, variant.operands, strict=False)
            )
            target = None if variant.target is None else self._register(fields.target)
            blocks = self._block(words[index + 1 : middle]), self._block(words[middle:stop])
            instructions.append(Instruction(variant, target, operands, *blocks))
            index = stop
        return tuple(instructions)

    def _register(self, slot: int) -> Register:
        register = self._operands[slot]
        assert isinstance(register, Register)
        return register


def _roles(variant: Variant) -> list[Role]:
    parameters = variant.operation.parameters
    return [Role.SUBJECT if index in variant.lifted else parameter.role for index, parameter in enumerate(parameters)]


def _as_set(members: Sequence[int]) -> np.int64:
    return np.uint64(sum(1 << member for member in members)).view(np.int64)


def _draws(choices: NDArray[np.int64], weights: NDArray[np.float64], count: int) -> NDArray[np.int64]:
    """Evenly spaced quantiles, so that a weighted draw is one look-up."""
    if not weights.sum():
        return np.full(count, ZERO)
    return choices[np.searchsorted(weights.cumsum(), (np.arange(count) + 0.5) / count * weights.sum())]
