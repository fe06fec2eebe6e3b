"""The PSB1 problems whose arguments are strings."""

import string
from collections import Counter
from dataclasses import replace
from functools import partial
from random import Random

from evosynth.benchmarks.declare import (
    BASIC,
    CHARACTERS,
    EDITS,
    LOWER,
    MISMATCH,
    PRINTABLE,
    TEXT,
    VISIBLE,
    cycled,
    differences,
    half_up,
    lines,
    mixture,
    orderings,
    psb,
    spellings,
)
from evosynth.benchmarks.problem import Drawn, Listed
from evosynth.problem.hints import Binding, RandomBoolean, RandomCharacter, RandomInteger, RandomText
from evosynth.problem.measures import Distance, Measure

_CHARACTER = RandomCharacter(TEXT)


@psb(
    edges=["", "\n", "\t", "@@", "? ", "~~~", "sum", "a\nb", " " * 50, "~" * 50, cycled("Check 1\t", 50), *PRINTABLE],
    groups=[
        Drawn(55, 500, RandomText(2, 2, TEXT)),
        Drawn(50, 500, RandomText(3, 3, TEXT)),
        Drawn(89, 1000, RandomText(2, 50, TEXT)),
    ],
    errors=[EDITS, Measure(0, Distance.LAST_CHARACTER, 1000)],
    printed=True,
    stacks=CHARACTERS,
    constants=["Check sum is ", 64],
    characters=" ",
    random_constants=[RandomInteger(-128, 128), _CHARACTER],
    steps=1500,
    genome=800,
)
def checksum(text: str) -> str:
    return f"Check sum is {chr(32 + sum(map(ord, text)) % 64)}"


_LINE = RandomText(0, 49, TEXT)


@psb(
    edges=[
        ("", "", ""),
        *orderings("", "z", "yx"),
        *(case for other in ("k", "a longer line") for case in orderings("", "", other)),
        *(
            case
            for twice, once in [("ab", "cde"), ("seven 7", "?"), ("#" * 48, "+" * 49)]
            for case in orderings(twice, twice, once)
        ),
    ],
    groups=[
        Drawn(3, 100, lambda random: (_LINE.draw(random),) * 3),
        Drawn(25, 200, lambda random: tuple(sorted((_LINE.draw(random) for _ in range(3)), key=len))),
        Drawn(50, 700, (_LINE,) * 3),
    ],
    errors=[MISMATCH],
    stacks=f"{BASIC} string",
    random_constants=[RandomBoolean()],
    steps=600,
    genome=400,
)
def compare_string_lengths(a: str, b: str, c: str) -> bool:
    return len(a) < len(b) < len(c)


@psb(
    edges=[
        "",
        *"aZ!7 \n",
        *spellings("m!%", 2),
        "Go!",
        "! !",
        "x\ty",
        "@[`{",
        "Az az",
        "Stop! Wait!",
        *(cycled(pattern, 20) for pattern in ("!", "w", "Q", " ", "4", "k!", "!?", "T-", "ab\n", "Hi! 5 ")),
    ],
    groups=[Drawn(68, 1000, RandomText(1, 20, TEXT))],
    errors=[EDITS],
    printed=True,
    stacks=CHARACTERS,
    characters="!",
    steps=1600,
    genome=800,
)
def double_letters(text: str) -> str:
    return "".join(character * (3 if character == "!" else 1 + character.isalpha()) for character in text)


_SENTENCE = RandomText(3, 50, mixture((1, " "), (4, LOWER)), tidy=True)


@psb(
    edges=[
        "",
        *"aeiouybz",
        *spellings("ot", 2),
        *(f"{a} {b}" for a in "un" for b in "ik"),
        "ay",
        "yes",
        "egg",
        "string",
        "rhythm",
        "queue",
        "an old oak",
        "the wet dog",
        "we eat figs at noon",
        *(cycled(pattern, 49) for pattern in ("a", "p", "e ", "g ", "up to ")),
        cycled("abcde", 50),
        cycled("ladle ", 50),
    ],
    groups=[Drawn(167, 1000, _SENTENCE)],
    errors=[EDITS],
    printed=True,
    stacks=CHARACTERS,
    constants=["ay", "aeiou"],
    characters=" aeiou",
    random_constants=[_CHARACTER, replace(_SENTENCE, shortest=0, longest=20)],
    genome=1000,
)
def pig_latin(sentence: str) -> str:
    return " ".join((word if word[0] in "aeiou" else word[1:] + word[0]) + "ay" for word in sentence.split())


_SPACED = mixture((1, " "), (4, PRINTABLE))


