"""Shrink a program's tree while its errors stay exactly as they are."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from evosynth.core.workers import Workers
from evosynth.push.program import Program
from evosynth.push.scoring import Scorer
from evosynth.push.tree import Call, Item, Literal, tokens

Token: TypeAlias = Literal | Call | str
Cut: TypeAlias = frozenset[int]
"""Positions of tokens."""


def simplify_program(program: Program, scorer: Scorer, attempts: int = 5000) -> Program:
    """Clojush's edits, in order instead of at random: delete a point or unwrap a block, and then two of those at once.

    It stops when no edit helps, or after `attempts` candidates.
    """
    workers, flat = Workers(), list(tokens(program.tree))
    wanted = scorer.errors([program], workers)
    resume = 0
    while True:
        for cut in itertools.islice(_cuts(flat, resume), attempts):
            attempts -= 1
            kept = [token for position, token in enumerate(flat) if position not in cut]
            candidate = Program(_tree(kept))
            if (scorer.errors([candidate], workers) == wanted).all():
                program, flat, resume = candidate, kept, min(cut)
                break
        else:
            return program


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
