"""Shrink a program's tree without making it worse on any case."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from evosynth.core.workers import Workers
from evosynth.push.program import Program
from evosynth.push.scoring import Scorer
from evosynth.push.tree import Call, Item, Literal, tokens

Token: TypeAlias = Literal | Call | str
Cut: TypeAlias = frozenset[int]
"""Positions of tokens."""

_TELLING_CASES = 6
_LONGEST_RUN = 6


def simplify_program(
    program: Program, scorer: Scorer, workers: Workers, tolerance: float = 0.0, attempts: int = 10_000
) -> Iterator[Program]:
    """Ever smaller programs. No error grows, except within `tolerance`.

    The edits are tried in order: delete a point or unwrap a block, as Clojush does; delete a run of neighbours; make
    two single edits at once. It ends when no edit helps, or after `attempts` candidates.
    """
    every = scorer.all_cases
    allowed = np.maximum(scorer.errors([program], workers), tolerance).reshape(len(every), -1)
    telling = every[:0]  # the latest cases to reject a candidate, which the next one meets first

    def is_no_worse(candidate: Program) -> bool:
        nonlocal telling
        for cases in (telling, every):
            worse = scorer.errors([candidate], workers, cases).reshape(allowed[cases].shape) > allowed[cases]
            if worse.any():
                if cases is every:
                    telling = np.append(telling, worse.any(axis=1).argmax())[-_TELLING_CASES:]
                return False
        return True

    flat, resume = list(tokens(program.tree)), 0
    while True:
        for cut in itertools.islice(_cuts(flat, resume), attempts):
            attempts -= 1
            kept = [token for position, token in enumerate(flat) if position not in cut]
            if is_no_worse(candidate := Program(_tree(kept))):
                flat, resume = kept, min(cut)
                yield candidate
                break
        else:
            return


def _cuts(flat: Sequence[Token], resume: int) -> Iterator[Cut]:
    """Single edits go round from where the last one succeeded, so that failures are not tried again at once."""
    closers, opened = {}, []
    for position, token in enumerate(flat):
        if token == "(":
            opened.append(position)
        else:
            closers[opened.pop() if token == ")" else position] = position
    starts = sorted(closers.keys() - {0}, key=lambda start: (start < resume, start))
    singles: list[Cut] = []
    for start in starts:
        for cut in dict.fromkeys([frozenset(range(start, closers[start] + 1)), frozenset((start, closers[start]))]):
            singles.append(cut)
            yield cut
    for start in starts:
        stop = closers[start] + 1
        for _ in range(_LONGEST_RUN - 1):
            if stop in closers:
                stop = closers[stop] + 1
                yield frozenset(range(start, stop))
    for gap in range(1, len(singles)):
        yield from (first | second for first, second in zip(singles, singles[gap:], strict=False))


def _tree(flat: Sequence[Token]) -> Item:
    blocks: list[list[Item]] = [[]]
    for token in flat:
        if token == "(":
            blocks.append([])
        else:
            item = tuple(blocks.pop()) if isinstance(token, str) else token
            blocks[-1].append(item)
    return blocks[0][0]
