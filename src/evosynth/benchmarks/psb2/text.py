"""The PSB2 problems whose arguments are strings."""

import itertools
import re
import string
from collections import Counter
from dataclasses import replace
from functools import partial
from random import Random

from evosynth.benchmarks.declare import (
    CHARACTERS,
    LOWER,
    MISMATCH,
    PRINTABLE,
    UMAD,
    VISIBLE,
    cycled,
    differences,
    edits,
    psb,
    spellings,
)
from evosynth.benchmarks.problem import Drawn
from evosynth.problem.hints import Binding, RandomCharacter, RandomInteger, RandomText, RandomWords

_LETTER = RandomCharacter(LOWER[:-1])  # Clojush's generator stops at y
_BALLS = "-123456789X"


def _two_balls(first: int, second: int) -> str:
    return f"{first}/" if first < 10 == first + second else _BALLS[first] + _BALLS[second]


def _game(random: Random) -> str:
    game = ""
    for _ in range(10):
        first = random.randint(0, 10)
        game += "X" if first == 10 else _two_balls(first, random.randint(0, 10 - first))
    if game[-1] == "X":
        return game + _two_balls(random.randint(0, 10), random.randint(0, 10))
    return game + random.choice(_BALLS) if game[-1] == "/" else game


@psb(
    edges=[
        *(frame * 10 for frame in ("--", "1-", "-9", "45")),
        "X" * 12,
        "9/" * 10 + "9",
        "-/" * 10 + "-",
        "X3/" * 5 + "X",
        *(start + "--" * 8 for start in ("X--", "X26", "7/--", "7/26", "XX")),
        *("--" * 9 + end for end in ("8-", "2/-", "2/6", "2/X", "X--", "X4/", "XX3", "XXX")),
    ],
    groups=[Drawn(179, 2000, _game)],
    errors=differences(1e6),
    stacks=CHARACTERS,
    instructions="string_bowling_atoi",
    constants=[10],
    characters=_BALLS + "/",
    random_constants=[RandomInteger(-10, 9)],
    weights=(28, 1),
)
def bowling(rolls: str) -> int:
    pins: list[int] = []
    for ball in rolls.replace("0", "-"):
        pins.append(10 - pins[-1] if ball == "/" else _BALLS.index(ball))
    score = 0
    for _ in range(10):
        strike = pins[0] == 10
        score += sum(pins[: 3 if strike or pins[0] + pins[1] == 10 else 2])
        pins = pins[1 if strike else 2 :]
    return score


_KEBAB = RandomWords(1, 20, (RandomText(1, 5, LOWER),), "-" * 33 + " " * 17)


@psb(
    edges=[
        "",
        "z",
        "a-z",
        "a z",
        "plain",
        "get-name",
        "go on",
        "to-do list-item",
        "w" * 20,
        cycled("e-", 19),
        cycled("o k-", 19),
    ],
    groups=[Drawn(189, 2000, _KEBAB)],
    errors=edits(10000),
    stacks=f"{CHARACTERS} print",
    tag_stacks=CHARACTERS,
    characters="- ",
    random_constants=[_LETTER, replace(_KEBAB, shortest=0)],
    weights=(29, 3),
)
def camel_case(text: str) -> str:
    return re.sub("-(.)", lambda match: match[1].upper(), text)


def _haystack(shortest: int, longest: int, random: Random) -> tuple[str, str]:
    size, share = random.randint(shortest, longest), random.uniform(0, 0.8)
    (width,) = random.choices(range(1, 7), [3, 4, 4, 2, 1, 1])
    target = RandomText(width, width, PRINTABLE).draw(random)
    return "".join(target if random.random() < share else random.choice(PRINTABLE) for _ in range(size))[:size], target


@psb(
    edges=[
        *((text, target) for text in ("g", "gh", "hg", "ggg") for target in ("g", "gg", "gh")),
        ("banana", "ana"),
        ("Case case", "case"),
        ("a b  c", " "),
        ("1.5+2", "."),
        ("=" * 20, "="),
        ("=" * 20, "=" * 20),
        ("xo" * 10, "oxo"),
        ("u" * 19 + "v", "uv"),
    ],
    groups=[Drawn(40, 1000, partial(_haystack, 1, 10)), Drawn(140, 1000, partial(_haystack, 11, 20))],
    errors=edits(1e6),
    stacks=f"{CHARACTERS} vector_integer",
    constants=[0, 1, [], ""],
    weights=(17, 3),
    breeding=UMAD,
)
def indices_of_substring(text: str, target: str) -> list[int]:
    return [index for index in range(len(text)) if text.startswith(target, index)]


_CODE = RandomText(4, 4, "BRWYOG")


@psb(
    edges=[
        *(
            ("BRWY", guess)
            for guess in (
                "BRWY",
                "BRWO",
                "BRYW",
                "BROG",
                "BWYR",
                "BWRO",
                "BWOG",
                "BOOG",
                "YWRB",
                "RWBO",
                "RBOG",
                "OBGG",
                "OGOG",
                "BRYO",
            )
        ),
        *((code, guess) for code in ("GGGG", "GGOO") for guess in ("GGGG", "OOGG", "GOWG")),
    ],
    groups=[Drawn(10, 200, lambda random: (_CODE.draw(random),) * 2), Drawn(170, 1800, (_CODE, _CODE))],
    errors=differences(1e6, outputs=2),
    stacks=CHARACTERS,
    constants=[0, 1],
    characters=_CODE.alphabet,
    weights=(14, 2),
    binding=Binding.REVERSED,
)
def mastermind(code: str, guess: str) -> tuple[int, int]:
    black = sum(a == b for a, b in zip(code, guess, strict=True))
    return (Counter(code) & Counter(guess)).total() - black, black


