"""Tests a program on fresh inputs, against the user's oracle, check or loss, and gives the counterexamples."""

import copy
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from evosynth.api.clock import Clock
from evosynth.api.evidence import Refusal
from evosynth.api.fresh import Fresh
from evosynth.api.guidance import Guidance
from evosynth.api.program import Failure, Fault, Program
from evosynth.api.settings import Settings
from evosynth.core.bulk import bulk
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.types import Value, is_value
from evosynth.problem.examples import Example, Examples
from evosynth.problem.given import Inputs, as_result, as_row, typed_rows
from evosynth.problem.table import shown
from evosynth.problem.tolerance import absolute_floor, matches

_FIRST_EXAMPLES = 48
"""An oracle tops the examples up to this many, since constants are read off them."""
_FIRST_BATCH, _LARGEST_BATCH, _BATCH_BULK = 60, 1000, 200_000
_FIRST_SHARE = 0.25
"""Of the time limit, for all that the oracle does before the search."""
_LAST_LOOK_SECONDS = 0.1
"""A program that is found at the deadline is still examined for this long."""
_ENOUGH_FAILURES = 8
_MOST_COMPARED = 200
"""Of the given examples, with the oracle or the check."""
_LINES = 0.008
"""Searches for a threshold, for each fresh input."""


@dataclass(slots=True)
class Findings:
    verified: int = 0
    labelled: list[Example] = field(default_factory=list)
    unlabelled: list[Inputs] = field(default_factory=list)

    @property
    def failures(self) -> int:
        return len(self.labelled) + len(self.unlabelled)


def shown_inputs(inputs: Inputs) -> str:
    return ", ".join(map(shown, inputs))


