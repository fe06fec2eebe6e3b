"""Runs a processor's machine code in Unicorn, on this process's memory and with this process's compiled operations."""

import ctypes
import functools
from dataclasses import dataclass

import numpy as np
import unicorn
from unicorn import arm64_const as arm
from unicorn import x86_const as x86

from evosynth.core.words import decode
from evosynth.primitives.catalogue import addresses
from evosynth.primitives.heap import FUEL, TOP
from evosynth.register.assembly import machine_code
from evosynth.register.layout import BELOW_FRAME, REGISTERS, SLOTS
from evosynth.register.native import CODE_BYTES, PRELUDE_BYTES
from evosynth.register.templates import PROCESSORS, assemble, table_for

# Far from any address of this process, and with bits set in each part that an instruction holds separately.
STUBS = 0x1234_8765_9000
CODE, STACK_TOP, END = STUBS + 0x10_0000, STUBS + 0x10_0000, STUBS + 0x8000
CHUNK = 1 << 24
MAX_INSTRUCTIONS = 10**8
RUBBISH = 0x5A5A_5A5A_5A5A_5A5A


@dataclass
class Convention:
    architecture: tuple
    arguments: list
    results: list
    preserved: list
    clobbered: list
    stack: int
    link: int | None
    """The register for the return address, unless that is pushed."""


def registers(constants, prefix, names):
    return [getattr(constants, f"{prefix}{name}") for name in names]


CONVENTIONS = {
    "x86_64": Convention(
        (unicorn.UC_ARCH_X86, unicorn.UC_MODE_64),
        registers(x86, "UC_X86_REG_", ["RDI", "RSI", "RDX", "RCX", "R8"]),
        registers(x86, "UC_X86_REG_", ["RAX", "RDX"]),
        registers(x86, "UC_X86_REG_", ["RBX", "RBP", "R12", "R13", "R14", "R15"]),
        registers(x86, "UC_X86_REG_", ["RDI", "RSI", "RCX", "R8", "R9", "R10", "R11"]),
        x86.UC_X86_REG_RSP,
        None,
    ),
    "aarch64": Convention(
        (unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM),
        registers(arm, "UC_ARM64_REG_X", range(5)),
        registers(arm, "UC_ARM64_REG_X", range(2)),
        registers(arm, "UC_ARM64_REG_X", range(18, 30)),
        registers(arm, "UC_ARM64_REG_X", [2, 3, 4, 9, 10, 16]),
        arm.UC_ARM64_REG_SP,
        arm.UC_ARM64_REG_X30,
    ),
}


class Pair(ctypes.Structure):
    _fields_ = (("value", ctypes.c_uint64), ("fault", ctypes.c_uint64))


ENTRY = ctypes.CFUNCTYPE(Pair, *[ctypes.c_uint64] * 5)


@functools.cache
def stubbed_table(name):
    return table_for(PROCESSORS[name], {operation: STUBS + 4 * index for index, operation in enumerate(addresses())})


class Emulator:
    def __init__(self, name):
        self.name, self.processor, self.convention = name, PROCESSORS[name], CONVENTIONS[name]
        self.cpu = unicorn.Uc(*self.convention.architecture)
        self.cpu.mem_map(STUBS, CODE + CODE_BYTES - STUBS)
        self.operations = [ENTRY(address) for address in addresses().values()]
        self.cpu.mem_write(STUBS, assemble(self.processor, "ret").ljust(4, b"\0") * len(self.operations))
        self.cpu.hook_add(unicorn.UC_HOOK_CODE, self._serve, begin=STUBS, end=END - 1)
        self.cpu.hook_add(unicorn.UC_HOOK_MEM_READ_UNMAPPED | unicorn.UC_HOOK_MEM_WRITE_UNMAPPED, self._share)

    def load(self, code):
        self.cpu.mem_write(CODE, code)
        self.cpu.ctl_remove_cache(CODE, CODE + len(code))

    def call(self, offset, *arguments):
        """Call loaded code, and check that it keeps the calling convention."""
        cpu, convention = self.cpu, self.convention
        kept = [(register, RUBBISH + register) for register in convention.preserved]
        cpu.reg_write_batch([*kept, *zip(convention.arguments, arguments, strict=False)])
        if convention.link:
            cpu.reg_write_batch([(convention.link, END), (convention.stack, STACK_TOP)])
        else:
            cpu.mem_write(STACK_TOP - 8, END.to_bytes(8, "little"))
            cpu.reg_write(convention.stack, STACK_TOP - 8)
        cpu.emu_start(CODE + offset, END, count=MAX_INSTRUCTIONS)
        result, *after = cpu.reg_read_batch([convention.results[0], convention.stack, *convention.preserved])
        assert after == [STACK_TOP, *(value for _, value in kept)]
        return result

    def compare(self, interpreter, genome):
        """Assert that the outputs, faults and fuel are the interpreter's. Gives the number of cases with a value."""
        language, values = interpreter.language, 0
        genes = genome.genes[0, : genome.lengths[0]]
        self.load(machine_code(language, genes, self.processor, stubbed_table(self.name)).code)
        for case in range(interpreter.case_count):
            expected = interpreter.outputs(genome, case)
            memory = interpreter._workspace().memory  # which now holds this case's inputs
            frame, fuel_left = memory[BELOW_FRAME:], memory[BELOW_FRAME + FUEL]
            frame[:REGISTERS] = frame[SLOTS:] = RUBBISH
            memory[BELOW_FRAME + np.array([TOP, FUEL])] = frame[SLOTS:].ctypes.data, interpreter._fuel[case]
            fault = self.call(PRELUDE_BYTES, frame.ctypes.data)
            where = f"{interpreter.program(genome)} on case {case}" if fault != isinstance(expected, int) else ""
            assert fault == isinstance(expected, int), where
            if not fault:
                words = frame[language.tables[0]["results"]].tolist()
                given = tuple(decode(word, c.type) for word, c in zip(words, language.signature.outputs, strict=False))
                assert (repr(given), memory[BELOW_FRAME + FUEL]) == (repr(expected), fuel_left)
                values += 1
        return values

    def _serve(self, cpu, address, *_):
        convention = self.convention
        stack, *arguments = cpu.reg_read_batch([convention.stack, *convention.arguments])
        assert stack % 16 == (0 if convention.link else 8)
        pair = self.operations[(address - STUBS) // 4](*arguments)
        results = zip(convention.results, (pair.value, pair.fault), strict=True)
        cpu.reg_write_batch([*results, *((register, RUBBISH) for register in convention.clobbered)])

    def _share(self, cpu, _, address, *__):
        start = address & -CHUNK
        if start:  # else it is a null pointer
            cpu.mem_map_ptr(start, CHUNK, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE, start)
        return bool(start)