@psb(
    edges=[
        *(VISIBLE[40 : 40 + size] for size in range(1, 7)),
        " ",
        "7",
        "  ",
        "a b",
        "a  b",
        " x ",
        "odd one",
        cycled(PRINTABLE, 99),
        cycled(PRINTABLE, 100),
    ],
    groups=[Drawn(185, 2000, RandomText(1, 100, PRINTABLE))],
    errors=edits(1000),
    stacks=CHARACTERS,
    constants=[0, 1, 2, ""],
    random_constants=[RandomInteger(-100, 100)],
    weights=(27, 2),
    breeding=UMAD,
)
def middle_character(text: str) -> str:
    return text[(len(text) - 1) // 2 : len(text) // 2 + 1]


def _stutter(random: Random) -> str:
    share, digits = random.random(), random.choice(string.digits)
    for _ in range(random.randint(1, 19)):
        digits += digits[-1] if random.random() < share else random.choice(string.digits)
    return digits


@psb(
    edges=[
        *(digit * 2 for digit in string.digits),
        "01",
        "10",
        "89",
        "52",
        *spellings("37", 3),
        *spellings("06", 3),
        "4884",
        "2255",
        "1212",
        "90009",
        *(cycled(pattern, 20) for pattern in ("0", "9", "18", "1166", "555444", string.digits)),
    ],
    groups=[Drawn(160, 2000, _stutter)],
    errors=differences(1e6),
    stacks=CHARACTERS,
    constants=[0],
    random_constants=[RandomCharacter(string.digits), RandomInteger(0, 9)],
    weights=(27, 3),
    breeding=UMAD,
)
def paired_digits(digits: str) -> int:
    return sum(int(a) for a, b in itertools.pairwise(digits) if a == b)


def _expression(random: Random) -> str:
    return random.choice("tf") + "".join(random.choices(["&t", "&f", "|t", "|f"], k=random.randint(1, 19)))


@psb(
    edges=["t", "f", *map("".join, itertools.product("tf", "&|", "tf"))],
    groups=[Drawn(190, 2000, _expression)],
    errors=[MISMATCH],
    stacks=CHARACTERS,
    constants=[True, False],
    characters="tf&|",
    weights=(27, 2),
)
def solve_boolean(expression: str) -> bool:
    value = expression[0] == "t"
    for operator, operand in zip(expression[1::2], expression[2::2], strict=True):
        value = (value and operand == "t") if operator == "&" else (value or operand == "t")
    return value


_PHRASE = RandomWords(1, 20, (RandomText(1, 8, LOWER),) * 4 + (RandomText(1, 16, LOWER),), " ")


@psb(
    edges=[
        *(LOWER[:size] for size in (*range(8), 20)),
        *(f"{a} {b}" for a in ("i", "wind", "storm", "breeze") for b in ("a", "lake", "river")),
        "level",
        "abcba abcd",
        "we all sat down",
        "three large ships",
        "the quiet old harbor",
        "seven to eight",
        "go north or go",
        cycled("x ", 19),
        "z" * 20,
    ],
    groups=[Drawn(170, 2000, _PHRASE)],
    errors=edits(10000),
    stacks=CHARACTERS,
    constants=[4, 5],
    characters=" ",
    random_constants=[_LETTER, replace(_PHRASE, shortest=0)],
    weights=(27, 2),
)
def spin_words(text: str) -> str:
    return " ".join(word[::-1] if len(word) >= 5 else word for word in text.split(" "))


def _cipher(random: Random) -> tuple[str, str, str]:
    size = random.randint(1, 26)
    source, target = ("".join(random.sample(LOWER, size)) for _ in range(2))
    return source, target, RandomText(0, 26, source).draw(random)


@psb(
    edges=[
        ("", "", ""),
        ("m", "w", ""),
        ("m", "m", "m"),
        ("m", "w", "m"),
        ("m", "w", "m" * 26),
        ("on", "no", "noon"),
        ("abc", "bca", "cabba"),
        (LOWER, LOWER, "unchanged"),
        (LOWER, LOWER[::-1], LOWER),
        (LOWER[::-1], LOWER[13:] + LOWER[:13], "secret"),
    ],
    groups=[Drawn(190, 2000, _cipher)],
    errors=edits(10000),
    stacks=CHARACTERS,
    constants=["", 0],
    weights=(9, 5),
    binding=Binding.REVERSED,
)
def substitution_cipher(source_alphabet: str, target_alphabet: str, message: str) -> str:
    return message.translate(str.maketrans(source_alphabet, target_alphabet))


_EMPTY, _TOO_LONG = "You didn't type anything", "Too many characters"


@psb(
    edges=[cycled("Up at six, out by 7! ", size) for size in (0, 1, 139, 140, 141, 200)],
    groups=[Drawn(194, 2000, RandomText(0, 200, VISIBLE))],
    errors=edits(10000),
    stacks=CHARACTERS,
    constants=[0, 140, _TOO_LONG, _EMPTY, "Your tweet has ", " characters"],
    weights=(27, 2),
)
def twitter(text: str) -> str:
    if not text:
        return _EMPTY
    return _TOO_LONG if len(text) > 140 else f"Your tweet has {len(text)} characters"
