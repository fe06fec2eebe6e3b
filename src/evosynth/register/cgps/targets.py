"""The kinds of code that a population can be, and which of them this processor runs."""

import functools
import platform
from types import ModuleType
from typing import NamedTuple

from llvmlite import binding

from evosynth.core.errors import InputError
from evosynth.register import native
from evosynth.register.cgps import aarch64, x86_64
from evosynth.register.cgps.assembler import Assembler
from evosynth.register.cgps.dialect import Dialect

INTERPRETER = "interpreter"
_X86_64_V3 = ("avx2", "bmi2", "fma")


class Target(NamedTuple):
    processor: str
    module: ModuleType
    vector_bytes: int
    features: tuple[str, ...]

    def assembler(self, dialect: Dialect) -> Assembler:
        kind = self.module.Vectors if self.vector_bytes or dialect.is_float else self.module.Words
        return kind(dialect, self.vector_bytes)


TARGETS = {
    "avx512": Target("x86_64", x86_64, 64, (*_X86_64_V3, "avx512f")),
    "avx2": Target("x86_64", x86_64, 32, _X86_64_V3),
    "x86_64": Target("x86_64", x86_64, 0, _X86_64_V3),
    "neon": Target("aarch64", aarch64, 16, ()),
    "aarch64": Target("aarch64", aarch64, 0, ()),
}
"""Each processor's widest first, and its scalar code last."""


@functools.cache
def runnable() -> tuple[str, ...]:
    if native.why_unavailable():
        return ()
    own = {name: target.features for name, target in TARGETS.items() if target.processor == platform.machine()}
    present = binding.get_host_cpu_features() if any(own.values()) else {}
    return tuple(name for name, features in own.items() if all(map(present.get, features)))


def host_target() -> str:
    """The widest code that this processor runs, or else the plainest that any does."""
    return (*runnable(), "x86_64")[0]


def choose_target(backend: str, vector: str, prefer_short: bool) -> str:
    """`vector` is "auto", "off" or the name of a target. Scalar slots are the shortest."""
    names, is_named = runnable(), vector in TARGETS
    if is_named and backend == INTERPRETER:
        raise InputError(f"vector {vector!r} needs native code, but the backend is the interpreter")
    if not is_named and (backend == INTERPRETER or (backend == "auto" and not (names and native.TESTED))):
        return INTERPRETER
    if not names:
        raise InputError(f"native code cannot be used: {native.why_unavailable() or 'it needs AVX2, BMI2 and FMA'}")
    if is_named and vector not in names:
        raise InputError(f"this processor has no {vector}; the choices are auto, off, {', '.join(names[:-1])}")
    return vector if is_named else names[-1 if vector == "off" or prefer_short else 0]
