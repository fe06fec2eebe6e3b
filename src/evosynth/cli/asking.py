"""`solve --ask`: questions on standard error, and answers from standard input."""

import sys
from collections.abc import Callable

from evosynth.api.evidence import Question
from evosynth.api.verdict import opinions
from evosynth.core.errors import InputError
from evosynth.core.types import Column, Signature, Value
from evosynth.problem.given import as_result, typed_text

_HELP = 'Type the right output. An empty line skips the question, "" is an empty text, and Ctrl-D ends the questions.'


def asker(signature: Signature, clear_progress: Callable[[], object]) -> Callable[[Question], Value]:
    is_first = True

    def ask(question: Question) -> Value:
        nonlocal is_first
        clear_progress()
        given = ", ".join(f"{c.name} = {value!r}" for c, value in zip(signature.inputs, question.inputs, strict=True))
        print(*[_HELP] * is_first, f"For {given}, {opinions(question)}.", sep="\n", file=sys.stderr)
        is_first, outputs = False, []
        for column in signature.outputs:
            if (value := _read(column)) is None:
                return None
            outputs.append(value)
        return as_result(tuple(outputs))

    return ask


def _read(column: Column) -> Value:
    while True:
        print(f"{column.name}? ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        text = line.rstrip("\r\n")
        if not (line and sys.stdin.isatty()):  # no terminal has echoed it
            print(text, file=sys.stderr)
        if not line:
            raise EOFError
        try:
            return typed_text(text, column) if text else None
        except InputError as error:
            print(f"{error}; try again.", file=sys.stderr)
