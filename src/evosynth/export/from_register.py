"""A register program in the structured form, one statement for each instruction."""

import itertools
from collections.abc import Sequence

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.register.program import Constant, Input, Instruction, Operand, Program, Register, footer
from evosynth.register.variants import Form, Jump


def lower(program: Program) -> ir.Function:
    lowering = _Lowering(program)
    header = (ir.Assign(lowering.variable(key), lowering.operand(value)) for key, value in program.initial.items())
    body = (*header, *lowering.block(program.instructions), *lowering.footer(), ir.Return(lowering.results()))
    parameters = {lowering.variables[Input(i)]: column.name for i, column in enumerate(program.signature.inputs)}
    return ir.Function(parameters, body, tuple(map(lower, program.subfunctions)))


class _Lowering:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._numbers = itertools.count()
        self.variables: dict[Input | Register, ir.Variable] = {
            Input(position): self._fresh(column.type) for position, column in enumerate(program.signature.inputs)
        }

    def block(self, instructions: Sequence[Instruction], loop: Instruction | None = None) -> ir.Block:
        return tuple(self._statement(instruction, loop) for instruction in instructions)

    def footer(self) -> ir.Block:
        return self.block(tuple(footer(self._program)))

    def results(self) -> tuple[ir.Expression, ...]:
        return tuple(map(self.operand, self._program.results))

    def operand(self, operand: Operand) -> ir.Expression:
        return ir.literal(operand.value, operand.type) if isinstance(operand, Constant) else self.variable(operand)

    def variable(self, operand: Input | Register) -> ir.Variable:
        if isinstance(operand, Register) and operand not in self.variables:
            self.variables[operand] = self._fresh(operand.type)
        return self.variables[operand]

    def _fresh(self, kind: Type) -> ir.Variable:
        return ir.Variable(next(self._numbers), kind)

    def _statement(self, instruction: Instruction, loop: Instruction | None) -> ir.Statement:
        form = instruction.variant.form
        value, body = self._value(instruction), self.block(instruction.body, instruction if form > Form.IF else loop)
        if form is Form.IF:
            return ir.If(value, (*body, *self._jump(instruction.jump, loop)), self.block(instruction.otherwise, loop))
        if instruction.jump is Jump.REPEAT:
            return ir.While(ir.Literal(True, Type.BOOL), (*body, *self._late_test(instruction)))
        if instruction.target is None:
            return ir.While(value, body)
        target = self.variable(instruction.target)
        return ir.For(target, value, body) if form is Form.FOR else ir.Assign(target, value)

    def _jump(self, jump: Jump, loop: Instruction | None) -> ir.Block:
        if jump is Jump.RETURN:
            return (*self.footer(), ir.Jump("return", self.results()))
        if jump is Jump.CONTINUE:
            return (*self._late_test(loop), ir.Jump("continue"))
        return (ir.Jump("break"),) if jump is Jump.BREAK else ()

    def _late_test(self, loop: Instruction | None) -> ir.Block:
        """What ends each pass of a repeat loop."""
        if loop is None or loop.jump is not Jump.REPEAT:
            return ()
        return (ir.If(ir.apply("negation", self._value(loop)), (ir.Jump("break"),)),)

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
