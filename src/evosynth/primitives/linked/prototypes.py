"""C prototypes of the kind that evolved code can call: scalars, and strings and lists as pointer and length."""

import ctypes
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evosynth.core.errors import InputError
from evosynth.core.types import Type

_SIZES = {"char": "byte", "short": "short", "int": "int", "long": "long", "long long": "longlong"}
_CTYPES = {
    **{f"{sign}{name}": f"c_{short}" for sign in ("", "signed ") for name, short in _SIZES.items()},
    **{f"unsigned {name}": f"c_u{short}" for name, short in _SIZES.items()},
    **{f"{sign}int{bits}_t": f"c_{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{name: f"c_{name}" for name in ("size_t", "float", "double", "bool")},
    "unsigned": "c_uint",
    "_Bool": "c_bool",
}
_BYTES = ("char", "unsigned char", "uint8_t")
_PROTOTYPE = re.compile(r"([\w\s*]+?[\s*])([A-Za-z_]\w*)\s*\(([^()]*)\)", re.ASCII)
_NOT_CODE = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*\#(?:\\\n|[^\n])*""", re.S | re.M
)


@dataclass(frozen=True, slots=True)
class CType:
    name: str
    length: "CType | None" = None
    """For a pointer, the type of the parameter after it."""
    is_const: bool = False

    @property
    def ctypes_name(self) -> str:
        return _CTYPES[self.name]

    @property
    def dtype(self) -> np.dtype[np.generic]:
        return np.dtype(getattr(ctypes, self.ctypes_name))

    @property
    def type(self) -> Type:
        scalar = {"f": Type.FLOAT, "b": Type.BOOL}.get(self.dtype.kind, Type.INT)
        if self.length is None:
            return scalar
        return Type.STR if self.name in _BYTES else scalar.sequence or scalar

    def __str__(self) -> str:
        return f"{'const ' * self.is_const}{self.name} *, {self.length}" if self.length else self.name


@dataclass(frozen=True, slots=True)
class Prototype:
    name: str
    parameters: tuple[CType, ...]
    result: CType

    def declaring(self, name: str) -> str:
        """C that declares a function of this type; with no name, the type itself."""
        return f"{self.result} {name}({', '.join(map(str, self.parameters))})"


def parse_prototype(text: str) -> Prototype:
    match = _PROTOTYPE.fullmatch(text.strip())
    if not match:
        raise InputError(f"{text.strip()!r} is not a C prototype such as 'double cbrt(double x)'")
    result, name, listed = match.groups()
    try:
        if "*" in result:
            raise InputError("its result must be a number or a bool, not a pointer")
        if listed.strip() in ("", "void"):
            raise InputError("it takes no argument")
        return Prototype(name, tuple(_parameters(listed.split(","))), CType(_type_name(result)))
    except InputError as error:
        raise InputError(f"cannot link {name}: {error}") from None


def definitions(source: str) -> Iterator[str]:
    """The prototype of each function that a C file defines and does not keep to itself."""
    depth, head = 0, ""
    for piece in re.split(r"([{};])", _NOT_CODE.sub(" ", source)):
        if piece == "{" and depth == 0 and _PROTOTYPE.fullmatch(head) and not re.search(r"\b(static|main)\b", head):
            yield " ".join(head.split())
        depth += (piece == "{") - (piece == "}")
        head = piece.strip()


def _parameters(texts: list[str]) -> Iterator[CType]:
    remaining = iter(texts)
    for text in remaining:
        if not _is_pointer(text):
            yield CType(_type_name(text))
            continue
        following = next(remaining, "*")
        length = None if _is_pointer(following) else CType(_type_name(following))
        if length is None or length.type is not Type.INT or text.count("*") + text.count("[") > 1:
            raise InputError(f"{text.strip()!r} must point to numbers or characters, and be followed by their count")
        pointee = re.split(r"[*\[]", text)[0]
        yield CType(_type_name(pointee), length, "const" in pointee.split())


def _is_pointer(text: str) -> bool:
    return "*" in text or "[" in text


def _type_name(text: str) -> str:
    """Without qualifiers, or the parameter's name."""
    words = [word for word in text.split() if word not in ("const", "extern", "register")]
    for kept in (words, words[:-1] if words and words[-1] not in _CTYPES else words):
        name = re.sub(r"(long|short) int$", r"\1", " ".join(kept))
        if name in _CTYPES:
            return name
    raise InputError(f"the type of {text.strip()!r} is not a standard integer type, float, double or bool")
