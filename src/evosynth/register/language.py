"""The registers, constants and instruction weights that one problem's programs are made of."""

import functools
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from evosynth.core.errors import InputError
from evosynth.core.types import Signature, Type
from evosynth.core.words import Store
from evosynth.primitives.operation import Operation, Role
from evosynth.primitives.unicode import character_table
from evosynth.register.features import Features
from evosynth.register.layout import FIRST_INPUT, MAX_OPCODES, REGISTERS, SLOTS, ZERO, Fields, Record
from evosynth.register.program import (
    Constant,
    Input,
    Instruction,
    Operand,
    Program,
    Register,
    added_operations,
    call_operation,
    flattened,
    footer,
    is_callable,
)
from evosynth.register.variants import MAX_VARIANTS, Form, Jump, Variant, variants_with
from evosynth.register.weights import constant_cost, instruction_cost, variant_weights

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
        ("drawn_slots", np.int64),  # where the constants that mutation may use end
        ("slot_type", np.int8, SLOTS),
        ("slot_cost", np.int16, SLOTS),
        ("form", np.int8, MAX_OPCODES),
        ("cost", np.int8, MAX_OPCODES),
        ("callee", np.int8, MAX_OPCODES),  # for a call that the hierarchy allows, one more than its function; else 0
        ("arity", np.int8, MAX_OPCODES),
        ("target_type", np.int8, MAX_OPCODES),
        ("operand_type", np.int8, (MAX_OPCODES, 3)),
        ("role", np.int8, (MAX_OPCODES, 3)),
        ("opcode_draws", np.int16, (CLASSES, OPCODE_DRAWS)),  # each opcode as often as its weight says
        ("constant_draws", np.int16, (TYPES, len(Role), CONSTANT_DRAWS)),
    ],
    align=True,
)

_OPCODE_FIELDS = ("form", "cost", "arity", "target_type", "operand_type", "role", "callee", "opcode_draws")


@dataclass(frozen=True, slots=True)
class Candidate:
    """A constant that programs may use, with its weight in each role."""

    constant: Constant
    weights: Mapping[Role, float] = field(default_factory=dict)


def empty_program(signature: Signature, decimals: Mapping[int, int]) -> Program:
    """The registers of a search. Each output starts as an input of its type, if there is one."""
    initial: dict[Register, Input | Constant] = {}
    outputs = [column.type for column in signature.outputs]
    for kind in Type:
        inputs = [Input(position) for position, column in enumerate(signature.inputs) if column.type is kind]
        for number in range(max(_MIN_REGISTERS, outputs.count(kind) + _SPARE_REGISTERS)):
            # Some start at zero, so that a loop can both use up an input and count.
            is_given = inputs and (number < len(inputs) or number % 2)
            initial[Register(kind, number)] = inputs[number % len(inputs)] if is_given else Constant(kind, kind.zero)
    results = tuple(Register(kind, outputs[:position].count(kind)) for position, kind in enumerate(outputs))
    return Program(signature, initial, results, decimals)


