"""Straight-line numeric programs that are bred and run as machine code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evosynth.api.engine import Code
from evosynth.api.register_engine import RegisterCode
from evosynth.api.settings import Settings
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.links import Link
from evosynth.core.population import Genomes, Machine, Variation
from evosynth.core.types import Signature, Type
from evosynth.core.workers import StoppedError
from evosynth.primitives.linked.links import link_all
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Hints
from evosynth.register.cgps import saving
from evosynth.register.cgps.breeding import Breeding
from evosynth.register.cgps.codec import codec_for
from evosynth.register.cgps.columns import numbers_for
from evosynth.register.cgps.conversion import program_of
from evosynth.register.cgps.dialect import MAX_SUBFUNCTIONS, Dialect, arithmetic_named
from evosynth.register.cgps.linked import check_linked
from evosynth.register.cgps.machine import CgpsMachine
from evosynth.register.cgps.saving import Evolved
from evosynth.register.cgps.targets import choose_target
from evosynth.search.judge import Judge

_FEW_CASES, _MANY_SLOTS = 64, 2_000_000
"""With fewer cases and more slots than these, the short slots of scalar code are worth more than vectors."""


@dataclass(frozen=True, slots=True)
class CgpsCode:
    evolved: Evolved
    signature: Signature

    def to_json(self) -> Any:
        return saving.to_json(self.evolved)

    def export(self, language: str, name: str) -> str:
        if language == "asm":
            from evosynth.export.cgps_listing import write_listing

            return write_listing(self.evolved, name)
        kind = Type.FLOAT if self.evolved.dialect.is_float else Type.INT
        return RegisterCode(program_of(self.evolved.formula, self.signature, kind)).export(language, name)

    def halts(self, examples: Examples) -> Sequence[bool]:
        return [True] * len(examples)


class CgpsEngine:
    tolerance = 0.0
    operation_size, execution_cost = 1, 1.0

    def __init__(self, examples: Examples, settings: Settings, hints: Hints | None) -> None:
        if settings.variation:
            raise InputError("the cgps engine takes no variation; set crossover_rate and mutation_rate instead")
        self._signature, self._polishes, self._tolerance = examples.signature, settings.simplify, settings.tolerance
        self._dialect = dialect = _dialect_for(examples, settings)
        slots = settings.population * dialect.max_length * (1 + dialect.subfunctions)
        target = choose_target(settings.backend, settings.vector, len(examples) <= _FEW_CASES and slots > _MANY_SLOTS)
        self._codec = codec = codec_for(dialect, target)
        self._machine = CgpsMachine(codec, examples, settings.tolerance, settings.fit_constants)
        self.machine: Machine = self._machine
        self.variation: Sequence[tuple[float, Variation]] = [
            (1.0, Breeding(codec, settings.crossover_rate, settings.mutation_rate))
        ]

    def simplify(self, judge: Judge, genome: Genomes, key: Key, brief: bool) -> Iterator[Genomes]:
        """Delete each step, or pair of steps, that the program is no worse without."""
        functions, standard = list(self._codec.decode(genome)), self._machine.verdict(genome).rank
        for count in () if brief else (1, 2, 1):
            for place in range(len(functions)):
                for index in reversed(range(len(functions[place]) - count + 1)):
                    if judge.workers.stop.is_set():
                        raise StoppedError
                    shorter = [*functions]
                    shorter[place] = [*functions[place][:index], *functions[place][index + count :]]
                    candidate = self._codec.encode([shorter])
                    if self._machine.verdict(candidate).rank <= standard:
                        functions = shorter
                        yield candidate

    def code(self, genome: Genomes) -> CgpsCode:
        machine = self._machine
        fitted = machine.formula(genome) if machine.fits_constants else None
        if fitted and self._polishes:
            fitted = machine.fitter.polished(fitted)
        return CgpsCode(Evolved(self._dialect, self._codec.target, self._codec.decode(genome), fitted), self._signature)

    def genome(self, code: Code) -> Genomes:
        assert isinstance(code, CgpsCode)
        return self.load_population([saving.functions_to_json(code.evolved.functions, code.evolved.dialect)])

    def machine_for(self, examples: Examples) -> Machine:
        numbers_for(examples, self._dialect.numbers)
        return CgpsMachine(self._codec, examples, self._tolerance, self._machine.fits_constants)

    def save_population(self, genomes: Genomes) -> Any:
        return [
            saving.functions_to_json(self._codec.decode(genomes, row), self._dialect) for row in range(len(genomes))
        ]

    def load_population(self, content: Any) -> Genomes:
        return self._machine.pool.runnable(self._codec.encode(saving.population_from_json(content, self._dialect)))

    @staticmethod
    def load(content: Any, signature: Signature, link: Sequence[Link] = ()) -> CgpsCode:
        return CgpsCode(saving.from_json(content, signature, link_all(link)), signature)


def _dialect_for(examples: Examples, settings: Settings) -> Dialect:
    for name in ("recursion", "jumps", "memory"):
        if getattr(settings, name):
            raise InputError(f"setting {name} needs the register engine; cgps programs are straight lines")
    if settings.constants:
        raise InputError("setting constants: the cgps engine has a fixed table of them; try fit_constants")
    numbers = numbers_for(examples, None if settings.numbers == "auto" else settings.numbers)
    if settings.fit_constants and numbers == "int32":
        raise InputError("fit_constants needs floats; set numbers to float32 or float64")
    if not isinstance(settings.subfunctions, int) or not 0 <= settings.subfunctions <= MAX_SUBFUNCTIONS:
        raise InputError(f"with the cgps engine, subfunctions is a number from 0 to {MAX_SUBFUNCTIONS}")
    arithmetic = arithmetic_named(None if settings.operations == ("default",) else settings.operations, numbers)
    if settings.without:
        left_out = arithmetic_named(settings.without, numbers)
        arithmetic = arithmetic_named([op.name.lower() for op in arithmetic if op not in left_out], numbers)
    linked = link_all(settings.link)
    check_linked(linked, numbers)
    sizes = settings.registers, settings.max_length, settings.subfunctions
    return Dialect(numbers, arithmetic, len(examples.signature.inputs), *sizes, linked)
