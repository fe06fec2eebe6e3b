"""Every kind of machine code, the interpreter and the exported Python answer to a plain reading of the steps."""

import functools
import math
import random
from pathlib import Path

import numpy as np
import pytest
import unicorn
from emulator import CODE, RUBBISH, Emulator, arm, registers

from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.population import Genomes
from evosynth.core.types import Column, Signature, Type
from evosynth.core.workers import Workers
from evosynth.export.disassembly import disassemble
from evosynth.export.from_register import lower
from evosynth.export.python import write_python
from evosynth.export.tidy import tidy
from evosynth.primitives.linked.links import link_all
from evosynth.problem.examples import Example, Examples
from evosynth.register.cgps.assembler import BODY, LANE_CALLER, Base
from evosynth.register.cgps.breeding import Breeding
from evosynth.register.cgps.codec import codec_for
from evosynth.register.cgps.conversion import program_of
from evosynth.register.cgps.dialect import CALLS, Dialect, Op, arithmetic_named
from evosynth.register.cgps.formula import formula_of
from evosynth.register.cgps.linked import call_on_lanes
from evosynth.register.cgps.machine import CgpsMachine
from evosynth.register.cgps.scoring import WORST_SQUARE, call_records, in_order
from evosynth.register.cgps.targets import INTERPRETER, TARGETS, runnable
from evosynth.register.templates import PROCESSORS

WORKERS = Workers()
CLOBBERED = registers(arm, "UC_ARM64_REG_X", range(18)) + registers(arm, "UC_ARM64_REG_Q", range(16, 32))


def mixed(a: int, b: int) -> int:
    return a * 70001 - b // 3


def halved(a: int) -> int:
    return a // 2


DIALECTS = [
    Dialect("int32", arithmetic_named(None, "int32"), inputs=2, registers=2, max_length=8, subfunctions=2),
    Dialect("int32", (Op.SUBTRACT, Op.SHIFT_RIGHT), inputs=35, registers=8, max_length=40),
    Dialect("float32", arithmetic_named(None, "float32"), inputs=1, registers=3, max_length=12),
    Dialect("float64", arithmetic_named(None, "float64"), inputs=3, registers=2, max_length=6, subfunctions=1),
    Dialect("int32", (Op.ADD, Op.SHIFT_LEFT), 4, 3, 6, subfunctions=1, linked=link_all([mixed, halved])),
]
each_dialect = pytest.mark.parametrize("dialect", DIALECTS, ids=lambda d: f"{d.numbers}-{d.inputs}")


def plain_run(functions, dialect, inputs, place=0):
    """On arrays of the dialect's type, a column for each input."""
    values = [inputs[n % len(inputs)] for count in (dialect.registers, dialect.inputs) for n in range(count)]
    for op, target, register, operand in functions[place]:
        a = values[register]
        b = values[operand] if operand < len(values) else np.full_like(a, dialect.constants[operand - len(values)])
        if op in CALLS:
            callee = place + 1 + CALLS.index(op)
            values[target] = plain_run(functions, dialect, [a, b], callee) if callee < len(functions) else a
        else:
            values[target] = PLAIN[op](a, b)
    return values[0]


PLAIN = {
    Op.ADD: np.add,
    Op.SUBTRACT: np.subtract,
    Op.MULTIPLY: np.multiply,
    Op.SHIFT_LEFT: lambda a, b: a << (b & 31),
    Op.SHIFT_RIGHT: lambda a, b: (a.view(np.uint32) >> (b & 31).view(np.uint32)).view(np.int32),
    Op.XOR: np.bitwise_xor,
    Op.AND: np.bitwise_and,
    Op.OR: np.bitwise_or,
    Op.DIVIDE: lambda a, b: np.where(np.isinf(a / b), np.nan, a / b),
    Op.SQUARE_ROOT: lambda a, b: np.sqrt(b),
    Op.COPY: lambda a, b: b,
    Op.LINKED_1: lambda a, b: mixed(a, b),
    Op.LINKED_2: lambda a, b: halved(a),
}


