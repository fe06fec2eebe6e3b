"""Writes the reference page: `python -m evosynth.push.reference > docs/push-instructions.md`."""

import itertools
from collections.abc import Iterator

from evosynth.push.instructions.definition import Clause, Instruction
from evosynth.push.instructions.table import BUILT_IN
from evosynth.push.native.memory import STACKS

_PREFACE = """\
# Push instructions

Generated from the definitions by `python -m evosynth.push.reference`. [push.md](push.md) describes the machine.

An effect lists what is popped, then what is pushed. What is popped is called `a`, `b` and `c` from left to right, and
of two items of one stack the later is nearer the top. Where an instruction has several rows, the first that applies
is used. If none does, nothing changes. Helpers such as `clamp` are in `src/evosynth/push/plain.py`.

*Blocks* is how many the instruction's gene opens. † marks an instruction that Clojush gained after March 2016.\
"""


def reference_page() -> str:
    lines = [_PREFACE]
    for group, members in itertools.groupby(sorted(BUILT_IN, key=_order), _group):
        lines += ["", f"## {group}", "", "| Instruction | Blocks | Effect | Meaning |", "|---|---|---|---|"]
        lines += [row for instruction in members for row in _rows(instruction)]
    return "\n".join(lines)


def _group(instruction: Instruction) -> str:
    return next((stack for stack in STACKS if instruction.name.startswith(f"{stack}_")), "input, output and tags")


def _order(instruction: Instruction) -> tuple[int, str]:
    return (*STACKS, _group(instruction)).index(_group(instruction)), instruction.name


def _rows(instruction: Instruction) -> Iterator[str]:
    name = f"`{instruction.name}{'N' * instruction.numbered}`{'' if instruction.in_2016 else ' †'}"
    heading = f"{name} | {instruction.opens or ''}"
    for clause in instruction.clauses:
        yield f"| {heading} | {' '.join((*clause.takes, '→', *clause.gives))} | {_meaning(clause)} |"
        heading = "|"


def _meaning(clause: Clause) -> str:
    parts = [f"if `{clause.when.python}`"] if clause.when else []
    if clause.values:
        parts.append(f"gives `{', '.join(value.python for value in clause.values)}`")
    if clause.then:
        parts.append(f"does `{clause.then.python}`")
    return "; ".join(parts)


if __name__ == "__main__":
    print(reference_page())
