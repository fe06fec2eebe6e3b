"""Reads Clojush's program text."""

import difflib
import functools
import re

from evosynth.core.errors import InputError
from evosynth.push import plain
from evosynth.push.encoding import MAX_OPERAND, as_literal
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.tree import CHAR_NAMES, STRING_ESCAPES, Call, Item, Literal

MAX_POINTS = 1_000_000
MAX_NESTING = 10_000

_TOKEN = re.compile(
    r"""[\s,]++ | ;[^\n]*+ | (?P<token> "(?:[^"\\]++|\\.)*+" | \\.[^\s,()\[\]";\\]*+ | [^\s,()\[\]";\\]++ | .)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_CHARS = {name: char for char, name in CHAR_NAMES.items()}
_UNESCAPED = {letter: char for char, letter in STRING_ESCAPES.items()}
_CLOSERS = {"(": ")", "[": "]"}


def read_item(text: str) -> Item:
    """One atom or block. A mistake is an `InputError` that gives its line and column."""
    if not isinstance(text, str):
        raise InputError(f"a Push program is written as text, not as {type(text).__name__}")
    opened: list[int] = []
    blocks: list[list[Item]] = [[]]
    position = points = 0
    try:
        for match in _TOKEN.finditer(text):
            token = match["token"]
            if token is None:
                continue
            position = match.start()
            if token in (")", "]"):
                if not opened or _CLOSERS[text[opened[-1]]] != token:
                    raise InputError(f"unexpected {token!r}")
                position, items = opened.pop(), blocks.pop()
                blocks[-1].append(tuple(items) if token == ")" else _vector(items))
                continue
            if blocks[0]:
                raise InputError("text after the end of the program; put parentheses round the whole")
            points += 1
            if points > MAX_POINTS or len(opened) > MAX_NESTING:
                raise InputError(f"a program has at most {MAX_POINTS} points, nested at most {MAX_NESTING} deep")
            if token in _CLOSERS:
                opened.append(position)
                blocks.append([])
            else:
                blocks[-1].append(_atom(token))
        if opened:
            position = opened[-1]
            raise InputError(f"{text[position]!r} is never closed")
        if not blocks[0]:
            raise InputError("there is no program; the empty one is ()")
    except InputError as error:
        line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
        raise InputError(f"line {line}, column {column}: {error}") from None
    return blocks[0][0]


def _vector(items: list[Item]) -> Literal:
    values = [item.value for item in items if isinstance(item, Literal) and item.stack != "char"]
    if len(values) < len(items) or len(set(map(type, values))) > 1:
        raise InputError("a vector holds only integers, only floats, only booleans or only strings")
    return as_literal(values)


@functools.lru_cache(maxsize=4096)
def _atom(token: str) -> Literal | Call:
    if token[0] == '"':
        if len(token) == 1:
            raise InputError("a string is never closed")
        return as_literal(re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|.)", lambda escape: _unescape(escape[1]), token[1:-1]))
    if token[0] == "\\":
        name = token[1:]
        char = _unescape(name) if re.fullmatch("u[0-9a-fA-F]{4}", name) else _CHARS.get(name, name)
        if len(char) != 1:
            raise InputError(f"unknown character {token:.40}")
        return as_literal(char, "char")
    if token in ("true", "false"):
        return Literal("boolean", token == "true")
    if re.fullmatch(r"[-+]?[0-9]+N?", token):
        if not plain.is_integer(token.rstrip("N")):
            raise InputError("an integer does not fit in 64 bits")
        return Literal("integer", plain.to_integer(token.rstrip("N")))
    return as_literal(float(token)) if plain.is_float(token) else _call(token)


def _call(token: str) -> Call:
    if token in INSTRUCTIONS and not INSTRUCTIONS[token].numbered:
        return Call(token)
    name = token.rstrip("0123456789")
    if name == token or name not in INSTRUCTIONS or not INSTRUCTIONS[name].numbered:
        known = (f"{name}1" if instruction.numbered else name for name, instruction in INSTRUCTIONS.items())
        nearest = difflib.get_close_matches(token[:60], list(known), n=1)
        raise InputError(f"unknown instruction {token[:60]!r}" + "".join(f"; did you mean {one!r}?" for one in nearest))
    number = token.removeprefix(name)
    if len(number) > 13 or int(number) > MAX_OPERAND:
        raise InputError(f"the number after {name} is at most {MAX_OPERAND}")
    return Call(name, int(number))


def _unescape(escape: str) -> str:
    if len(escape) > 1:
        return chr(int(escape[1:], 16))
    if escape not in _UNESCAPED:
        raise InputError(f"unknown escape \\{escape} in a string")
    return _UNESCAPED[escape]