class Language:
    """Has the registers and footer of one program, and its constants as well as the candidates.

    Each subfunction has a language of its own, and they all number their opcodes alike. Without `features` it is for
    a finished program, whose calls are all allowed.
    """

    def __init__(
        self,
        model: Program,
        candidates: Sequence[Candidate] = (),
        features: Features | None = None,
        main: "Language | None" = None,
    ) -> None:
        self.model, self.features = model, features or Features(recursion=True)
        self.added: tuple[Operation, ...] = main.added if main else _added(model, features)
        self.variants = variants_with(self.added)
        if len(self.variants) > MAX_VARIANTS:
            raise InputError("too many functions are linked; name those that the problem may need")
        self._opcodes = {variant[:4]: opcode for opcode, variant in enumerate(self.variants)}
        self._place = len(main.functions) if main else 0
        self.subfunctions: list[Language] = []
        for subfunction in model.subfunctions:
            self.subfunctions.append(Language(subfunction, candidates, features, self))
        self.signature = model.signature
        needed = [operand for step in flattened((*model.instructions, *footer(model))) for operand in step.operands]
        own = dict.fromkeys(each for each in (*model.initial.values(), *needed) if isinstance(each, Constant))
        offered = {candidate.constant for candidate in candidates}
        # One slot for each constant, so that a saved population loads word for word.
        self.candidates = candidates = [
            *candidates,
            *(Candidate(constant) for constant in own if constant not in offered),
        ]
        self.constants = [candidate.constant.value for candidate in candidates]
        self._operands: dict[int, Operand] = {
            **dict(enumerate(model.initial)),
            **{FIRST_INPUT + position: Input(position) for position in range(len(self.signature.inputs))},
            **{slot: candidate.constant for slot, candidate in enumerate(candidates, ZERO + 1)},
        }
        assert len(model.initial) <= REGISTERS and ZERO + len(candidates) < SLOTS
        self._slots = {operand: slot for slot, operand in self._operands.items()}
        self.tables = np.zeros(1, TABLES)
        self.frame = np.zeros(SLOTS, np.int64)
        self._store, self._admitting = Store(), threading.Lock()
        self.slot_count = self.tables["drawn_slots"] = ZERO + 1 + len(candidates)
        self._describe_registers()
        self._describe_constants(candidates)
        self._describe_opcodes()

    @property
    def functions(self) -> list["Language"]:
        return [self, *self.subfunctions]

    @functools.cached_property
    def all_tables(self) -> NDArray[np.void]:
        return np.concatenate([function.tables for function in self.functions], dtype=TABLES)

    def _describe_registers(self) -> None:
        tables, model = self.tables[0], self.model
        inputs = [column.type for column in self.signature.inputs]
        tables["slot_type"] = -1
        for slot, operand in self._operands.items():
            tables["slot_type"][slot] = inputs[operand.position] if isinstance(operand, Input) else operand.type
        for kind in Type:
            tables["registers"][kind] = _as_set(np.flatnonzero(tables["slot_type"][:REGISTERS] == kind).tolist())
            tables["inputs"][kind] = _as_set([position for position, given in enumerate(inputs) if given is kind])
        results = [self._slots[register] for register in model.results]
        tables["outputs"], tables["results"][: len(results)] = _as_set(results), results
        tables["initial"][: len(model.initial)] = [self._slots[source] for source in model.initial.values()]
        rounding = self.words(tuple(footer(model)))
        tables["footer_count"], tables["footer"][: len(rounding)] = len(rounding), rounding

    def _describe_constants(self, candidates: Sequence[Candidate]) -> None:
        tables = self.tables[0]
        for kind in Type:
            own = {slot: c for slot, c in enumerate(candidates, ZERO + 1) if c.constant.type is kind}
            slots, values = np.array(list(own), np.int64), [candidate.constant.value for candidate in own.values()]
            self.frame[slots] = self._store.encode(values, kind)
            tables["slot_cost"][slots] = list(map(constant_cost, values))
            for role in Role:
                weights = np.array([c.weights.get(role, c.weights.get(Role.VALUE, 0.0)) for c in own.values()])
                tables["constant_draws"][kind, role] = _draws(slots, weights, CONSTANT_DRAWS)

    def _describe_opcodes(self) -> None:
        described = _opcode_tables(self.added, self.signature, self.features, self._place)
        for name in _OPCODE_FIELDS:
            self.tables[name] = described[name]

    def admit(self, instructions: Sequence[Instruction]) -> None:
        """Give slots to the constants of saved or derived instructions. Mutation never draws them."""
        with self._admitting:
            for step in flattened(instructions):
                for operand in step.operands:
                    if isinstance(operand, Constant) and operand not in self._slots:
                        self._add_constant(operand)

    def _add_constant(self, constant: Constant) -> None:
        slot, tables = self.slot_count, self.tables[0]
        if slot >= SLOTS:
            raise InputError("it has more constants than the register machine can hold")
        self._operands[slot], self._slots[constant] = constant, slot
        self.frame[[slot]] = self._store.encode([constant.value], constant.type)
        tables["slot_type"][slot], tables["slot_cost"][slot] = constant.type, constant_cost(constant.value)
        character_table(str(constant.value) if constant.type is not Type.STRS else "".join(constant.value))
        self.slot_count += 1

    def opcode(self, variant: Variant) -> int:
        return self._opcodes[variant[:4]]

    def words(self, instructions: Sequence[Instruction]) -> list[int]:
        words = []
        for step in flattened(instructions):
            operands = (*(self._slots[operand] for operand in step.operands), ZERO, ZERO)[:3]
            body, otherwise = (sum(1 for _ in flattened(block)) for block in (step.body, step.otherwise))
            target = self._slots[step.target] if step.target else step.jump.value
            words.append(Fields(self.opcode(step.variant), target, operands, body, otherwise).word(step.variant.form))
        return words

    def program(self, words: Sequence[int]) -> Program:
        """The tree of pruned words, with only the registers that they use."""
        instructions = self._block(words)
        used = {part for step in flattened(instructions) for part in (step.target, *step.operands)}
        initial = {key: value for key, value in self.model.initial.items() if key in used or key in self.model.results}
        return replace(self.model, initial=initial, instructions=instructions)

    def _block(self, words: Sequence[int]) -> tuple[Instruction, ...]:
        instructions, index = [], 0
        while index < len(words):
            fields = Fields.of(words[index])
            variant = self.variants[fields.opcode]
            middle = index + 1 + fields.body
            stop = middle + fields.otherwise
            operands = tuple(
                self._operands.get(slot) or Constant(kind, kind.zero)
                for slot, kind in zip(fields.operands, variant.operands, strict=False)
            )
            target = None if variant.target is None else self._register(fields.target)
            blocks = self._block(words[index + 1 : middle]), self._block(words[middle:stop])
            jump = Jump(fields.target) if target is None and fields.target >= Jump.BREAK else Jump.NONE
            instructions.append(Instruction(variant, target, operands, *blocks, jump))
            index = stop
        return tuple(instructions)

    def operand(self, slot: int) -> Operand | None:
        return self._operands.get(slot)

    def _register(self, slot: int) -> Register:
        register = self._operands[slot]
        assert isinstance(register, Register)
        return register


