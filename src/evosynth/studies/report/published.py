"""Published successes of PushGP, in 100 runs. They are baselines: later work reports more, above all on PSB1."""

from typing import NamedTuple

RUNS = 100


class Source(NamedTuple):
    method: str
    citation: str
    budget: str


_SUITE_2015 = (
    "Helmuth and Spector, General Program Synthesis Benchmark Suite, GECCO 2015, Table 3",
    "1000 programs for 200 or 300 generations, which is 5 to 60 million executions",
)
_PSB1_SOURCES = (Source("PushGP 2015, lexicase", *_SUITE_2015), Source("PushGP 2015, tournament", *_SUITE_2015))
_PSB1 = {
    "psb1/checksum": (0, 0),
    "psb1/collatz-numbers": (0, 0),
    "psb1/compare-string-lengths": (7, 3),
    "psb1/count-odds": (8, 0),
    "psb1/digits": (7, 0),
    "psb1/double-letters": (6, 0),
    "psb1/even-squares": (2, 0),
    "psb1/for-loop-index": (1, 0),
    "psb1/grade": (4, 0),
    "psb1/last-index-of-zero": (21, 8),
    "psb1/median": (45, 7),
    "psb1/mirror-image": (78, 46),
    "psb1/negative-to-zero": (45, 10),
    "psb1/number-io": (98, 68),
    "psb1/pig-latin": (0, 0),
    "psb1/replace-space-with-newline": (51, 8),
    "psb1/scrabble-score": (2, 0),
    "psb1/small-or-large": (5, 3),
    "psb1/smallest": (81, 75),
    "psb1/string-differences": (0, 0),
    "psb1/string-lengths-backwards": (66, 7),
    "psb1/sum-of-squares": (6, 2),
    "psb1/super-anagrams": (0, 0),
    "psb1/syllables": (18, 1),
    "psb1/vector-average": (16, 14),
    "psb1/vectors-summed": (1, 0),
    "psb1/wallis-pi": (0, 0),
    "psb1/word-stats": (0, 0),
    "psb1/x-word-lines": (8, 0),
}

_PSB2_SOURCES = (
    Source("PushGP 2021, lexicase", "Helmuth and Kelly, PSB2, GECCO 2021, Table 3", "60 million executions"),
    Source(
        "PushGP 2025, down-sampled",
        "Hernandez et al., GP and LLMs for Program Synthesis: No Clear Winners, GPTP 2025, the authors' result file",
        "60 million executions",
    ),
)
_PSB2 = {
    "psb2/basement": (1, 1),
    "psb2/bouncing-balls": (0, 3),
    "psb2/bowling": (0, 0),
    "psb2/camel-case": (1, 1),
    "psb2/coin-sums": (2, 17),
    "psb2/cut-vector": (0, 1),
    "psb2/dice-game": (0, 3),
    "psb2/find-pair": (4, 19),
    "psb2/fizz-buzz": (25, 82),
    "psb2/fuel-cost": (50, 56),
    "psb2/gcd": (8, 14),
    "psb2/indices-of-substring": (0, 1),
    "psb2/leaders": (0, 0),
    "psb2/luhn": (0, 0),
    "psb2/mastermind": (0, 0),
    "psb2/middle-character": (57, 75),
    "psb2/paired-digits": (8, 18),
    "psb2/shopping-list": (0, 0),
    "psb2/snow-day": (4, 12),
    "psb2/solve-boolean": (5, 6),
    "psb2/spin-words": (0, 0),
    "psb2/square-digits": (0, 0),
    "psb2/substitution-cipher": (60, 77),
    "psb2/twitter": (31, 56),
    "psb2/vector-distance": (0, 0),
}


def published(benchmark: str | None) -> dict[Source, int]:
    for sources, counts in ((_PSB1_SOURCES, _PSB1), (_PSB2_SOURCES, _PSB2)):
        if benchmark in counts:
            return dict(zip(sources, counts[benchmark], strict=True))
    return {}
