"""A register program in the structured form, one statement for each instruction."""

import itertools
from collections.abc import Sequence

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.register.program import Constant, Input, Instruction, Operand, Program, Register, footer
from evosynth.register.variants import Form


def lower(program: Program) -> ir.Function:
    lowering = _Lowering(program)
    header = (ir.Assign(lowering.variable(key), lowering.operand(value)) for key, value in program.initial.items())
    results = ir.Return(tuple(map(lowering.operand, program.results)))
    body = (*header, *lowering.block((*program.instructions, *footer(program))), results)
    return ir.Function({lowering.variables[Input(i)]: c.name for i, c in enumerate(program.signature.inputs)}, body)


class _Lowering:
    def __init__(self, program: Program) -> None:
        self._numbers = itertools.count()
        self.variables: dict[Input | Register, ir.Variable] = {
            Input(position): self._fresh(column.type) for position, column in enumerate(program.signature.inputs)
        }

    def block(self, instructions: Sequence[Instruction]) -> ir.Block:
        return tuple(map(self._statement, instructions))

    def operand(self, operand: Operand) -> ir.Expression:
        return ir.literal(operand.value, operand.type) if isinstance(operand, Constant) else self.variable(operand)

    def variable(self, operand: Input | Register) -> ir.Variable:
        if isinstance(operand, Register) and operand not in self.variables:
            self.variables[operand] = self._fresh(operand.type)
        return self.variables[operand]

    def _fresh(self, kind: Type) -> ir.Variable:
        return ir.Variable(next(self._numbers), kind)

    def _statement(self, instruction: Instruction) -> ir.Statement:
        value, body = self._value(instruction), self.block(instruction.body)
        if instruction.target is None:
            is_loop = instruction.variant.form is Form.WHILE
            return ir.While(value, body) if is_loop else ir.If(value, body, self.block(instruction.otherwise))
        target = self.variable(instruction.target)
        return ir.For(target, value, body) if instruction.variant.form is Form.FOR else ir.Assign(target, value)

    def _value(self, instruction: Instruction) -> ir.Expression:
        variant, operands = instruction.variant, list(map(self.operand, instruction.operands))
        taken = variant.operation.operand_types(variant.item)
        each = {index: self._fresh(taken[index]) for index in variant.lifted}
        call = ir.Apply(variant.operation, variant.item, tuple(each.get(i, whole) for i, whole in enumerate(operands)))
        if not each:
            return call
        variables, sources = tuple(each.values()), tuple(operands[index] for index in each)
        if variant.form is Form.LIFT:
            return ir.Comprehension(call, variables, sources)
        condition = call if variant.form is Form.KEEP else ir.apply("negation", call)
        return ir.Comprehension(variables[0], variables, sources, condition)
