"""The Push machine, set up from settings, and from a problem's published hints or else from its examples."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from evosynth.api.broods import Brood, pipelines
from evosynth.api.engine import Code
from evosynth.api.own_code import adapters
from evosynth.api.settings import Settings
from evosynth.core.errors import InputError, unknown_name
from evosynth.core.keys import Key
from evosynth.core.links import Link
from evosynth.core.population import Genomes, Machine, Variation
from evosynth.core.types import Signature
from evosynth.core.workers import Workers
from evosynth.export.from_push import Style
from evosynth.export.push_faithful import write_faithful
from evosynth.export.push_paths import UnreadableError
from evosynth.export.push_readable import bounded, checked_style, halts, write_readable
from evosynth.export.python import lay_out
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Binding, Breeding, Constant, Hints, Source
from evosynth.problem.measures import Distance, default_measures
from evosynth.push.gp.choices import choices_for
from evosynth.push.gp.genes import spelt_out, to_genomes, words_of
from evosynth.push.gp.guess import guess_hints
from evosynth.push.gp.machine import PushMachine
from evosynth.push.gp.pool import Pool
from evosynth.push.gp.saving import population_from_json, population_to_json
from evosynth.push.gp.variation import OPERATORS, Deletion
from evosynth.push.memory import Limits
from evosynth.push.own import define
from evosynth.push.program import Program, parse
from evosynth.push.simplify import simplify_program
from evosynth.push.task import Task, Wiring
from evosynth.search.judge import Judge
from evosynth.search.simplify import Effort, simplify

_POINTS_PER_GENE = 4
_GIVEN_CONSTANT_WEIGHT = 3
_EFFORT = Effort(batch=200, patience=15)
_BRIEF = Effort(batch=2, rounds=1)


class _Saved(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    sources: tuple[Source, ...]
    binding: Binding
    step_limit: int = Field(ge=1, le=10**6, strict=True)
    max_points: int = Field(ge=1, le=10**5, strict=True)
    readable: Style | None = None


@dataclass(frozen=True, slots=True)
class PushCode:
    program: Program
    wiring: Wiring
    readable: Style | None = None
    """How the readable form that was checked is written. Without one, the Python export is the faithful form."""

    def to_json(self) -> Any:
        wiring = self.wiring
        limits = dataclasses.asdict(wiring.limits)
        saved = _Saved(
            text=str(self.program), sources=wiring.sources, binding=wiring.binding, readable=self.readable, **limits
        )
        return saved.model_dump(mode="json")

    def export(self, language: str, name: str) -> str:
        if language == "push":
            return f"{self.program}\n"
        if language not in ("python", "faithful"):
            raise InputError(f"a Push program can be exported to python, faithful or push, not to {language}")
        readable = self._readable_source(name) if language == "python" else None
        return lay_out(readable or write_faithful(self.program.tree, self.wiring, name))

    def halts(self, examples: Examples) -> Sequence[bool]:
        """Only the faithful form has the step limit, which ends every run."""
        source = self._readable_source("solution")
        function = bounded(source, self.wiring) if source else None
        return [function is None or halts(function, example.inputs) for example in examples.rows]

    def _readable_source(self, name: str) -> str | None:
        try:
            return write_readable(self.program.tree, self.wiring, self.readable, name) if self.readable else None
        except UnreadableError:
            return None


class PushEngine:
    operation_size, execution_cost = 2, 4.0

    def __init__(self, examples: Examples, settings: Settings, hints: Hints | None) -> None:
        signature = examples.signature
        hints = _overridden(hints or guess_hints(examples, default_measures(examples, settings.tolerance)), settings)
        only_2016 = settings.instruction_set == "march2016"
        task = Task(examples, hints.sources, hints.measures, Limits(hints.step_limit, hints.max_points), hints.binding)
        weights = {define(own.load()).__name__: 1.0 for own in settings.instructions} | settings.gene_weights
        weights |= dict.fromkeys(settings.without, 0.0)
        pool = Pool(
            choices_for(hints, len(signature.inputs), only_2016=only_2016, weights=weights),
            Key.from_seed(settings.seed or 0).child("constants"),
            max_size=hints.max_genome_size,
            max_initial_size=hints.max_initial_genome_size,
            plushy=settings.genome == "plushy",
        )
        self._machine = PushMachine(task, pool)
        self._simplifier, self._readable = settings.simplifier, settings.readable
        self.machine: Machine = self._machine
        self.tolerance = hints.tolerance
        self.variation: Sequence[tuple[float, Variation]] = pipelines(
            settings.variation or _broods(hints.breeding),
            lambda written: _operator(written, pool),
            lambda own: adapters().own_variation(own, self.machine.create),
        )

    def simplify(self, judge: Judge, genome: Genomes, key: Key, brief: bool) -> Iterator[Genomes]:
        if self._simplifier == "genome":
            yield from simplify(judge, genome, Deletion(self._machine.pool), _BRIEF if brief else _EFFORT, key)
        elif not brief:
            (program,) = self._machine.programs(genome)
            for smaller in simplify_program(program, self._machine.scorer, judge.workers, judge.tolerance):
                yield to_genomes([spelt_out(smaller.tree)])

    def code(self, genome: Genomes) -> PushCode:
        (program,), scorer = self._machine.programs(genome), self._machine.scorer
        wiring = scorer.task.wiring
        if not self._readable or scorer.errors([program], Workers()).max() > self.tolerance:
            return PushCode(program, wiring)
        return PushCode(program, wiring, checked_style(program, wiring, scorer.task.examples))

    def genome(self, code: Code) -> Genomes:
        assert isinstance(code, PushCode)
        genes, pool = spelt_out(code.program.tree), self._machine.pool
        if len(genes) > pool.max_size:
            raise InputError(f"it needs {len(genes)} genes, and max_genome_size is {pool.max_size}")
        genome = to_genomes([genes], pool.max_size, pool.width)
        pool.widen(words_of(genome).shape[2])
        return genome

    def machine_for(self, examples: Examples) -> Machine:
        return PushMachine(replace(self._machine.scorer.task, examples=examples), self._machine.pool)

    def save_population(self, genomes: Genomes) -> Any:
        return population_to_json(genomes, self._machine.pool)

    def load_population(self, content: Any) -> Genomes:
        return population_from_json(content, self._machine.pool)

    @staticmethod
    def load(content: Any, signature: Signature, link: Sequence[Link] = ()) -> PushCode:
        saved = _Saved.model_validate(content)
        limits = Limits(saved.step_limit, saved.max_points)
        return PushCode(parse(saved.text), Wiring(signature, saved.sources, limits, saved.binding), saved.readable)


def _overridden(hints: Hints, settings: Settings) -> Hints:
    size = settings.max_genome_size or hints.max_genome_size
    hints = replace(
        hints,
        constants=(*hints.constants, *[Constant(*each) for each in settings.typed_constants] * _GIVEN_CONSTANT_WEIGHT),
        step_limit=settings.step_limit or hints.step_limit,
        max_points=settings.max_points or (_POINTS_PER_GENE * size if settings.max_genome_size else hints.max_points),
        max_genome_size=size,
        max_initial_genome_size=settings.max_initial_genome_size or min(size, hints.max_initial_genome_size),
    )
    if settings.stacks is not None:
        tag_stacks = tuple(stack for stack in hints.tag_stacks if stack in settings.stacks)
        hints = replace(hints, stacks=settings.stacks, tag_stacks=tag_stacks)
    return hints if settings.printed is None else _printing(hints, settings.printed)


def _printing(hints: Hints, printed: Sequence[int]) -> Hints:
    if list(printed) not in ([], *([output] for output in range(len(hints.sources)))):
        raise InputError(f"printed can list one output, from 0 to {len(hints.sources) - 1}, not {list(printed)}")
    moved = [output for output in printed if hints.sources[output] is not Source.PRINTED]
    if len(printed) - len(moved) < hints.sources.count(Source.PRINTED):
        raise InputError("this problem's published errors read its printed text, so printed must list that output")
    return replace(
        hints,
        stacks=hints.stacks + ("print",) * len(moved),
        sources=tuple(Source.PRINTED if output in moved else source for output, source in enumerate(hints.sources)),
        measures=tuple(
            replace(each, distance=Distance.EDITS) if each.output in moved else each for each in hints.measures
        ),
    )


def _broods(breeding: Breeding) -> list[Brood]:
    alternation = {"name": "alternation", "deviation": breeding.alignment_deviation}
    shares = (
        (breeding.alternation, [alternation]),
        (breeding.uniform_mutation, ["uniform_mutation"]),
        (breeding.close_mutation, ["close_mutation"]),
        (breeding.alternation_then_mutation, [alternation, "uniform_mutation"]),
        (breeding.umad, [{"name": "umad", "rate": breeding.umad_rate}]),
    )
    return [Brood.model_validate({"weight": weight, "operators": names}) for weight, names in shares if weight]


def _operator(written: Mapping[str, Any], pool: Pool) -> Variation:
    options = dict(written)
    name = str(options.pop("name", ""))
    if name not in OPERATORS:
        raise unknown_name("operator", name, OPERATORS)
    known = {field.name for field in dataclasses.fields(OPERATORS[name])} - {"pool"}
    for option in options.keys() - known:
        raise unknown_name(f"option of {name}", option, known)
    return OPERATORS[name](pool, **options)
