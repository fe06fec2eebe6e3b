"""From examples to a checked function: search, simplify, export, and run the export on every example."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING

from evosynth.api.alternatives import find_alternatives, plainest
from evosynth.api.asking import ask_once
from evosynth.api.checkpoint import Lesson
from evosynth.api.clock import stopped_after
from evosynth.api.engine import Code, Engine
from evosynth.api.evidence import Evidence
from evosynth.api.fresh import Fresh
from evosynth.api.guidance import Guidance
from evosynth.api.plan import metrics_for
from evosynth.api.program import Accepts, Program, Score
from evosynth.api.result import Result
from evosynth.api.rivals import COMPARED, find_rivals
from evosynth.api.run import Run, Status, Task, labelled
from evosynth.api.settings import Settings
from evosynth.core.population import Genomes
from evosynth.core.workers import Workers
from evosynth.export.names import check_function_name
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Hints
from evosynth.search.attempts import Audience
from evosynth.search.generation import Generation

if TYPE_CHECKING:
    from evosynth.api.run_folder import RunFolder

__all__ = ["Result", "Status", "solve"]

_CHECKED_AFTER_CTRL_C = 20_000
"""More examples than this would keep the user waiting."""


def solve(
    examples: Examples,
    settings: Settings,
    name: str = "solution",
    hints: Hints | None = None,
    watch: Callable[[Status], object] | None = None,
    *,
    record: Callable[[dict[str, float]], object] | None = None,
    observe: Callable[[Generation], object] | None = None,
    start: Genomes | None = None,
    accepts: Accepts | None = None,
    engine: Engine | None = None,
    guidance: Guidance | None = None,
    folder: "RunFolder | None" = None,
) -> Result:
    """Ctrl-C ends the search, and the result is then the best so far, marked `interrupted`.

    watch: gets the `Status` after each generation and ten times a second. It ends the search by returning `True`.
    record: gets a row for each generation, in order: `generation`, `attempt`, `executions` so far, and the `metrics`.
    observe: gets each whole generation, in order. It ends the search there by returning `True`.
    start: the first population.
    accepts: says whether a result is the expected one, where the hints have their own precision.
    engine: one that is already made from these examples and settings, such as the one that loaded `start`.
    guidance: marks a user's own task. Without it, no rivals or alternatives are looked for.
    folder: where checkpoints are kept, and the run is resumed from.
    """
    check_function_name(name)
    settings = settings.seeded()
    audience = Audience(record, metrics_for(settings), observe)
    run = Run(Task(examples, settings, name, hints, guidance or Guidance(), watch, audience), folder, engine)
    while True:
        with run.interruptible():
            run.search(start)
            result = _settled(run, accepts)
            if result and guidance:
                result = _with_evidence(run, result)
            if result and not ask_once(run, result.evidence):
                return replace(result, interrupted=run.interrupted)


def _settled(run: Run, accepts: Accepts | None) -> Result | None:
    """None if the search must go on."""
    champion, engine, before = run.progress.champion, run.stage.engine, run.clock.seconds
    if run.allowance and champion.failures <= run.allowance and _set_aside_wrong_rows(run):
        return None
    # Examining is quicker than simplifying, so a wrong program is found out first.
    if run.examiner and champion.solved and not run.state.simplified:
        unsimplified = run.stage.program(engine.code(champion.genome))
        if _verified(run, unsimplified, run.clock.left / 3) is None:
            return None
    code = run.simplified(reserve=run.clock.seconds - before)
    seconds, result = run.clock.seconds, _checked(run, code, accepts)
    if result.train.is_checked and not result.solved and champion.solved:
        # The export can differ from the machine in the last bit of a sum, which a later step may magnify.
        result = _checked(run, engine.code(champion.genome), accepts)
        if result.train.is_checked and not result.solved and run.reject(len(result.train.failures)):
            return None
    if run.examiner:
        verified = _verified(run, result.program, run.clock.left) if result.solved else 0
        if verified is None:
            return None
        result = replace(result, evidence=Evidence(verified=verified, refusals=run.examiner.refusals))
        seconds = run.clock.seconds
    return replace(result, seconds=seconds)


def _set_aside_wrong_rows(run: Run) -> bool:
    champion, failed = run.progress.champion, list[int]()
    with run.interruptible(), stopped_after(0 if run.interrupted else run.clock.left / 2) as stop:
        best, failed = plainest(run.stage, champion.genome, run.key.child("wrong rows"), Workers(run.threads, stop))
    if is_set_aside := not run.interrupted and bool(failed or champion.failures) and len(failed) <= run.allowance:
        run.learn([], failed, best)
    return is_set_aside


def _verified(run: Run, program: Program, seconds: float) -> int | None:
    """On how many fresh inputs it is right. None if there were counterexamples, which the run has then learnt."""
    assert run.examiner
    known, findings = [*(row.inputs for row in run.examples().rows), *run.inputs_from("check")], None
    with run.interruptible():
        if not run.interrupted:
            findings = run.examiner.examine(program, known, run.key.child("examine"), seconds)
    if not findings or not findings.failures:
        return findings.verified if findings else 0
    unlabelled = [Lesson(source="check", inputs=list(row)) for row in findings.unlabelled]
    run.learn(labelled("oracle", findings.labelled) + unlabelled)
    return None


def _checked(run: Run, code: Code, accepts: Accepts | None) -> Result:
    program, examples, task = run.stage.program(code), run.examples(), run.task
    score = Score(len(examples), (), is_checked=False)
    with run.interruptible():
        if not run.interrupted or len(examples) <= _CHECKED_AFTER_CTRL_C:
            rows, found = run.inputs_from("check"), program.check(examples, task.settings.tolerance, accepts)
            violations = run.examiner.violations(program, rows) if run.examiner else ()
            score = Score(found.total + len(rows), (*found.failures, *violations))
    set_aside = set(map(task.examples.place, run.state.set_aside))
    excused = tuple(failure.place for failure in score.failures if failure.place in set_aside)
    return Result(
        program if score.failures and len(excused) == len(score.failures) else program.marked(score),
        score,
        task.settings,
        run.clock.seconds,
        run.progress.generations,
        run.progress.executions,
        run.interrupted,
        examples,
        len(examples) - len(task.examples),
        excused,
        improvements=tuple(Status(**dict(each), simplifying=False) for each in run.state.improvements),
    )


def _with_evidence(run: Run, result: Result) -> Result:
    """As far as time allows. It changes neither the program nor the counts."""
    task, stage, key = run.task, run.stage, run.key.child("evidence")
    is_settled = task.guidance.oracle and result.evidence.verified
    if result.solved and task.settings.rivals and not is_settled and not run.interrupted:
        with run.interruptible(), stopped_after(run.clock.left) as stop:
            known = {repr(row.inputs) for row in result.examples.rows}
            probes = itertools.islice(Fresh(task.examples, task.guidance).inputs(known, Random(key.word)), COMPARED)
            found = find_rivals(stage, result.program, probes, run.examiner, key, Workers(1, stop))
            found = replace(found, verified=result.evidence.verified, refusals=result.evidence.refusals)
            result = replace(result, evidence=found)
    if task.settings.alternatives and not run.interrupted:
        with run.interruptible(), stopped_after(run.clock.left * 0.8) as stop:
            workers = Workers(run.threads, stop)
            result = replace(
                result, alternatives=find_alternatives(stage, result.program, result.examples, key, workers)
            )
    return result