@psb(
    edges=[
        "",
        *spellings("k ", 1, 2, 3),
        "#",
        "Z",
        "9;",
        "two words",
        " a  b   c ",
        *(cycled(pattern, 20) for pattern in (" ", "w", "~", "x ", " x", "ab ", "  7", "(no)", "Far, far ", "a   ")),
    ],
    groups=[Drawn(70, 1000, RandomText(2, 20, _SPACED))],
    errors=[EDITS, Measure(1, Distance.DIFFERENCE, 1000)],
    printed=True,
    stacks=CHARACTERS,
    characters=" \n",
    random_constants=[_CHARACTER, RandomText(0, 20, _SPACED)],
    steps=1600,
    genome=800,
)
def replace_space_with_newline(text: str) -> tuple[str, int]:
    return text.replace(" ", "\n"), len(text) - text.count(" ")


_TILES = {1: "aeilnorstu", 2: "dg", 3: "bcmp", 4: "fhvwy", 5: "k", 8: "jx", 10: "qz"}
_SCORES = [sum(score for score, tiles in _TILES.items() if chr(code).lower() in tiles) for code in range(127)]


@psb(
    edges=[
        "",
        *LOWER,
        *" \n@[`{3",
        "ox",
        "Ox",
        "OX",
        "a b",
        "1 + 1",
        "Jump!",
        "quartz",
        "FJORD",
        "wh\tiz",
        *(cycled(pattern, 20) for pattern in ("z", "Q", "e", " ", "k?", LOWER, LOWER[::-1].upper())),
    ],
    groups=[Drawn(150, 974, RandomText(2, 20, TEXT)), Listed(0, 26, string.ascii_uppercase)],
    errors=differences(1000),
    stacks=f"{CHARACTERS} vector_integer",
    constants=[_SCORES],
    genome=1000,
)
def scrabble_score(text: str) -> int:
    return sum(_SCORES[ord(character)] for character in text)


def _misspelt(word: str, alphabet: str, rate: float, random: Random) -> str:
    return "".join(random.choice(alphabet) if random.random() < rate else character for character in word)


def _near_copies(shortest: int, random: Random) -> tuple[str, ...]:
    word = RandomText(shortest, 10, VISIBLE).draw(random)
    cut = random.choice([0, 0, 0, 1, 1, random.randint(0, len(word))])
    return tuple(random.sample([word, _misspelt(word, VISIBLE, 0.4, random)[: len(word) - cut]], 2))


@psb(
    edges=[
        *((a, b) for a in ("", "p", "q", "pq") for b in ("", "p", "qp", "pq")),
        *orderings("cart", "card"),
        *orderings("Same", "same"),
        *orderings("prefix", "prefixed"),
        *orderings("0123456789", "1234567890"),
        *orderings("!" * 10, "!" * 9 + "~"),
        ("equal", "equal"),
        ("#" * 10, ""),
        ("a-b-c-d-e-", "a+b+c+d+e+"),
        ("012", "2"),
    ],
    groups=[Drawn(170, 0, partial(_near_copies, 2)), Drawn(0, 2000, partial(_near_copies, 1))],
    errors=[EDITS, Measure(0, Distance.MATCHING_LINES, pattern="# ? ?")],
    printed=True,
    stacks=CHARACTERS,
    characters=" \n",
    random_constants=[RandomInteger(-10, 10)],
    genome=1000,
)
def string_differences(a: str, b: str) -> str:
    return lines(f"{place} {x} {y}" for place, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)


def _near_anagrams(random: Random) -> tuple[str, str]:
    word = RandomText(1, 20, LOWER).draw(random)
    part = "".join(random.sample(_misspelt(word, LOWER, 0.1, random), random.randint(1, len(word))))
    return (word, part) if random.random() < 0.2 else (part, word)


@psb(
    edges=[
        *((a, b) for a in ("", "n", "nn", "no") for b in ("", "n", "o", "on")),
        *orderings("stone", "notes"),
        *orderings("pepper", "per"),
        *orderings("aab", "abb"),
        *orderings("tar", "carts"),
        *orderings("v" * 20, "v" * 19),
        *orderings(LOWER[:20], LOWER[19::-1]),
        *orderings(LOWER[:20], LOWER[1:21]),
    ],
    groups=[Drawn(170, 2000, _near_anagrams)],
    errors=[MISMATCH],
    stacks=CHARACTERS,
    random_constants=[RandomBoolean(), RandomInteger(-1000, 1000), _CHARACTER],
    steps=1600,
    genome=800,
)
def super_anagrams(x: str, y: str) -> bool:
    return Counter(x) <= Counter(y)


