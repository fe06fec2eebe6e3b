"""All the instructions, and their opcodes."""

from collections.abc import Iterator

from evosynth.push.instructions.control import control, iteration
from evosynth.push.instructions.definition import VECTOR_ELEMENTS, Instruction
from evosynth.push.instructions.scalars import booleans, chars, floats, integers
from evosynth.push.instructions.sequences import sequence_family, strings
from evosynth.push.instructions.stacks import inputs_and_outputs, stack_family
from evosynth.push.native.memory import FIRST_INSTRUCTION, STACKS


def _everything() -> Iterator[Instruction]:
    for group in (control, integers, floats, booleans, chars, strings, inputs_and_outputs):
        yield from group()
    yield iteration("exec_string_iterate", "string", "char")
    for stack, element in VECTOR_ELEMENTS.items():
        yield from sequence_family(stack, element)
        yield iteration(f"exec_do*{stack}", stack, element)
    for stack in STACKS:
        yield from stack_family(stack)


INSTRUCTIONS = {instruction.name: instruction for instruction in _everything()}
OPCODES = {name: opcode for opcode, name in enumerate(INSTRUCTIONS, FIRST_INSTRUCTION)}
NAMES = {opcode: name for name, opcode in OPCODES.items()}

BUILT_IN = tuple(INSTRUCTIONS.values())
"""`push.define` adds to the tables above, with the opcodes that follow these."""
FIRST_OWN, MOST_OWN = FIRST_INSTRUCTION + len(BUILT_IN), 64
OWN_SOURCES: dict[str, str] = {}
"""The definitions, by name, that the Python spellings of those instructions need."""
