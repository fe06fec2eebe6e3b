"""Register programs as JSON. Operations go by name, so a file outlives changes to the instruction set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from evosynth.core.errors import InputError
from evosynth.core.types import Signature, Type, is_value
from evosynth.core.words import MAX_LENGTH
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.primitives.linked.external import External, declared
from evosynth.primitives.operation import MAX_ARGUMENTS, Operation
from evosynth.register.features import MAX_SUBFUNCTIONS
from evosynth.register.flow import MAX_DEPTH
from evosynth.register.layout import CAPACITY, REGISTERS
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
    is_callable,
    subfunction_signature,
)
from evosynth.register.variants import Form, Jump, variants_of


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Constant(_Strict):
    constant: Any


class _Instruction(_Strict):
    """Registers are named as in `ints_2`, and inputs as in `input_0`."""

    operation: str
    item: str = "int"
    form: str = "plain"
    lifted: list[int] = []
    target: str | None = None
    operands: list[str | _Constant]
    body: list["_Instruction"] = []
    otherwise: list["_Instruction"] = []
    jump: str = "none"


class _Function(_Strict):
    initial: dict[str, str | _Constant] = Field(max_length=REGISTERS)
    instructions: list[_Instruction]
    results: list[str]
    decimals: list[Annotated[int, Field(ge=0, le=15)] | None]


class _Subfunction(_Strict):
    arguments: list[str] = Field(min_length=1, max_length=MAX_ARGUMENTS)
    result: str
    function: _Function


class _Program(_Function):
    subfunctions: list[_Subfunction] = Field([], max_length=MAX_SUBFUNCTIONS)
    linked: list[str] = []
    """The declarations of the linked functions that it calls. Where they come from is not saved."""


_REGISTERS = {f"{kind.name.lower()}_{number}": Register(kind, number) for kind in Type for number in range(REGISTERS)}
_NAMES = {register: name for name, register in _REGISTERS.items()}


def to_json(program: Program) -> dict[str, Any]:
    subfunctions = [
        _Subfunction(
            arguments=[column.type.name.lower() for column in each.signature.inputs],
            result=each.signature.outputs[0].type.name.lower(),
            function=_saved_function(each),
        )
        for each in program.subfunctions
    ]
    linked = [operation.declaration for operation in added_operations(program) if isinstance(operation, External)]
    saved = _Program(**dict(_saved_function(program)), subfunctions=subfunctions, linked=linked)
    return saved.model_dump(exclude_defaults=True)


def _saved_function(program: Program) -> _Function:
    return _Function(
        initial={_NAMES[register]: _saved_operand(source) for register, source in program.initial.items()},
        instructions=list(map(_saved, program.instructions)),
        results=[_NAMES[register] for register in program.results],
        decimals=[program.decimals.get(position) for position in range(len(program.results))],
    )


def _saved(instruction: Instruction) -> _Instruction:
    variant = instruction.variant
    return _Instruction(
        operation=variant.operation.name,
        item=variant.item.name.lower(),
        form=variant.form.name.lower(),
        lifted=list(variant.lifted),
        target=_NAMES[instruction.target] if instruction.target else None,
        operands=list(map(_saved_operand, instruction.operands)),
        body=list(map(_saved, instruction.body)),
        otherwise=list(map(_saved, instruction.otherwise)),
        jump=instruction.jump.name.lower(),
    )


def _saved_operand(operand: Operand) -> str | _Constant:
    if isinstance(operand, Constant):
        return _Constant(constant=operand.value)
    return f"input_{operand.position}" if isinstance(operand, Input) else _NAMES[operand]


def from_json(content: Any, signature: Signature, externals: Sequence[External] = ()) -> Program:
    """Raises `InputError` or pydantic's `ValidationError` unless the program is well typed and within the limits."""
    saved = _Program.model_validate(content)
    for declaration in saved.linked:
        declared(declaration, externals)
    signatures = [subfunction_signature(list(map(_type, s.arguments)), _type(s.result)) for s in saved.subfunctions]
    calls = [call_operation(index, each) for index, each in enumerate((signature, *signatures)) if is_callable(each)]
    added = (*calls, *externals)
    subfunctions = (_function(s.function, each, added) for s, each in zip(saved.subfunctions, signatures, strict=True))
    return replace(_function(saved, signature, added), subfunctions=tuple(subfunctions))


def _type(name: str) -> Type:
    _expect(name.upper() in Type.__members__, f"there is no type {name!r}")
    return Type[name.upper()]