_VOWELLED = mixture((1, "aeiouy"), (4, "".join(character for character in PRINTABLE if not character.isupper())))


@psb(
    edges=[
        "",
        *"aeiouyt 8",
        "oo",
        "myth",
        "a queue?",
        *(cycled(pattern, 20) for pattern in ("u", "s", "aeiouy", "la ")),
    ],
    groups=[Drawn(83, 1000, RandomText(1, 20, _VOWELLED))],
    errors=[EDITS, Measure(0, Distance.LAST_INTEGER, 1000)],
    printed=True,
    stacks=CHARACTERS,
    constants=["The number of syllables is ", "aeiouy"],
    characters="aeiouy",
    random_constants=[_CHARACTER, RandomText(0, 20, _VOWELLED)],
    steps=1600,
    genome=800,
)
def syllables(text: str) -> str:
    return f"The number of syllables is {sum(character in 'aeiouy' for character in text)}"


_STOPS = ".?!"
_PROSE = RandomText(1, 100, mixture((4, "\t"), (9, "\n"), (40, " "), (21, _STOPS), (126, VISIBLE)))
_SENTENCES, _AVERAGE = "number of sentences: ", "average sentence length: "


def _with_a_stop(random: Random) -> str:
    text = _PROSE.draw(random)
    if not set(text).isdisjoint(_STOPS):
        return text
    place = random.randrange(len(text))
    return text[:place] + random.choice(_STOPS) + text[place + 1 :]


@psb(
    edges=[
        *(
            shape.replace(".", stop)
            for shape in (".", "w.", ".w", " .", ".\n", "a b.", "..", "Yes.\tNo.")
            for stop in _STOPS
        ),
        "?!.",
        "no stop after this. one",
        "One. Two more? Then three more!",
        "a\nbb\n\nccccc.",
        "3.14 is near pi",
        *(cycled(pattern, 100) for pattern in (".", "! ", "a?\n", "Rain fell. ")),
        "x" * 99 + ".",
        "i " * 49 + "i?",
        " " * 99 + "!",
    ],
    groups=[Drawn(64, 1000, _with_a_stop)],
    errors=[
        EDITS,
        Measure(0, Distance.INTEGER_AFTER, 10000, pattern=_SENTENCES),
        Measure(0, Distance.DECIMAL_AFTER, 10000, decimals=4, pattern=_AVERAGE),
    ],
    tolerance=0.02,
    printed=True,
    stacks=f"{CHARACTERS} float vector_float vector_integer vector_string",
    tag_stacks=CHARACTERS,
    instructions="file_readchar file_readline file_EOF " * 2 + "file_begin",
    constants=[[], "words of length ", ": ", _SENTENCES, _AVERAGE],
    characters=_STOPS + " \t\n",
    random_constants=[RandomInteger(-100, 100)],
    binding=Binding.FILE,
    steps=6000,
    genome=800,
)
def word_stats(file_text: str) -> str:
    sizes, sentences = Counter(map(len, file_text.split())), sum(map(file_text.count, _STOPS))
    counts = [f"words of length {size}: {sizes[size]}" for size in range(1, max(sizes) + 1)]
    return lines([*counts, f"{_SENTENCES}{sentences}", f"{_AVERAGE}{half_up(sizes.total() / sentences, 10)}"])


_PARAGRAPH = RandomText(1, 100, mixture((3, " "), (1, "\n"), (16, PRINTABLE)))
_WIDTHS = [1, 2, 3] * 3 + [4, 5] * 2 + [6, 7, 8, 9, 10]


@psb(
    edges=[
        *(
            (text, x)
            for text in ("", " ", "\n", "w", " w\n", "up on", "a\nb  c", "to be\n\nor not ")
            for x in (1, 2, 3)
        ),
        *(("one 2 three 4 five 6 seven 8 nine 10", x) for x in range(1, 11)),
        *((cycled(pattern, 100), x) for pattern in ("o ", "-\n", "$", " \n") for x in (1, 4, 10)),
    ],
    groups=[Drawn(104, 2000, lambda random: (_PARAGRAPH.draw(random), random.choice(_WIDTHS)))],
    errors=[EDITS, Measure(0, Distance.NEWLINES), Measure(0, Distance.WORDS_PER_LINE, argument=1)],
    printed=True,
    stacks=CHARACTERS,
    characters=" \n",
    steps=1600,
    genome=800,
)
def x_word_lines(text: str, x: int) -> str:
    words = text.split()
    return lines(" ".join(words[start : start + x]) for start in range(0, len(words), x))
