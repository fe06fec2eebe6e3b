"""The assembly listing shows the bytes that run."""

import ctypes
import re
from dataclasses import replace

import pytest
from random_programs import featured_population, machines, random_population

from evosynth.api.program import Program
from evosynth.api.register_engine import RegisterCode
from evosynth.core.types import Column
from evosynth.export.register_listing import write_listing
from evosynth.register import native
from evosynth.register.language import Language
from evosynth.register.program import flattened
from evosynth.register.templates import PROCESSORS

LINE = re.compile(r"^ *([0-9a-f]+)  ((?:[0-9a-f]{2} )+) ", re.MULTILINE)


def programs(seed):
    examples, machine, _, genomes = (featured_population if seed % 2 else random_population)(seed, 8)
    return [(machine.program(genomes[[index]]), examples) for index in range(len(genomes))]


@pytest.mark.skipif(bool(native.why_unavailable()), reason="there is no native code on this system")
@pytest.mark.parametrize("seed", range(4))
def test_the_bytes_are_those_in_executable_memory(seed):
    for program, examples in programs(seed):
        machine = machines(Language(program), examples)[1]
        machine.outputs(machine.genome(program), 0)
        text = Program("register", examples.signature, RegisterCode(program)).export("asm")
        lines = LINE.findall(text.partition("header of helper_1")[0])
        assert len(lines) > 10
        for offset, shown in lines:
            code = bytes.fromhex(shown)
            assert ctypes.string_at(machine._workspace().code.executable + int(offset, 16), len(code)) == code


@pytest.mark.parametrize("name", PROCESSORS)
def test_instructions_and_called_operations_are_named(name):
    processor = PROCESSORS[name]
    for program, _ in programs(5) + programs(6):
        inputs = tuple(Column("a\nret", column.type) for column in program.signature.inputs)
        program = replace(program, signature=replace(program.signature, inputs=inputs))
        text = write_listing(program, "solution", processor)
        assert all(not line or line.startswith(";") or LINE.match(line) for line in text.splitlines())
        assert ".byte" not in text
        assert text.count("; header of ") == len(program.functions)
        for operation in (
            step.variant.operation for part in program.functions for step in flattened(part.instructions)
        ):
            if operation.callee is None:
                assert f" {operation.name}(" in text
                assert (f"; the operation {operation.name}\n" in text) == (operation.name not in processor.INLINE)
            else:
                assert f" helper_{operation.callee}(".replace("helper_0", "main") in text
