"""The compiled machine against the Python spellings of its instructions, on values at the edges."""

import random
import struct

import pytest
from push.plain_machine import random_block, random_call, random_literal, run_plainly

from evosynth import push
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.plain import rounded
from evosynth.push.tree import float_text


def check(item, inputs, step_limit=150, max_points=60):
    compiled = push.run(push.Program(item), inputs, step_limit=step_limit, max_points=max_points)
    assert repr(compiled) == repr(run_plainly(item, inputs, step_limit, max_points)), push.tree.item_text(item)


@pytest.mark.parametrize("seed", range(3))
def test_each_instruction_with_its_arguments(seed):
    source = random.Random(seed)
    for name, instruction in INSTRUCTIONS.items():
        stacks = sorted(instruction.stacks - {"exec", "output"})
        for _ in range(6):
            arguments = [random_literal(source, stack) for stack in stacks for _ in range(3)]
            check((*arguments, random_call(source, name), *random_block(source, 3)), ["one\ntwo", []], 30)


@pytest.mark.parametrize("seed", range(3))
def test_random_programs(seed):
    source = random.Random(seed)
    for _ in range(150):
        check(random_block(source, 60), [random_literal(source, "string").value, 3, [1.5]])


def test_floats_are_written_and_read_exactly():
    source = random.Random(1)
    numbers = [struct.unpack("d", struct.pack("Q", source.randrange(0x7FF << 52)))[0] for _ in range(2000)]
    numbers += [source.uniform(-1, 1) * 10 ** source.randint(-12, 13) for _ in range(2000)]
    numbers += [2.0**power for power in range(-1074, 1024)] + [float(f"1e{power}") for power in range(-323, 309)]
    texts = push.run(f"({'string_fromfloat ' * len(numbers)})", stacks={"float": numbers}, step_limit=10**5)
    assert texts.stacks["string"][::-1] == [float_text(number) for number in numbers]
    assert [float(text) for text in texts.stacks["string"][::-1]] == numbers
    usual = [number for number in numbers if 1e-10 <= abs(number) <= 1e12]
    again = push.run(
        f"({'string_fromfloat float_fromstring print_float print_newline ' * 200})", stacks={"float": usual}
    )
    assert again.output.split() == [float_text(rounded(number)) for number in usual[:200]]