def _added(model: Program, features: Features | None) -> tuple[Operation, ...]:
    if features is None:
        return added_operations(model)
    callable_ones = list(enumerate(model.functions))[not (features.recursion and is_callable(model.signature)) :]
    return (*(call_operation(index, function.signature) for index, function in callable_ones), *features.externals)


@functools.lru_cache(16)
def _opcode_tables(added: tuple[Operation, ...], signature: Signature, features: Features, place: int) -> Record:
    """Kept, since the many short runs of a study would each work them out twice."""
    tables, variants = np.zeros(1, TABLES)[0], variants_with(added)
    count = len(variants)
    tables["form"][:count] = [variant.form for variant in variants]
    tables["cost"][:count] = [instruction_cost(variant) for variant in variants]
    tables["arity"][:count] = [len(variant.operands) for variant in variants]
    tables["target_type"][:count] = [variant.target or 0 for variant in variants]
    tables["operand_type"][:count] = [(*variant.operands, -1, -1)[:3] for variant in variants]
    tables["role"][:count] = [(*roles_of(variant), 0, 0)[:3] for variant in variants]
    for opcode, callee in enumerate(variant.operation.callee for variant in variants):
        if callee is not None and features.may_call(place, callee):
            tables["callee"][opcode] = callee + 1
    forms = tables["form"][:count]
    classes = np.where(forms >= Form.IF, forms - Form.IF + TYPES, tables["target_type"][:count])
    weights = variant_weights(signature, variants)
    weights *= [features.emphasis(variant, place) for variant in variants]
    for group in range(CLASSES):
        opcodes = np.flatnonzero(classes == group)
        tables["opcode_draws"][group] = _draws(opcodes, weights[opcodes], OPCODE_DRAWS)
    return tables


def roles_of(variant: Variant) -> list[Role]:
    parameters = variant.operation.parameters
    return [Role.SUBJECT if index in variant.lifted else parameter.role for index, parameter in enumerate(parameters)]


def _as_set(members: Sequence[int]) -> np.int64:
    return np.uint64(sum(1 << member for member in members)).view(np.int64)


def _draws(choices: NDArray[np.int64], weights: NDArray[np.float64], count: int) -> NDArray[np.int64]:
    """Evenly spaced quantiles, so that a weighted draw is one look-up."""
    if not weights.sum():
        return np.full(count, ZERO)
    return choices[np.searchsorted(weights.cumsum(), (np.arange(count) + 0.5) / count * weights.sum())]