def plain_squares(outputs, expected):
    difference = outputs - expected
    return np.square(difference.astype(np.float32) if difference.dtype == np.int32 else difference)


def plain_total(squares):
    """In the documented order."""
    whole, parts = len(squares) // 16 * 16, []
    for start in range(0, whole, 4096):
        parts += functools.reduce(np.add, squares[start : min(start + 4096, whole)].reshape(-1, 16)).tolist()
    total = functools.reduce(float.__add__, parts + squares[whole:].tolist())
    return total if total < WORST_SQUARE else WORST_SQUARE


def table_for(dialect, count):
    draw = random.Random(count)
    edges = [0.0, 1.0, -1.0, 1e-20, 1e15] if dialect.is_float else [0, 1, -1, 31, 32, 2**31 - 1, -(2**31)]

    def value():
        if draw.random() < 1 / count**0.5:
            return draw.choice(edges)
        return draw.uniform(-3, 9) if dialect.is_float else draw.randint(-99, 99)

    return np.array([[value() for _ in range(dialect.inputs + 1)] for _ in range(count)], dialect.numbers)


def machine_for(dialect, target, table):
    kind = Type.FLOAT if dialect.is_float else Type.INT
    signature = Signature(tuple(Column(f"x{n}", kind) for n in range(dialect.inputs)), (Column("y", kind),))
    examples = Examples(signature, [Example(tuple(row[:-1]), (row[-1],)) for row in table.tolist()])
    return CgpsMachine(codec_for(dialect, target), examples, 1e-6), signature


def bred(machine, count=60):
    genomes = machine.create(count, Key(1), WORKERS)
    for number in range(3):
        parents, children = Key(number).generator().integers(count, size=(count, 2)), genomes.blank(count)
        Breeding(machine.codec, 0.7, 0.7)(genomes, parents, children, Key(number), WORKERS)
        genomes = children
    return genomes


@functools.cache
def programs_of(dialect):
    machine, _ = machine_for(dialect, INTERPRETER, table_for(dialect, 1))
    genomes = bred(machine)
    return [machine.codec.decode(genomes, row) for row in range(len(genomes))]


@pytest.fixture(autouse=True)
def quiet_arithmetic():
    with np.errstate(all="ignore"):
        yield


@each_dialect
@pytest.mark.parametrize("target", [INTERPRETER, *runnable()])
@pytest.mark.parametrize("count", [10, 4096 + 37])
def test_each_target_breeds_the_same_programs_and_gives_the_plain_errors(dialect, target, count):
    table = table_for(dialect, count)
    machine, _ = machine_for(dialect, target, table)
    genomes, sample = bred(machine), np.arange(count)[::-3].copy()
    totals, errors = machine.total_errors(genomes, WORKERS), machine.errors(genomes, sample, Workers(2))
    for row, functions in enumerate(programs_of(dialect)):
        assert machine.codec.decode(genomes, row) == functions
        outputs = plain_run(functions, dialect, list(table.T.copy()[:-1]))
        assert totals[row, 0] == plain_total(plain_squares(outputs, table[:, -1]))
        squares = np.square((outputs - table[:, -1]).astype(float))[sample]
        assert np.array_equal(errors[row], np.where(squares < WORST_SQUARE, squares, WORST_SQUARE))


