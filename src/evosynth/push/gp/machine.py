"""Push as the search loop sees it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evosynth.core.keys import Key
from evosynth.core.population import Errors, Genomes, Indices
from evosynth.core.workers import Workers
from evosynth.problem.measures import Measure
from evosynth.push.gp.pool import Pool
from evosynth.push.gp.translation import program_sizes, to_programs, translate
from evosynth.push.program import Program
from evosynth.push.scoring import Scorer
from evosynth.push.task import Task


class PushMachine:
    def __init__(self, task: Task, pool: Pool) -> None:
        self.scorer = Scorer(task)
        self.pool = pool
        self.measures, self.output_types = task.measures, self.scorer.output_types
        self._max_points = task.limits.max_points

    @property
    def case_count(self) -> int:
        return len(self.scorer.all_cases)

    def with_measures(self, measures: Sequence[Measure]) -> "PushMachine":
        return PushMachine(replace(self.scorer.task, measures=tuple(measures)), self.pool)

    def create(self, count: int, key: Key, workers: Workers) -> Genomes:
        return self.pool.create(count, key, workers)

    def errors(self, genomes: Genomes, cases: Indices, workers: Workers) -> Errors:
        cases = np.ascontiguousarray(cases, np.int64)
        errors = self.scorer.blank(len(genomes), cases)

        def score(start: int, stop: int) -> None:
            translated = translate(genomes[start:stop], self._max_points)
            self.scorer.fill(errors[start:stop], translated.programs, cases)

        workers.split(len(genomes), score, self.scorer.piece(cases))
        return errors

    def sizes(self, genomes: Genomes) -> Indices:
        return program_sizes(genomes)

    def programs(self, genomes: Genomes) -> list[Program]:
        return to_programs(genomes, self._max_points)
