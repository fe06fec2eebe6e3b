"""C expressions that know their type and when they need brackets, and C's literals, names and layout."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

WORD, FLOAT, BOOL, POINTER, VOID = "Word", "double", "bool", "Word *", "void"
NARROW = "int"
"""The type of a small literal. Arithmetic on two of these would overflow at 32 bits."""

RESERVED = frozenset(
    re.findall(
        r"\w+",
        """alignas alignof asm auto bool break case char const constexpr continue default do double else enum errno
        extern false float for goto i386 if inline int linux long main math_errhandling nullptr register restrict return
        short signed sizeof static static_assert struct switch thread_local true typedef typeof typeof_unqual union unix
        unsigned void volatile while""",
    )
)
"""Keywords, and the lower-case macros of compilers and of the headers that a module includes."""

_LINE_LENGTH = 100
_OURS = re.compile(r"(op|ev|rt|fn)_.*|.*_t")
_TOKEN = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|&&|\|\||[(),?:]""", re.DOTALL)
_ESCAPES = {"\n": r"\n", "\t": r"\t", "\\": r"\\", '"': r"\"", "?": r"\?"}


class Binding(IntEnum):
    """Coarser than C's own precedence, so that there are brackets wherever a compiler would suggest them."""

    CHOICE = 0
    OR = 1
    AND = 2
    COMPARISON = 3
    BITS = 4
    SUM = 5
    PRODUCT = 6
    UNARY = 7
    ATOM = 8


class Code(NamedTuple):
    text: str
    type: str = WORD
    binding: Binding = Binding.ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def call(name: str, arguments: Iterable[Code], result: str = WORD) -> Code:
    return Code(f"{name}({', '.join(argument.text for argument in arguments)})", result)


def cast(value: Code, kind: str) -> Code:
    return Code(f"({kind}){value.within(Binding.UNARY)}", kind, Binding.UNARY)


def arithmetic(left: Code, sign: str, right: Code, result: str) -> Code:
    if sign not in "+-*/":
        return Code(f"{left.within(Binding.UNARY)} {sign} {right.within(Binding.UNARY)}", result, Binding.BITS)
    binding = Binding.SUM if sign in "+-" else Binding.PRODUCT
    return Code(f"{left.within(binding)} {sign} {right.within(binding + 1)}", result, binding)


def comparison(left: Code, sign: str, right: Code) -> Code:
    return Code(f"{left.within(Binding.SUM)} {sign} {right.within(Binding.SUM)}", BOOL, Binding.COMPARISON)


def logical(sign: str, terms: Sequence[Code]) -> Code:
    binding = Binding.AND if sign == "&&" else Binding.OR
    texts = (term.text if term.binding is binding else term.within(Binding.COMPARISON) for term in terms)
    return Code(f" {sign} ".join(texts), BOOL, binding) if len(terms) > 1 else terms[0]


def negation(value: Code) -> Code:
    return Code(f"!{value.within(Binding.UNARY)}", BOOL, Binding.COMPARISON)


def choice(condition: Code, chosen: Code, other: Code, result: str) -> Code:
    return Code(f"{condition.within(Binding.OR)} ? {chosen.within(Binding.OR)} : {other.text}", result, Binding.CHOICE)


def number(value: float) -> Code:
    if isinstance(value, bool):
        return Code(str(value).lower(), BOOL)
    binding = Binding.UNARY if math.copysign(1, value) < 0 else Binding.ATOM
    if isinstance(value, float):
        return Code(repr(float(value)), FLOAT, binding)
    if value == -(2**63):
        return Code("INT64_MIN")
    return Code(str(int(value)), NARROW if abs(value) < 2**31 else WORD, binding)


def character(value: str) -> Code:
    return Code(repr(value), NARROW) if " " <= value <= "~" and value != "'" else number(ord(value))


def string(value: str) -> str:
    """A literal of the UTF-8 bytes, in ASCII and free of trigraphs."""
    raw = value.encode("utf-8", "surrogatepass").decode("latin-1")
    return '"' + "".join(_ESCAPES.get(c) or (c if " " <= c <= "~" else f"\\{ord(c):03o}") for c in raw) + '"'


def identifier(text: str) -> str:
    """A lower-case name that is no keyword, macro or type, and none of a module's own."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    name = "_".join(re.findall("[a-z0-9]+", letters))
    name = name if name[:1].isalpha() else f"column_{name}".rstrip("_")
    return f"{name}_" if name in RESERVED or _OURS.fullmatch(name) else name


def claim(wish: str, taken: set[str]) -> str:
    name, count = wish, 1
    while name in taken:
        count += 1
        name = f"{wish.rstrip('_')}_{count}" + "_" * wish.endswith("_")
    taken.add(name)
    return name


def declaration(kind: str, name: str) -> str:
    return f"{kind}{name}" if kind.endswith("*") else f"{kind} {name}"


def tokens(source: str) -> list[str]:
    """Among them every name that the source uses. A comment or a literal is one token."""
    return _TOKEN.findall(source)


def braced(head: str, lines: Iterable[str]) -> list[str]:
    return [f"{head} {{", *(f"    {line}" for line in lines), "}"]


def conditional(test: str, body: Sequence[str], otherwise: Sequence[str], is_chain: bool) -> list[str]:
    """In a chain, the else part is itself one `if`."""
    lines = braced(f"if ({test})", body)
    rest = [f"else {otherwise[0]}", *otherwise[1:]] if is_chain else braced("else", otherwise)
    return [*lines[:-1], f"}} {rest[0]}", *rest[1:]] if otherwise else lines


def function(head: str, lines: Iterable[str]) -> str:
    whole = (head, "{", *(f"    {line}" for line in lines), "}")
    return "\n".join(part for line in whole for part in wrapped(line))


def wrapped(line: str) -> Iterator[str]:
    """Broken where brackets are shallowest, and there as late as possible."""
    indent = " " * (len(line) - len(line.lstrip()) + 8)
    while len(line) > _LINE_LENGTH:
        depth, places = 0, []
        for token in itertools.takewhile(lambda token: token.end() <= _LINE_LENGTH, _TOKEN.finditer(line)):
            if token[0] in ("(", ")"):
                depth += 1 if token[0] == "(" else -1
            place = token.end() if token[0] == "," else token.start()
            if token[0] in (",", "&&", "||", "?", ":") and place > len(indent) + 8:
                places.append((-depth, place))
        if not places:
            break
        _, place = max(places)
        yield line[:place].rstrip()
        line = indent + line[place:].lstrip()
    yield line
