"""A formula as a register program, from which every export is written."""

from dataclasses import replace

from evosynth.core.types import Signature, Type
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.primitives.operation import Operation
from evosynth.register.cgps.formula import CALL, CONSTANT, EXTERNAL, INPUT, Formula, Nodes
from evosynth.register.program import (
    Constant,
    Input,
    Instruction,
    Operand,
    Program,
    Register,
    call_operation,
    subfunction_signature,
)
from evosynth.register.variants import variants_of


def program_of(formula: Formula, signature: Signature, kind: Type) -> Program:
    """`kind` is the type that the formula computes in. Inputs and the output are converted as they need."""
    helper = subfunction_signature((kind, kind), kind)
    subfunctions = tuple(_function(nodes, helper, helper) for nodes in formula[1:])
    return replace(_function(formula[0], signature, helper), subfunctions=subfunctions)


def _function(nodes: Nodes, signature: Signature, helper: Signature) -> Program:
    kind = helper.outputs[0].type
    registers: list[Register] = []
    instructions: list[Instruction] = []

    def computed(operation: Operation, *operands: Operand, item: Type = Type.INT) -> Register:
        registers.append(Register(operation.result_type(item), len(registers)))
        instructions.append(Instruction(next(variants_of(operation, item)), registers[-1], operands))
        return registers[-1]

    def read(position: int) -> Operand:
        column = signature.inputs[position].type
        given = computed(OPERATIONS["truth_value"], Input(position)) if column is Type.BOOL else Input(position)
        return computed(OPERATIONS["to_float"], given) if kind is Type.FLOAT and column is not kind else given

    def whole(index: int) -> Operand:
        """A linked function's result is cut to a word, unless it goes to an operation that does so itself."""
        if nodes[index].kind != EXTERNAL:
            return values[index]
        return computed(OPERATIONS["word_add"], values[index], Constant(kind, 0))

    values: list[Operand] = []
    for name, operands, value in nodes:
        if name in (INPUT, CONSTANT):
            values.append(read(value) if name == INPUT else Constant(kind, value))
        else:
            operation = (
                value if name == EXTERNAL else call_operation(value, helper) if name == CALL else OPERATIONS[name]
            )
            read_as = whole if name in (CALL, EXTERNAL) else values.__getitem__
            values.append(computed(operation, *map(read_as, operands)))
    last = whole(len(nodes) - 1)
    if signature.outputs[0].type is kind:
        result = computed(OPERATIONS["copy"], last, item=kind)
    else:
        result = computed(OPERATIONS["nearest"], last)
    initial = {register: Constant(register.type, register.type.zero) for register in registers}
    return Program(signature, initial, (result,), {}, tuple(instructions))
