"""The Push machine on one core, as a multiple of Clojush's recorded speed.

    python benchmarks/push_machine.py [REFERENCE_DATA]

With the folder of reference data, it first times the recorded Replace Space With Newline population and checks its
errors. The other populations are random loops. Clojush was not run on those: the baseline is its recorded rate.
"""

import gzip
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np

from evosynth import push
from evosynth.push.gp.pool import instructions_for
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.matrix import task_of
from evosynth.push.memory import Limits
from evosynth.push.scoring import Scorer

CLOJUSH_STEPS_PER_SECOND = 753_271
TARGET = 150
SCALARS = ["integer", "boolean", "char", "string", "exec"]
LENGTHEN = "in1 7 exec_do*times (string_dup string_concat) 50 string_dup_times"
NUMBERS = "in1 char_allfromstring 20 exec_do*times (integer_fromchar float_frominteger 7.0 float_div)"
VECTORS = "[3 1 4 1 5 9 2 6] [2.5 0.1] in1 string_length vector_integer_conj 20 vector_integer_dup_times"


def names(*stacks: str, having: str = "") -> list[str]:
    return [call.name for call in instructions_for(stacks) if having in call.name and call.name != "exec_flush"]


POPULATIONS = {
    "loops, any instruction": ("", names(*SCALARS, "print")),
    "loops, integers": ("in1 string_length", names("integer", "boolean", "exec")),
    "loops, floats and their text": (NUMBERS, names("float", "integer", "string", "print", having="float")),
    "loops, vectors": (VECTORS, names("integer", "float", "vector_integer", "vector_float", having="vector")),
    "printing": ("", [*names(*SCALARS, "print", having="print"), "in1", "char_allfromstring", "string_length"]),
    "copying long strings": (LENGTHEN, [f"string_{name}" for name in ("dup", "concat", "conjchar", "rest", "swap")]),
    "any work on long strings": (LENGTHEN, [*names(*SCALARS, having="string"), "string_dup", "string_dup"]),
}


def random_loop(random: Random, opening: str, vocabulary: list[str]) -> push.Program:
    body = []
    for name in random.choices([*vocabulary, "in1", "3", r"\space"], k=random.randint(4, 24)):
        blocks = INSTRUCTIONS[name].opens if name in INSTRUCTIONS else 0
        body += [name, *(f"({' '.join(random.choices(vocabulary, k=random.randrange(4)))})" for _ in range(blocks))]
    return push.parse(f"(in1 {opening} exec_y ({' '.join(body)}))")


def best_seconds(job: Callable[[], object]) -> float:
    job()
    laps = []
    for _ in range(3):
        start = time.process_time()
        job()
        laps.append(time.process_time() - start)
    return min(laps)


def report(name: str, steps: int, seconds: float, ratio: float) -> None:
    verdict = "" if ratio >= TARGET else f"  below {TARGET}x"
    print(f"{name:<32}{seconds:7.3f} s {steps / seconds / 1e6:7.0f}M steps/s {ratio:6.0f}x{verdict}")


def recorded(folder: Path) -> None:
    workload = json.loads(gzip.decompress((folder / "push" / "workload-rswn.json.gz").read_bytes()))
    programs = [push.parse(text) for text in workload["programs"]]
    examples = [(case["inputs"][0], (case["expected_output"], case["expected_integer"])) for case in workload["cases"]]

    def job() -> np.ndarray:
        return push.errors(programs, examples, [0], workload["step_limit"], workload["max_points"])

    assert job().tolist() == workload["errors"]
    seconds = best_seconds(job)
    report("recorded population", workload["total_steps"], seconds, workload["clojush"]["process_cpu_s"] / seconds)


def generated(name: str) -> None:
    random = Random(name)
    texts = ["".join(random.choices("abcdefghij KLM 12!", k=random.randint(1, 20))) for _ in range(100)]
    scorer = Scorer(task_of([(text, (text.upper(), len(text))) for text in texts], [0], Limits(1600, 3200), 1000))
    programs = [random_loop(random, *POPULATIONS[name]) for _ in range(200)]
    words, cases = np.array([program.word for program in programs]), scorer.all_cases
    errors = scorer.blank(len(words), cases)
    steps, seconds = scorer.fill(errors, words, cases), best_seconds(lambda: scorer.fill(errors, words, cases))
    report(name, steps, seconds, steps / seconds / CLOJUSH_STEPS_PER_SECOND)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        recorded(Path(sys.argv[1]))
    for population in POPULATIONS:
        generated(population)
