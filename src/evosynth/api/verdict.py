"""A result and its evidence, in words and as JSON."""

import math
import re
import reprlib
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from evosynth.api.evidence import Evidence, Question, Refusal
from evosynth.api.program import Fault, Program, Score
from evosynth.core.types import Value
from evosynth.problem.given import Inputs

if TYPE_CHECKING:
    from evosynth.api.result import Result

FAILURES_SHOWN, _INPUTS_KEPT = 10, 20


def verdict_lines(result: "Result") -> Iterator[str]:
    yield headline(result)
    yield from _failures(result.train)
    yield from evidence_lines(result)


def headline(result: "Result") -> str:
    train, ending = result.train, "Interrupted" if result.interrupted else "Solved" if result.solved else "Not solved"
    generations = f"{result.generations:,} generation{'s' * (result.generations != 1)}"
    effort = f"{result.seconds:.1f} s ({generations}, seed {result.seed})"
    passes = f"{train.passed:,} of {train.total:,} examples{'' if result.solved else train.error_clause}"
    added = result.added + train.total - len(result.examples)
    passes += f", of which the run added {added:,}" if added else ""
    return f"{ending} after {effort}: the function {f'passes {passes}' if train.is_checked else 'was not checked'}."


def evidence_lines(result: "Result") -> Iterator[str]:
    if result.wrong_rows:
        yield f"Taken to be wrong: {', '.join(result.wrong_rows)}."
    for index in range(len(result.examples) - result.added, len(result.examples)):
        if (place := result.examples.place(index)).startswith("answer"):
            inputs, outputs = (", ".join(map(repr, side)) for side in result.examples.rows[index])
            yield f"Your {place}, to add to your examples: {inputs} gives {outputs}"
    if test := result.test:
        yield f"It passes {test.passed:,} of {test.total:,} test examples{test.error_clause}."
        yield from _failures(test)
    if result.solved:
        yield from _doubts(result.evidence, sought=bool(result.settings.rivals) and not result.interrupted)
    if result.evidence.refusals:
        yield refusal_line(result.evidence.refusals)
    if result.alternatives:
        yield "Alternatives, the smallest first:"
    for each in result.alternatives:
        yield f"  Size {each.size}: passes {each.train.passed:,} of {each.train.total:,}{each.train.error_clause}."
        yield _indented(each.program)


def _failures(score: Score) -> Iterator[str]:
    for failure in score.failures[:FAILURES_SHOWN]:
        expected = "" if failure.expected is None else f"; expected {brief(failure.expected)}"
        yield f"  {failure.place}: for {listed(failure.inputs)} it {failure.outcome[:100]}{expected}"
    if len(score.failures) > FAILURES_SHOWN:
        yield f"  and {len(score.failures) - FAILURES_SHOWN:,} more"


def _doubts(evidence: Evidence, sought: bool) -> Iterator[str]:
    if evidence.verified:
        yield f"It was then right on all {evidence.verified:,} fresh inputs that it was tested on."
    elif evidence.verified is not None:
        yield "It was not tested on fresh inputs: time ran out, or there were none left."
    if evidence.rivals:
        count = len(evidence.rivals)
        others = "Another short program also fits" if count == 1 else f"{count} other short programs also fit"
        yield f"{others}, with other answers on inputs like yours:"
        for question in evidence.disagreements:
            yield f"  for {listed(question.inputs)}: {opinions(question)}"
        for number, rival in enumerate(evidence.rivals, 1):
            yield f"  Rival {number} differs on {rival.differences} of {evidence.compared} fresh inputs:"
            yield _indented(rival.program)
        yield "If the function's answers are not the ones you meant, add these inputs as examples, or use --ask."
    elif evidence.compared:
        yield (
            f"A short search found no other fitting program that differs on {evidence.compared} fresh inputs. "
            "There may still be one."
        )
    elif sought and evidence.verified is None:
        yield "It was not compared with other programs that may also fit."
    if evidence.faults:
        share = f"{len(evidence.faults)} of {evidence.compared or 'the'} fresh inputs"
        yield f"It raises or gives no answer on {share}, such as {listed(evidence.faults[0])}."


def opinions(question: Question) -> str:
    ours, *theirs = ("no answer" if isinstance(answer, Fault) else brief(answer) for answer in question.answers)
    others = (f"rival {number} gives {answer}" for number, answer in enumerate(theirs, 1) if answer != ours)
    return ", ".join([f"the function gives {ours}", *others])


def refusal_line(refusals: Sequence[Refusal]) -> str:
    first = min(refusals, key=lambda refusal: len(repr(refusal.inputs)))
    count = f"{len(refusals):,} input{'s, which were' if len(refusals) > 1 else ', which was'}"
    return f"The oracle gave no output for {count} left out: for {listed(first.inputs)} it {first.reason[:200]}"


def _indented(program: Program) -> str:
    """Without the lines that say nothing new."""
    body = re.sub(rf"\A(# Partial.*\n)?((?s:def {program.name}\(.*?):\n)?", "", program.listing)
    return textwrap.indent(textwrap.dedent("\n".join(filter(None, body.split("\n")))), "      ")


def brief(value: Value) -> str:
    writer = reprlib.Repr()
    writer.maxstring, writer.maxlist, writer.maxtuple = 80, 20, 12
    return writer.repr(value)


def listed(inputs: Inputs) -> str:
    return ", ".join(map(brief, inputs))


def summary(result: "Result") -> dict[str, Any]:
    """What `solve --json` prints."""
    names = ("solved", "source", "seed", "seconds", "generations", "executions")
    evidence, first_added = result.evidence, len(result.examples) - result.added
    return {
        **{name: getattr(result, name) for name in names},
        **{name: _counts(score) for name, score in (("train", result.train), ("test", result.test)) if score},
        "wrong_rows": result.wrong_rows,
        "added": [row._asdict() for row in result.examples.rows[first_added:]],
        "evidence": {
            "compared": evidence.compared,
            "rivals": [{"source": each.program.source, "differences": each.differences} for each in evidence.rivals],
            "disagreements": [
                {"inputs": each.inputs, "answers": _plain(each.answers)} for each in evidence.disagreements
            ],
            "faults": evidence.faults[:_INPUTS_KEPT],
            "verified": evidence.verified,
            "refusals": [{"inputs": each.inputs, "reason": each.reason} for each in evidence.refusals[:_INPUTS_KEPT]],
        },
        "alternatives": [
            {"source": each.program.source, "size": each.size, "train": _counts(each.train)}
            | {"rms_error": _plain(each.train.rms_error)}
            for each in result.alternatives
        ],
    }


def _counts(score: Score) -> dict[str, int]:
    return {"passed": score.passed, "total": score.total}


def _plain(value: Value) -> Value:
    """JSON has no faults, infinities or NaN."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, Fault) or (isinstance(value, float) and not math.isfinite(value)) else value