@each_dialect
@pytest.mark.parametrize("target", ["neon", "aarch64"])
def test_aarch64_code_in_an_emulator(dialect, target):
    codec, table, emulator = codec_for(dialect, target), table_for(dialect, 16), Emulator("aarch64")
    routines, lanes = codec.assembler.routines(), codec.assembler.lanes
    emulator.load(routines.code + codec.encode(programs_of(dialect)).genes.tobytes())
    (records, _constants), cases = call_records(codec.assembler, CODE), in_order(table, lanes)

    def serve(cpu, *_):
        """This machine's compiled code stands in for the emulated one's."""
        convention = emulator.convention
        assert cpu.reg_read(convention.stack) % 16 == 0
        call_on_lanes(*cpu.reg_read_batch(convention.arguments[2:4]))
        cpu.reg_write_batch([(register, RUBBISH) for register in CLOBBERED])

    records[:, LANE_CALLER] = served = CODE + routines.empty_body + 4
    emulator.cpu.mem_write(served, codec.footer)
    emulator.cpu.hook_add(unicorn.UC_HOOK_CODE, serve, begin=served, end=served)

    def call(routine, out):
        records[0, [Base.CASES, Base.END]] = cases.ctypes.data, cases.ctypes.data + cases.nbytes
        records[0, Base.OUT] = out.ctypes.data
        emulator.call(routine, records.ctypes.data)
        return out

    for row, functions in enumerate(programs_of(dialect)):
        first = CODE + len(routines.code) + row * codec.row
        records[: codec.functions, BODY] = first + codec.share * np.arange(codec.functions)
        outputs = plain_run(functions, dialect, list(table.T.copy()[:-1]))
        np.testing.assert_array_equal(call(routines.store_outputs, np.empty_like(outputs)), outputs)
        sums = functools.reduce(np.add, plain_squares(outputs, table[:, -1]).reshape(-1, lanes))
        np.testing.assert_array_equal(call(routines.sum_errors, np.empty_like(sums)), sums)


@each_dialect
def test_the_python_export_gives_the_plain_outputs(dialect):
    table, compared = table_for(dialect, 10), 0
    _, signature = machine_for(dialect, INTERPRETER, table)
    columns = list(table.T[:-1].astype(float if dialect.is_float else np.int32, order="C"))
    for functions in programs_of(dialect):
        program, module = program_of(formula_of(functions, dialect), signature, signature.outputs[0].type), {}
        exec(write_python(tidy(lower(program)), "solution"), module)
        for inputs, output in zip(table[:, :-1].tolist(), plain_run(functions, dialect, columns).tolist(), strict=True):
            if math.isfinite(output):
                assert module["solution"](*inputs) == pytest.approx(output, rel=1e-12 * dialect.is_float, abs=0)
                compared += 1
    assert compared > 300


@pytest.mark.parametrize("target", TARGETS)
def test_every_slot_is_distinct_and_is_whole_instructions(target):
    for dialect in (DIALECTS[0], DIALECTS[2]):
        codec = codec_for(dialect, target)
        assert len(np.unique(codec.slots, axis=0)) == len(set(dialect.steps))
        code = codec.slots[::7].tobytes()
        lines = list(disassemble(PROCESSORS[TARGETS[target].processor], code))
        assert not [line for line in lines if line.text.startswith(".byte")]
        assert set(range(0, len(code), codec.width)) <= {line.offset for line in lines}


@pytest.mark.skipif(not runnable(), reason="no native code here")
def test_genomes_are_called_where_they_lie_and_two_arenas_take_turns():
    machine, _ = machine_for(DIALECTS[0], runnable()[0], table_for(DIALECTS[0], 10))
    genomes, places = machine.create(50, Key(1), WORKERS), set()
    for _ in range(6):
        assert machine.pool.runnable(genomes) is genomes
        assert genomes.genes.ctypes.data == genomes.memory.writable + genomes.offset
        places.add(genomes.memory)
        genomes = genomes.blank(50)
    assert len(places) == 2
    rights = [line.split()[1] for line in Path("/proc/self/maps").read_text().splitlines() if "evosynth-code" in line]
    assert {right[:3] for right in rights} == {"rw-", "r-x"}


@pytest.mark.parametrize("target", [INTERPRETER, *runnable()[:1]])
def test_bytes_from_elsewhere_are_checked_before_they_run(target):
    machine, _ = machine_for(DIALECTS[2], target, table_for(DIALECTS[2], 10))
    genomes = machine.create(5, Key(1), WORKERS)
    copy = Genomes(genomes.genes.copy(), genomes.lengths.copy())
    assert np.array_equal(machine.total_errors(copy, WORKERS), machine.total_errors(genomes, WORKERS))
    copy.genes[3, :4] = 0xCC
    with pytest.raises(InputError, match="not made with the same settings"):
        machine.total_errors(copy, WORKERS)