class Examiner:
    def __init__(self, given: Examples, settings: Settings, guidance: Guidance, clock: Clock) -> None:
        self._given, self._settings, self._guidance, self._clock = given, settings, guidance, clock
        self._until = _FIRST_SHARE * settings.seconds
        self._fresh, self._floor = Fresh(given, guidance), absolute_floor(given)
        self._labels: dict[str, Example | Refusal] = {}
        inputs = zip(*(row.inputs for row in given.rows), strict=True)
        self._never_empty = [place for place, column in enumerate(inputs) if "" not in column and [] not in column]

    def _has_time(self, _: object = None) -> bool:
        return self._clock.seconds < self._until

    def wrong_rows(self) -> list[int]:
        """The given examples that the user's own functions contradict. More than `wrong_rows` are refused."""
        given, wrong = self._given, []
        step = 1 if self._settings.wrong_rows else -(-len(given) // _MOST_COMPARED)
        for index in itertools.takewhile(self._has_time, range(0, len(given), step)):
            if complaint := self._contradiction(given.rows[index]):
                wrong.append(index)
                if len(wrong) > self._settings.wrong_rows:
                    raise InputError(f"{given.place(index)}: for {shown_inputs(given.rows[index].inputs)} {complaint}")
        return wrong

    def _contradiction(self, example: Example) -> str:
        expected = as_result(example.outputs)
        if self._guidance.oracle:
            label = self._label(example.inputs)
            if isinstance(label, Refusal):
                raise InputError(f"for {shown_inputs(example.inputs)} the oracle {label.reason}")
            if not self._is_right(expected, label):
                return f"the oracle gives {shown(as_result(label.outputs))}, but the example has {shown(expected)}"
        objection = self._objection(example.inputs, expected)[1]
        return objection and f"the example has {shown(expected)}, {objection}"

    def first_examples(self, key: Key) -> list[Example]:
        wanted = max(0, _FIRST_EXAMPLES - len(self._given)) if self._guidance.oracle else 0
        known = {repr(row.inputs) for row in self._given.rows} if wanted else set()
        inputs = itertools.islice(self._fresh.inputs(known, Random(key.word)), 4 * wanted)
        labels = map(self._label, itertools.takewhile(self._has_time, inputs))
        found = list(itertools.islice((label for label in labels if isinstance(label, Example)), wanted))
        if not found and len(self.refusals) >= _ENOUGH_FAILURES:
            first = self.refusals[0]
            raise InputError(
                f"the oracle answered none of {len(self.refusals)} fresh inputs; for {shown_inputs(first.inputs)} "
                f"it {first.reason}. Give it inputs of your own, or a generator"
            )
        return found

    def examine(self, program: Program, known: Sequence[Inputs], key: Key, seconds: float) -> Findings:
        """On inputs other than the known ones. One key gives the same inputs, but for those near its thresholds."""
        findings, self._until = Findings(), self._clock.seconds + max(seconds, _LAST_LOOK_SECONDS)
        for batch in self._batches(program, set(map(repr, known)), key):
            for inputs, outcome in zip(batch, program.outcomes(batch), strict=True):
                if findings.failures >= _ENOUGH_FAILURES or not self._has_time():
                    return findings
                label = self._label(inputs) if self._guidance.oracle else None
                if isinstance(label, Example):
                    is_right = self._is_right(outcome, label)
                    findings.labelled += [] if is_right else [label]
                elif label is None and self._may_be_checked(inputs):
                    is_right = not self._objection(inputs, outcome)[0]
                    findings.unlabelled += [] if is_right else [inputs]
                else:
                    continue
                findings.verified += is_right
        return findings

    def _batches(self, program: Program, known: set[str], key: Key) -> Iterator[list[Inputs]]:
        count, size = self._settings.fresh_inputs, _FIRST_BATCH
        inputs = itertools.islice(self._fresh.inputs(known, Random(key.word)), count)
        while batch := list(itertools.islice(inputs, size)):
            yield sorted(batch, key=bulk)  # short counterexamples are quicker to run, and to read
            size = max(10, min(4 * size, _LARGEST_BATCH, _BATCH_BULK // bulk(batch[0])))
        if self._fresh.is_shaped:
            for function in (program.outcomes, *[self._oracle_outcomes] * bool(self._guidance.oracle)):
                edges = self._fresh.shape.edges(function, math.ceil(_LINES * count), Random(key.child("edges").word))
                new = {text: row for row in edges if (text := repr(row)) not in known}
                known.update(new)
                yield list(new.values())

    def _oracle_outcomes(self, rows: Sequence[Inputs]) -> list[Value]:
        labels = (self._label(row) if self._has_time() else None for row in rows)
        return [as_result(label.outputs) if isinstance(label, Example) else None for label in labels]

    def _may_be_checked(self, inputs: Inputs) -> bool:
        """Many properties hold for no output at all where an input is empty."""
        return not (self._fresh.is_shaped and any(inputs[place] in ("", []) for place in self._never_empty))

    def _is_right(self, outcome: Value, label: Example) -> bool:
        return matches(outcome, as_result(label.outputs), self._settings.tolerance, self._floor)

    @property
    def refusals(self) -> tuple[Refusal, ...]:
        return tuple(label for label in self._labels.values() if isinstance(label, Refusal))

    def _label(self, inputs: Inputs) -> Example | Refusal:
        if (text := repr(inputs)) not in self._labels:
            self._labels[text] = self._consult(inputs)
        return self._labels[text]

    def _consult(self, inputs: Inputs) -> Example | Refusal:
        assert self._guidance.oracle
        columns = self._given.signature.outputs
        try:
            output = self._guidance.oracle(*map(copy.copy, inputs))
        except Exception as error:
            return Refusal(inputs, f"raised {type(error).__name__}: {error}")
        row = as_row(output)
        if len(row) == len(columns) and all(
            is_value(*pair) for pair in zip(row, (c.type for c in columns), strict=True)
        ):
            return Example(inputs, tuple(map(copy.copy, row)))
        if not all(map(_can_be_held, row)):
            return Refusal(inputs, f"gave {shown(output)}, which no example can hold")
        try:
            return Example(inputs, typed_rows([output], columns, "")[0])
        except InputError:
            kinds = ", ".join(column.type.hint for column in columns)
            raise InputError(
                f"for {shown_inputs(inputs)} the oracle gave {shown(output)}, but the output is {kinds}; "
                "correct the oracle, or state the column's type"
            ) from None

    def error(self, inputs: Inputs, outputs: tuple[Value, ...]) -> float:
        """By the check and the loss."""
        return self._objection(inputs, as_result(outputs))[0]

    def objects_to(self, program: Program, rows: Sequence[Inputs]) -> bool:
        return any(self.violations(program, list(filter(self._may_be_checked, rows))))

    def violations(self, program: Program, rows: Sequence[Inputs]) -> Iterator[Failure]:
        for number, (inputs, outcome) in enumerate(zip(rows, program.outcomes(rows), strict=True), 1):
            if objection := self._objection(inputs, outcome)[1]:
                told = outcome.reason if isinstance(outcome, Fault) else f"gave {shown(outcome)}, {objection}"
                yield Failure(f"counterexample {number}", inputs, None, told)

    def _objection(self, inputs: Inputs, outcome: Value) -> tuple[float, str]:
        """An error, and a clause that explains it. Odd outputs make most checks raise, so that is only a failure."""
        check, loss = self._guidance.check, self._guidance.loss
        if isinstance(outcome, Fault):
            return math.inf, outcome.reason
        try:
            if check and not check(*map(copy.copy, (*inputs, outcome))):
                return math.inf if loss else 1.0, "which fails the check"
            error = float(loss(*map(copy.copy, (*inputs, outcome)))) if loss else 0.0
        except Exception as raised:
            return math.inf, f"on which the {'check' if check else 'loss'} raised {type(raised).__name__}: {raised}"
        if error < 0:
            raise InputError(f"for {shown_inputs((*inputs, outcome))} the loss is {error}; it must not be negative")
        return (math.inf if math.isnan(error) else error), f"whose loss is {error:.4g}" if error else ""


def _can_be_held(value: Value) -> bool:
    if isinstance(value, list):
        return all(map(_can_be_held, value))
    if isinstance(value, float):
        return math.isfinite(value)
    return value is not None and not isinstance(value, complex) and not (type(value) is int and abs(value) >= 2**63)
