"""Asks the user for the right output where the examples leave it open."""

from evosynth.api.checkpoint import Lesson
from evosynth.api.evidence import Evidence, Question
from evosynth.api.program import FAULT
from evosynth.api.run import Run, labelled
from evosynth.problem.examples import Example
from evosynth.problem.given import typed_rows


def ask_once(run: Run, evidence: Evidence) -> bool:
    """Whether the run has learnt an answer. The callback skips with None, and ends the questions with `EOFError`."""
    task, skipped = run.task, run.inputs_from("skipped")
    questions = [*evidence.disagreements, *(Question(row, (FAULT,)) for row in evidence.faults[:1])]
    for question in (each for each in questions if each.inputs not in skipped):
        is_over = run.is_ending or len(run.inputs_from("answer", "skipped")) >= task.settings.questions
        if task.guidance.ask is None or is_over:
            break
        try:
            with run.clock.paused():
                answer = task.guidance.ask(question)
        except (EOFError, KeyboardInterrupt) as ending:
            run.interrupted = isinstance(ending, KeyboardInterrupt)
            break
        if answer is not None:
            (outputs,) = typed_rows([answer], task.examples.signature.outputs, "the answer")
            run.learn(labelled("answer", [Example(question.inputs, outputs)]))
            return True
        run.state.lessons.append(Lesson(source="skipped", inputs=list(question.inputs)))
        run.save()
    return False
