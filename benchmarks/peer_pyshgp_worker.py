"""pyshgp's half of peer_pyshgp.py. It runs on Python 3.9, reads a job as JSON and prints the CPU seconds and steps."""

import json
import random
import sys
import time
from typing import Any

import numpy as np
from pyshgp.gp.estimators import PushEstimator
from pyshgp.gp.genome import GeneSpawner
from pyshgp.push.config import PushConfig
from pyshgp.push.instruction_set import InstructionSet
from pyshgp.push.interpreter import PushInterpreter
from pyshgp.push.types import Char


class CountingInterpreter(PushInterpreter):
    steps = 0
    executions = 0

    def evaluate_atom(self, atom: Any, config: PushConfig) -> None:
        self.steps += 1
        super().evaluate_atom(atom, config)

    def run(self, *arguments: Any) -> list[Any]:
        self.executions += 1
        return super().run(*arguments)


def main() -> None:
    job = json.load(sys.stdin)
    random.seed(job["seed"])
    np.random.seed(job["seed"])
    instructions = InstructionSet().register_core_by_stack({"exec", "int", "bool", "char", "str", "stdout"})
    generators = [lambda: Char(random.choice(job["characters"])), lambda: random.choice(job["strings"])]
    interpreter = CountingInterpreter(instructions)
    estimator = PushEstimator(
        GeneSpawner(1, instructions, [Char(" "), Char("\n")], generators),
        selector="lexicase",
        variation_strategy="umad",
        population_size=job["population"],
        max_generations=job["generations"],
        initial_genome_size=(1, job["initial_genome_size"]),
        simplification_steps=0,
        last_str_from_stdout=True,
        interpreter=interpreter,
        push_config=PushConfig(step_limit=job["step_limit"]),
    )
    start = time.process_time()
    estimator.fit(job["inputs"], job["outputs"])
    print(json.dumps([time.process_time() - start, interpreter.executions, interpreter.steps]))


if __name__ == "__main__":
    main()
