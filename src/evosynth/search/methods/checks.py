"""For schedules that score on some of the cases: keeping the champion up to date."""

import numpy as np
from numpy.typing import NDArray

from evosynth.core.population import Errors, Genomes, Indices
from evosynth.search.judge import Judge

_LEADER_SHARE = 0.001


class Checker:
    """Checks candidates on all cases. Now and then, when there is none, it checks the leader in their place.

    The leader cannot be a solution. It is checked so that a run which fails still ends with a good program.
    """

    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    def check(self, genomes: Genomes, errors: Errors, failures: Indices, candidates: Indices) -> NDArray[np.bool_]:
        """Candidates by all cases: where one fails."""
        judge = self._judge
        failed = judge.check(genomes[candidates]) if len(candidates) else np.zeros((0, len(judge.all_cases)), bool)
        if judge.executions >= judge.memory.numbers.get("next check", 0):
            if not len(candidates):
                judge.check(genomes[np.lexsort((errors.sum(axis=1), failures))[:1]])
            judge.memory.numbers["next check"] = judge.executions + len(judge.all_cases) / _LEADER_SHARE
        return failed
