"""Runs a program one case and one step at a time. Its results are those of the machine code, bit for bit."""

import math

import numpy as np

from evosynth.core.intrinsics import Pointer, address, advance, local, pointer_at
from evosynth.core.kernel import inlined, inner
from evosynth.problem.limits import MOST_INPUTS
from evosynth.register.cgps.codec import fields_of, length_of
from evosynth.register.cgps.dialect import CONSTANTS, MAX_LENGTH, MAX_REGISTERS, MAX_SUBFUNCTIONS, Op
from evosynth.register.cgps.linked import call_linked
from evosynth.register.layout import Record

# The values are the constants, a zero, and then each function's registers and inputs.
ZERO = CONSTANTS
RESULT = ZERO + 1
_BANK = MAX_REGISTERS + MOST_INPUTS
VALUES = RESULT + (1 + MAX_SUBFUNCTIONS) * _BANK

_RETURN, _FINISH = len(Op), len(Op) + 1
_FIELDS = 4
_FUNCTION = (MAX_LENGTH + 1) * _FIELDS
STEP_WORDS = (1 + MAX_SUBFUNCTIONS) * _FUNCTION


@inner
def unpack(layout: Record, genome: Pointer, steps: Pointer) -> None:
    """Turn each slot into its operation and the places of its three values, once for all cases."""
    constant = layout.registers + layout.inputs
    for function in range(layout.functions):
        body, bank = advance(genome, function * layout.share), RESULT + function * _BANK
        step = advance(steps, function * _FUNCTION)
        for index in range(length_of(layout, body)):
            place, target, register, operand = fields_of(layout, pointer_at(address(body), np.int32)[index])
            step[0], step[1], step[2] = layout.operations[place], bank + target, bank + register
            step[3] = bank + operand if operand < constant else operand - constant
            callee = function + 1 + step[0] - Op.CALL_NEXT.value
            if Op.CALL_NEXT <= step[0] <= Op.CALL_SECOND and callee >= layout.functions:
                step[0], step[3] = Op.COPY.value, step[2]
            step = advance(step, _FIELDS)
        step[0], step[1], step[2], step[3] = _RETURN if function else _FINISH, bank, bank, bank


@inlined
def interpret(layout: Record, steps: Pointer, values: Pointer, case: Pointer) -> None:
    """Leaves the output in `values[RESULT]`. Storing a value wraps or rounds it to the type of `values`."""
    for position in range(layout.inputs):
        values[RESULT + layout.registers + position] = case[position]
    for register in range(layout.registers):
        values[RESULT + register] = (
            case[register] if register < layout.inputs else values[RESULT + register - layout.inputs]
        )
    callers, depth, at = local(MAX_SUBFUNCTIONS, np.int64), 0, 0
    while True:
        operation, target, a, b = steps[at], steps[at + 1], values[steps[at + 2]], values[steps[at + 3]]
        at += _FIELDS
        if operation == Op.ADD:
            values[target] = a + b
        elif operation == Op.SUBTRACT:
            values[target] = a - b
        elif operation == Op.MULTIPLY:
            values[target] = a * b
        elif operation == Op.SHIFT_LEFT:
            values[target] = int(a) << (int(b) & 31)
        elif operation == Op.SHIFT_RIGHT:
            values[target] = (int(a) & 0xFFFFFFFF) >> (int(b) & 31)
        elif operation == Op.XOR:
            values[target] = int(a) ^ int(b)
        elif operation == Op.AND:
            values[target] = int(a) & int(b)
        elif operation == Op.OR:
            values[target] = int(a) | int(b)
        elif operation == Op.DIVIDE:
            values[target] = a / b + a / b * values[ZERO]
        elif operation == Op.SQUARE_ROOT:
            values[target] = math.sqrt(b)
        elif operation == Op.COPY:
            values[target] = b
        elif operation == _FINISH:
            return
        elif operation == _RETURN:
            depth -= 1
            at = callers[depth]
            values[steps[at - _FIELDS + 1]] = a
        elif operation >= Op.LINKED_1:
            values[target] = call_linked(layout.linked[operation - Op.LINKED_1.value], int(a), int(b))
        else:
            callee = at // _FUNCTION + 1 + operation - Op.CALL_NEXT.value
            bank = advance(values, RESULT + callee * _BANK)
            for register in range(layout.registers):
                bank[register] = b if register & 1 else a
            for position in range(layout.inputs):
                bank[layout.registers + position] = b if position & 1 else a
            callers[depth], depth, at = at, depth + 1, callee * _FUNCTION
