"""A researcher's own operators. A plain function is adapted; a class or object meets the search's protocol itself."""

import functools
import inspect
import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evosynth.api.own_code import Own
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.population import Create, Errors, Genomes, Indices, Variation
from evosynth.core.workers import Workers
from evosynth.search.cases import Schedule, Scorer
from evosynth.search.generation import Generation
from evosynth.search.judge import Judge
from evosynth.search.methods.downsampling import CHECKS, sampling
from evosynth.search.selection import Selection

_FRESH_GENOMES = 64


def own_function(own: Own, *parameters: str) -> Any:
    """What is named, with its options, once it is known to take these arguments."""
    target = _instance(own)
    options = {} if inspect.isclass(own.load()) else own.options
    try:
        inspect.signature(target).bind(*parameters, **options)
    except TypeError as error:
        raise InputError(f"{own.name} must take ({', '.join(parameters)}) and its options: {error}") from None
    return functools.update_wrapper(functools.partial(target, **options), target) if options else target


def _instance(own: Own) -> Any:
    target = own.load()
    try:
        return target(**own.options) if inspect.isclass(target) else target
    except TypeError as error:
        raise InputError(f"cannot make {own.name}: {error}") from error


def _is_plain(own: Own) -> bool:
    return inspect.isroutine(inspect.unwrap(own.load()))


def _indices(given: Any, bound: int, what: str) -> Indices:
    """Kernels do not check their indices."""
    indices = np.asarray(given)
    whole = indices.ndim == 1 and (indices.dtype.kind in "iu" or not len(indices))
    if not whole or (len(indices) and not 0 <= indices.min() <= indices.max() < bound):
        raise InputError(f"{what} must be a list of whole numbers from 0 to {bound - 1}, not {given!r:.60}")
    return np.ascontiguousarray(indices, np.int64)


@dataclass(frozen=True, slots=True)
class _CheckedSelection:
    name: str
    select: Any
    needs_behaviours: bool

    def start(self, judge: Judge) -> Selection:
        return replace(self, select=self.select.start(judge)) if hasattr(self.select, "start") else self

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        chosen = self.select(generation, count, key, workers)
        parents = _indices(chosen, len(generation.genomes), f"the parents from {self.name}")
        if len(parents) != count:
            raise InputError(f"{self.name} must give {count} parents, not {len(parents)}")
        return parents


def is_resumable(own: Own) -> bool:
    """One with a `start` method may keep state where no checkpoint sees it, unless it says otherwise."""
    target = own.load()
    return not hasattr(target, "start") or getattr(target, "resumable", False)


def own_selection(own: Own) -> Selection:
    if _is_plain(own):
        function = own_function(own, "generation", "count", "random")

        def select(generation: Generation, count: int, key: Key, _: Workers) -> Any:
            return function(generation, count, key.generator())

        return _CheckedSelection(own.name, select, getattr(function, "needs_behaviours", False))
    target = _instance(own)
    if not (callable(target) or hasattr(target, "start")):
        raise InputError(f"{own.name} is not a selection: it cannot be called, and has no start method")
    return _CheckedSelection(own.name, target, getattr(target, "needs_behaviours", False))


@dataclass(frozen=True, slots=True)
class Round:
    """What a schedule knows when it chooses the cases of a generation."""

    number: int
    case_count: int
    cases: Indices
    """Those of the generation before. There are none at first."""
    failed: NDArray[np.bool_]
    """That generation's programs by those cases."""


@dataclass(frozen=True, slots=True)
class _PlainSchedule:
    name: str
    choose: Callable[[Round, np.random.Generator], Any]

    def start(self, judge: Judge) -> Scorer:
        memory = judge.memory
        current = Round(0, len(judge.all_cases), judge.all_cases[:0], np.zeros((0, 0), bool))
        if "round" in memory.genomes and len(cases := memory.cases.get("round", current.cases)):
            failed = judge.recall(memory.genomes["round"], cases)
            current = Round(int(memory.numbers.get("round", 0)), current.case_count, cases, failed)

        def sample(_: Genomes, random: np.random.Generator) -> Indices:
            cases = _indices(self.choose(current, random), current.case_count, f"the cases from {self.name}")
            if not len(cases):
                raise InputError(f"{self.name} must give at least one case")
            return cases

        score_sample = sampling(judge, sample, CHECKS)

        def score(genomes: Genomes, key: Key) -> tuple[Indices, Errors]:
            nonlocal current
            cases, errors = score_sample(genomes, key)
            current = Round(current.number + 1, current.case_count, cases, judge.failed(errors, len(cases)))
            memory.numbers["round"], memory.cases["round"], memory.genomes["round"] = current.number, cases, genomes
            return cases, errors

        return score


def own_schedule(own: Own) -> Schedule:
    if _is_plain(own):
        return _PlainSchedule(own.name, own_function(own, "round", "random"))
    schedule = _instance(own)
    if not hasattr(schedule, "start"):
        raise InputError(f"{own.name} is not a case schedule: it is not a function, and has no start method")
    return schedule


@dataclass(frozen=True, slots=True)
class _PlainVariation:
    """The function sees numbers that stand for genes, so whatever it does with them is a valid genome."""

    name: str
    vary: Callable[..., Any]
    parents: int
    create: Create

    def __call__(self, genomes: Genomes, parents: Indices, children: Genomes, key: Key, workers: Workers) -> None:
        capacity, old = genomes.genes.shape[1], genomes.genes.size
        random, fresh = key.generator(), [genomes.genes[0, :0]]
        numbers = itertools.count(old)
        made = 0

        def new_gene() -> int:
            nonlocal made
            number = next(numbers)
            while number - old >= made:
                born = self.create(_FRESH_GENOMES, key.child("fresh", len(fresh)), workers)
                fresh.append(random.permutation(born.genes[np.arange(capacity) < born.lengths[:, None]]))
                made += len(fresh[-1])
            return number

        lengths = genomes.lengths.tolist()
        broods = []
        for couple in parents.tolist():
            lists = [list(range(row * capacity, row * capacity + lengths[row])) for row in couple]
            child = self.vary(*lists, new_gene, random)
            broods.append(_indices(child, old + made, f"a child from {self.name}")[:capacity])
        places = np.concatenate(broods)
        is_new = places >= old
        inherited = np.where(is_new, 0, places)
        if not (is_new | (inherited % capacity < genomes.lengths[inherited // capacity])).all():
            raise InputError(f"{self.name} must build a child from its parents' genes and from new_gene()")
        genes = genomes.genes.reshape(-1)[inherited]
        genes[is_new] = np.concatenate(fresh)[places[is_new] - old]
        children.lengths[:] = list(map(len, broods))
        children.genes[np.arange(capacity) < children.lengths[:, None]] = genes


def own_variation(own: Own, create: Create) -> Variation:
    """`create` gives the random genomes that new genes come from."""
    if not _is_plain(own):
        variation = _instance(own)
        if not (callable(variation) and isinstance(getattr(variation, "parents", None), int) and variation.parents > 0):
            raise InputError(f"{own.name} is not a variation: it must be callable, and say how many parents it has")
        return variation
    needed = [
        name
        for name, parameter in inspect.signature(own.load()).parameters.items()
        if parameter.default is parameter.empty and name not in own.options
    ]
    parents = max(1, len(needed) - 2)
    return _PlainVariation(own.name, own_function(own, *["parent"] * parents, "new_gene", "random"), parents, create)