def _function(saved: _Function, signature: Signature, added: Iterable[Operation]) -> Program:
    _expect(saved.initial.keys() <= _REGISTERS.keys(), "a register has a name that is not understood")
    _expect(len(saved.results) == len(saved.decimals) == len(signature.outputs), "the outputs are miscounted")
    loader = _Loader(signature, list(saved.initial), added)
    initial = {_REGISTERS[name]: loader.given(source, _REGISTERS[name].type) for name, source in saved.initial.items()}
    results = tuple(
        loader.register(name, column.type) for name, column in zip(saved.results, signature.outputs, strict=True)
    )
    decimals = {position: places for position, places in enumerate(saved.decimals) if places is not None}
    _expect(
        all(results[position].type in (Type.FLOAT, Type.FLOATS) for position in decimals), "only floats are rounded"
    )
    instructions = loader.block(saved.instructions, 0, in_loop=False)
    _expect(len(list(flattened(instructions))) <= CAPACITY, "the program is too long")
    return Program(signature, initial, results, decimals, instructions)


def instruction_to_json(instruction: Instruction) -> dict[str, Any]:
    return _saved(instruction).model_dump(exclude_defaults=True)


def instruction_from_json(content: Any, program: Program, added: Iterable[Operation]) -> Instruction:
    """One that is well typed for the program's inputs and registers."""
    loader = _Loader(program.signature, [_NAMES[register] for register in program.initial], added)
    return loader.block([_Instruction.model_validate(content)], 0, in_loop=True)[0]


class _Loader:
    def __init__(self, signature: Signature, registers: Sequence[str], added: Iterable[Operation]) -> None:
        self._operations: Mapping[str, Operation] = OPERATIONS | {operation.name: operation for operation in added}
        self._inputs = {(f"input_{index}", column.type): Input(index) for index, column in enumerate(signature.inputs)}
        self._registers = registers

    def block(self, block: Sequence[_Instruction], depth: int, in_loop: bool) -> tuple[Instruction, ...]:
        _expect(depth <= MAX_DEPTH or not block, "blocks are nested too deeply")
        return tuple(self._instruction(saved, depth, in_loop) for saved in block)

    def _instruction(self, saved: _Instruction, depth: int, in_loop: bool) -> Instruction:
        item, form = Type.__members__.get(saved.item.upper()), Form.__members__.get(saved.form.upper())
        operation = self._operations.get(saved.operation)
        variants = variants_of(operation, item) if operation and item is not None and item in operation.over else ()
        fitting = [variant for variant in variants if (variant.form, variant.lifted) == (form, tuple(saved.lifted))]
        _expect(bool(fitting), f"there is no instruction {saved.operation!r} in this form")
        variant = fitting[0]
        jumps = {Form.IF: [Jump.RETURN, *[Jump.BREAK, Jump.CONTINUE] * in_loop], Form.WHILE: [Jump.REPEAT]}
        allowed = {jump.name.lower(): jump for jump in (Jump.NONE, *jumps.get(variant.form, ()))}
        _expect(saved.jump in allowed, f"the jump {saved.jump!r} cannot be where it is")
        well_formed = (
            len(saved.operands) == len(variant.operands)
            and (variant.form >= Form.IF or not saved.body)
            and (variant.form is Form.IF or not saved.otherwise)
        )
        _expect(well_formed, f"the parts of a {saved.operation!r} instruction do not fit it")
        operands = tuple(
            self.register(given, kind) if isinstance(given, str) and given in _REGISTERS else self.given(given, kind)
            for given, kind in zip(saved.operands, variant.operands, strict=True)
        )
        target = None if variant.target is None else self.register(saved.target or "", variant.target)
        in_loop |= variant.form > Form.IF
        blocks = self.block(saved.body, depth + 1, in_loop), self.block(saved.otherwise, depth + 1, in_loop)
        return Instruction(variant, target, operands, *blocks, allowed[saved.jump])

    def register(self, name: str, kind: Type) -> Register:
        _expect(name in self._registers and _REGISTERS[name].type is kind, f"{name!r} is not a register of {kind.hint}")
        return _REGISTERS[name]

    def given(self, saved: str | _Constant, kind: Type) -> Input | Constant:
        if isinstance(saved, str):
            _expect((saved, kind) in self._inputs, f"{saved!r} is not an input of {kind.hint}")
            return self._inputs[saved, kind]
        _expect(is_value(saved.constant, kind), f"a constant is not of {kind.hint}")
        _expect(len(repr(saved.constant)) <= MAX_LENGTH, "a constant is too long")
        return Constant(kind, saved.constant)


def _expect(condition: bool, complaint: str) -> None:
    if not condition:
        raise InputError(complaint)
