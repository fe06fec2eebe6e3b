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
from evosynth.register.native import CODE_BYTES
from evosynth.register.segments import segment
from evosynth.register.templates import PROCESSORS, assemble, table_for
from evosynth.register.variants import variants_with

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
FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
SERVED = []


@functools.cache
def stub_for(address):
    """Where emulated code calls instead."""
    SERVED.append(ENTRY(address))
    return STUBS + 4 * (len(SERVED) - 1)


@functools.lru_cache(8)
def stubbed_table(name, added):
    stubs = {operation: stub_for(address) for operation, address in (addresses() | dict(added)).items()}
    return table_for(PROCESSORS[name], stubs, variants_with(tuple(dict(added))))


@functools.cache
def emulator_at(name, depth):
    """A call of a subfunction goes through the host's routine, and from there into the emulator of the next depth."""
    return Emulator(name)


class Comparison:
    """Of one program in the emulator, subfunctions included, with the interpreter."""

    def __init__(self, name, interpreter, genome):
        self.name, self.interpreter, self.genome = name, interpreter, genome
        parts = [segment(genome, place) for place in range(len(interpreter.language.functions))]
        genes, table = [part.genes[0, : part.lengths[0]] for part in parts], stubbed_table(name, interpreter.added)
        self.code, self.functions = machine_code(interpreter.language, genes, PROCESSORS[name], table)
        self.depth, self.calls, self.errors = 0, 0, []

    def check(self):
        """Assert that the outputs, faults and fuel are the same. Gives the number of cases with a value."""
        return sum(map(self._check, range(self.interpreter.case_count)))

    def _check(self, case):
        interpreter, language = self.interpreter, self.interpreter.language
        expected = interpreter.outputs(self.genome, case)
        space = interpreter._workspace()  # which now holds this case's inputs
        frame, fuel_left = space.memory[BELOW_FRAME:], space.memory[BELOW_FRAME + FUEL]
        frame[:REGISTERS] = frame[SLOTS:] = RUBBISH
        space.memory[BELOW_FRAME + np.array([TOP, FUEL])] = frame[SLOTS:].ctypes.data, interpreter._fuel[case]
        callbacks = [FUNCTION(functools.partial(self._run, function.start)) for function in self.functions]
        entries = space.calls._records["entry"] if space.calls else np.zeros(len(callbacks))
        entries[:] = [ctypes.cast(callback, ctypes.c_void_p).value for callback in callbacks]
        fault = self._run(self.functions[0].start, frame.ctypes.data)
        entries[:] = 0
        if self.errors:
            raise self.errors[0]
        assert fault == isinstance(expected, int), (interpreter.program(self.genome), case)
        if not fault:
            words = frame[language.tables[0]["results"]].tolist()
            given = tuple(decode(word, c.type) for word, c in zip(words, language.signature.outputs, strict=False))
            assert (repr(given), space.memory[BELOW_FRAME + FUEL]) == (repr(expected), fuel_left)
        return not fault

    def _run(self, offset, frame):
        emulator = emulator_at(self.name, self.depth)
        self.calls += self.depth > 0
        self.depth += 1
        try:
            emulator.load(self.code)
            return emulator.call(offset, frame)
        except Exception as error:  # it cannot pass through compiled code
            self.errors.append(error)
            return 1
        finally:
            self.depth -= 1


class Emulator:
    def __init__(self, name):
        self.processor, self.convention, self.loaded = PROCESSORS[name], CONVENTIONS[name], None
        self.cpu = unicorn.Uc(*self.convention.architecture)
        self.cpu.ctl_set_tcg_buffer_size(CHUNK)
        self.cpu.mem_map(STUBS, CODE + CODE_BYTES - STUBS)
        self.cpu.mem_write(STUBS, assemble(self.processor, "ret").ljust(4, b"\0") * ((END - STUBS) // 4))
        self.cpu.hook_add(unicorn.UC_HOOK_CODE, self._serve, begin=STUBS, end=END - 1)
        self.cpu.hook_add(unicorn.UC_HOOK_MEM_READ_UNMAPPED | unicorn.UC_HOOK_MEM_WRITE_UNMAPPED, self._share)

    def load(self, code):
        if code is not self.loaded:
            self.cpu.mem_write(CODE, code)
            self.cpu.ctl_remove_cache(CODE, CODE + len(code))
            self.loaded = code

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

    def _serve(self, cpu, address, *_):
        convention = self.convention
        stack, *arguments = cpu.reg_read_batch([convention.stack, *convention.arguments])
        assert stack % 16 == (0 if convention.link else 8)
        pair = SERVED[(address - STUBS) // 4](*arguments)
        results = zip(convention.results, (pair.value, pair.fault), strict=True)
        cpu.reg_write_batch([*results, *((register, RUBBISH) for register in convention.clobbered)])

    def _share(self, cpu, _, address, *__):
        start = address & -CHUNK
        if start:  # else it is a null pointer
            cpu.mem_map_ptr(start, CHUNK, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE, start)
        return bool(start)
