"""Each processor's tables against Capstone, and its code, in an emulator, against the interpreter."""

import os
import random
import re

import pytest
import unicorn
from emulator import CODE, Comparison, Emulator
from random_programs import featured_population, random_population, variant_programs
from unicorn import arm64_const as arm

from evosynth.export.disassembly import disassemble
from evosynth.register import native
from evosynth.register.layout import BELOW_FRAME, SLOTS
from evosynth.register.templates import HOST, PROCESSORS, assemble, sources

PROGRAMS = int(os.environ.get("EVOSYNTH_EMULATED_PROGRAMS", 300))
BATCH = 100
FOREIGN = [name for name, processor in PROCESSORS.items() if processor is not HOST]
NUMBER = re.compile(r"(?<![\w.])-?(0x[0-9a-f]+|\d+)")


def used_lines(processor):
    pieces = [*sources(processor).values(), processor.FAULT_EXIT, processor.SYNCHRONISE]
    lines = {line.strip() for piece in pieces for line in piece.split(";")}
    return {line for line in lines if line and not line.endswith(":")}


def disassembled(processor, code):
    return [line.text for line in disassemble(processor, code)]


def plain(line):
    return NUMBER.sub(lambda found: str(int(found[0], 0) % 2**64), line.replace("qword ptr ", ""))


@pytest.mark.parametrize("name", PROCESSORS)
def test_each_encoding_is_the_instruction_it_names(name):
    processor = PROCESSORS[name]
    lines = {re.sub(r"<\w+>", "<>", line): line for line in used_lines(processor)}
    assert lines.keys() == processor.ENCODINGS.keys()
    for pattern, line in lines.items():
        holes = dict.fromkeys(re.findall(r"<(\w+)>", line), 0x1230_4560_0780 if "<address>" in line else 0x780)
        (given,) = disassembled(processor, assemble(processor, line, **holes))
        assert re.fullmatch(re.escape(plain(pattern)).replace("<>", r"[1-9]\d*"), plain(given)), (line, given)


@pytest.mark.parametrize("name", PROCESSORS)
def test_fields_reach_the_whole_frame_and_all_code(name):
    slot, jump = PROCESSORS[name].FIELDS["slot"], PROCESSORS[name].FIELDS["jump"]
    assert slot.appended or 0 <= slot.bias - 8 * BELOW_FRAME < slot.bias + 8 * SLOTS <= 2 ** (slot.bits + slot.dropped)
    assert 2 ** (jump.bits + jump.dropped - 1) >= native.CODE_BYTES


@pytest.mark.parametrize("name", FOREIGN)
def test_each_variant(name):
    for program, _, interpreter in variant_programs(random.Random(name), lambda variant: case_count(name, variant)):
        Comparison(name, interpreter, interpreter.genome(program)).check()


def case_count(name, variant):
    """Inline code is the processor's own, so it gets most cases."""
    return 150 if variant.operation.name in PROCESSORS[name].INLINE and not variant.lifted else 4


@pytest.mark.parametrize("name", PROCESSORS)
@pytest.mark.parametrize("seed", range(PROGRAMS // BATCH))
def test_random_programs(name, seed):
    _, interpreter, _, genomes = random_population(seed, BATCH, cases=4)
    assert sum(Comparison(name, interpreter, genomes[[index]]).check() for index in range(BATCH)) > BATCH // 2


@pytest.mark.parametrize("name", FOREIGN)
def test_random_programs_with_every_feature(name):
    values = calls = 0
    for seed in range(2 * PROGRAMS // BATCH):
        _, interpreter, _, genomes = featured_population(seed, BATCH // 2, cases=3)
        for index in range(len(genomes)):
            comparison = Comparison(name, interpreter, genomes[[index]])
            values += comparison.check()
            calls += comparison.calls
    assert values > PROGRAMS and calls > PROGRAMS // 10


@pytest.mark.parametrize(("data_line", "code_line"), [(64, 64), (16, 128), (256, 32)])
@pytest.mark.parametrize(("start", "stop"), [(192, 256), (200, 1028), (4092, 4100)])
def test_aarch64_cleans_then_invalidates_every_line(data_line, code_line, start, stop):
    """An emulator has no caches, so this checks the order and reach of what the architecture demands."""
    emulator, events = Emulator("aarch64"), []

    def watch(cpu, address, *_):
        (line,) = disassembled(emulator.processor, bytes(cpu.mem_read(address, 4)))
        if found := re.fullmatch(r"mrs (x\d+), ctr_el0", line):
            sizes = (data_line.bit_length() - 3) << 16 | (code_line.bit_length() - 3)
            cpu.reg_write(getattr(arm, f"UC_ARM64_REG_{found[1].upper()}"), 0x8440_C000 | sizes)
            cpu.reg_write(arm.UC_ARM64_REG_PC, address + 4)
        elif found := re.fullmatch(r"(dc cvau|ic ivau), (x\d+)", line):
            events.append((found[1], cpu.reg_read(getattr(arm, f"UC_ARM64_REG_{found[2].upper()}")) - CODE))
        elif line in ("dsb ish", "isb"):
            events.append(line)

    emulator.cpu.hook_add(unicorn.UC_HOOK_CODE, watch)
    emulator.load(native.prelude(emulator.processor))
    emulator.call(native.SYNCHRONISE_AT, CODE + start, CODE + stop)
    cleaned = [("dc cvau", line) for line in range(start & -data_line, stop, data_line)]
    invalidated = [("ic ivau", line) for line in range(start & -code_line, stop, code_line)]
    assert events == [*cleaned, "dsb ish", *invalidated, "dsb ish", "isb"]


def test_native_code_is_the_default_only_where_it_was_tested(monkeypatch):
    examples, interpreter, _, _ = random_population(0, 1)
    if obstacle := native.why_unavailable():
        pytest.skip(obstacle)
    monkeypatch.setattr(native, "TESTED", False)
    arguments = interpreter.language, examples, []
    assert not type(interpreter)(*arguments, "auto").native
    assert type(interpreter)(*arguments, "native").native
