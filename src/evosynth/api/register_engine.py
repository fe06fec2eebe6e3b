"""The register machine, set up from examples alone."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evosynth.api.broods import pipelines
from evosynth.api.engine import Code
from evosynth.api.language_settings import language_for
from evosynth.api.own_code import Own, adapters
from evosynth.api.settings import Settings
from evosynth.api.warmup import compile_on_two_cores
from evosynth.core.errors import InputError, unknown_name
from evosynth.core.keys import Key
from evosynth.core.links import Link
from evosynth.core.population import Genomes, Machine, Variation
from evosynth.core.types import Signature
from evosynth.core.workers import Workers, available_cores
from evosynth.derivation.goal import evidence_of
from evosynth.derivation.seeding import DerivingMachine
from evosynth.export.from_register import lower
from evosynth.export.python import lay_out, write_python
from evosynth.export.tidy import tidy
from evosynth.primitives.linked.links import link_all
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Hints
from evosynth.problem.measures import WORST, Distance, Measure, default_measures
from evosynth.register import saving
from evosynth.register.machine import RegisterMachine, errors_of
from evosynth.register.mutation import SHRINKING, Mutation
from evosynth.register.populations import adopted, population_from_json, population_to_json
from evosynth.register.program import Program, flattened
from evosynth.register.segments import segment
from evosynth.register.structure import InOneFunction, suited, with_features
from evosynth.register.variants import Form
from evosynth.search.cases import Sampled
from evosynth.search.judge import Judge
from evosynth.search.loop import Plan, evolve
from evosynth.search.selection import Lexicase
from evosynth.search.shorten import shorten
from evosynth.search.simplify import Effort, simplify
from evosynth.search.variation import Crossover

_GROWTH, _LEAST_LIGHTNESS = 0.2, 0.03
_POPULATION, _PART_GENERATIONS = 1000, 120
_EFFORT = Effort(batch=2000, patience=15, slack=16)
_BRIEF = Effort(batch=2, rounds=1)


@dataclass(frozen=True, slots=True)
class RegisterCode:
    program: Program

    def to_json(self) -> Any:
        return saving.to_json(self.program)

    def export(self, language: str, name: str) -> str:
        match language:
            case "python":
                return lay_out(write_python(tidy(lower(self.program)), name))
            case "c":
                from evosynth.export.c.module import write_c

                return write_c({name: tidy(lower(self.program))})
            case "asm":
                from evosynth.export.disassembly import host
                from evosynth.export.register_listing import write_listing

                return write_listing(self.program, name, host())
        raise InputError(f"a register program can be exported to python, c or asm, not to {language}")

    def halts(self, examples: Examples) -> Sequence[bool]:
        faults = errors_of(self.program, examples, [Measure(0, Distance.MISMATCH)])
        return (faults[:, 0] < WORST).tolist()


class RegisterEngine:
    tolerance = 0.0
    operation_size, execution_cost = 10, 1.0

    def __init__(self, examples: Examples, settings: Settings, hints: Hints | None) -> None:
        compile_on_two_cores(settings.threads)
        self._examples, self._measures = examples, default_measures(examples, settings.tolerance)
        self._language = language = language_for(examples, settings)
        parts = language, examples, self._measures, settings.backend
        # Who asks for subfunctions or memory wants to see them evolve.
        if settings.derive and not (settings.subfunctions or settings.recursion or settings.memory):
            key = Key.from_seed(settings.seed or 0).child("derive")
            self._machine: RegisterMachine = DerivingMachine(
                *parts, key, settings.executions or math.inf, self._breed_part
            )
        else:
            self._machine = RegisterMachine(*parts)
        self.machine: Machine = self._machine
        self._settings = settings
        self.variation: Sequence[tuple[float, Variation]] = self._variation()
        if settings.variation:
            self.variation = pipelines(settings.variation, self._operator, self._own_operator)

    def _own_operator(self, own: Own) -> Variation:
        """It sees one function at a time, and its new genes suit that function."""

        def within(function: int) -> Variation:
            return adapters().own_variation(own, lambda *given: segment(self._machine.create(*given), function))

        each = list(map(within, range(len(self._language.functions))))
        return InOneFunction(self._language, each) if self._language.subfunctions else each[0]

    def _operator(self, written: Mapping[str, Any]) -> Variation:
        known = dict(zip(("mutation", "graft", "crossover"), (vary for _, vary in self._variation()), strict=False))
        name = str(written.get("name", ""))
        if name not in known:
            raise unknown_name("register operator", name, known)
        if len(written) > 1:
            raise InputError(f"the operator {name} has no options")
        return known[name]

    def _variation(self, largest: int = 2**31) -> list[tuple[float, Variation]]:
        mutation = Mutation(self._language, growth=_GROWTH, largest=largest)
        graft, crossover = replace(mutation, graft=True), Crossover(grows=False)
        return with_features([(0.85, mutation), (0.13, graft), (0.02, crossover)], self._language)

    def simplify(self, judge: Judge, genome: Genomes, key: Key, brief: bool) -> Iterator[Genomes]:
        shrink = suited(Mutation(self._language, SHRINKING, again=0.35), self._language)
        if brief:
            return simplify(judge, genome, shrink, _BRIEF, key)
        workers = replace(judge.workers, threads=self._settings.threads or available_cores())
        lightness = max(self._machine.lightness, _LEAST_LIGHTNESS)
        effort = replace(_EFFORT, batch=round(_EFFORT.batch * lightness))

        def plan_below(size: int) -> Plan:
            return Plan(round(_POPULATION * lightness), Sampled(), Lexicase(parsimony=8), self._variation(size - 1)[:2])

        favourite = None
        if isinstance(self._machine, DerivingMachine) and not judge.check(genome).any():
            favourite = self._machine.favourite(genome, judge.workers)
        return shorten(
            self.machine,
            genome,
            shrink,
            effort,
            plan_below,
            key,
            workers,
            favourite,
            judge,
            evidence_of(self._examples),
        )

    def _breed_part(self, examples: Examples, key: Key, workers: Workers) -> tuple[Program | None, int, int]:
        plain = {"derive": False, "loops": False, "jumps": False}
        part = RegisterEngine(examples, self._settings.model_copy(update=plain), None)
        plan, executions = Plan(_POPULATION, Sampled(), Lexicase(parsimony=8), part.variation), 0
        for generation in itertools.islice(evolve(part.machine, plan, key, workers), _PART_GENERATIONS):
            executions += generation.executions
            if generation.champion.solved:
                genome, shrink = generation.champion.genome, Mutation(part._language, SHRINKING, again=0.35)
                judge = Judge(part.machine, workers)
                program = part._machine.program([genome, *simplify(judge, genome, shrink, _EFFORT, key)][-1])
                is_plain = all(step.variant.form <= Form.IF for step in flattened(program.instructions))
                return program if is_plain else None, generation.number, executions + judge.executions
        return None, _PART_GENERATIONS, executions

    def code(self, genome: Genomes) -> RegisterCode:
        """Outputs that look rounded are rounded only if that changes an error."""
        program = self._machine.program(genome)
        for position in program.decimals:
            plain = replace(
                program, decimals={key: value for key, value in program.decimals.items() if key != position}
            )
            before, after = (errors_of(each, self._examples, self._measures) for each in (program, plain))
            program = plain if (after <= before).all() else program
        return RegisterCode(program)

    def genome(self, code: Code) -> Genomes:
        return self._machine.genome(adopted(code.to_json(), self._language))

    def machine_for(self, examples: Examples) -> Machine:
        return RegisterMachine(self._language, examples, self._measures, self._settings.backend)

    def save_population(self, genomes: Genomes) -> Any:
        return population_to_json(genomes, self._language)

    def load_population(self, content: Any) -> Genomes:
        return population_from_json(content, self._language)

    @staticmethod
    def load(content: Any, signature: Signature, link: Sequence[Link] = ()) -> RegisterCode:
        return RegisterCode(saving.from_json(content, signature, link_all(link)))
