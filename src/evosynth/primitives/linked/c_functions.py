"""C functions from a source file or a shared library."""

import ctypes
import functools
import hashlib
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evosynth.core.errors import InputError
from evosynth.core.files import write_atomically
from evosynth.core.intrinsics import address, as_float, pointer_at
from evosynth.core.kernel import inlined, inner, log
from evosynth.core.kernel_cache import cache_root
from evosynth.core.types import Type
from evosynth.core.words import items, length
from evosynth.primitives.heap import Heap, allocate, limit
from evosynth.primitives.linked.external import CFunction, Converter, External, external
from evosynth.primitives.linked.prototypes import CType, Prototype, definitions, parse_prototype
from evosynth.primitives.operation import MAX_ARGUMENTS

_DISAGREES = "evosynth_disagrees_"


def link_c(path: str, declarations: Sequence[str]) -> list[External]:
    """With no declarations, every function of a source file that can be linked."""
    prototypes = list(map(parse_prototype, declarations))
    if path.endswith(".c"):
        prototypes = prototypes or _defined_in(Path(path))
        library = _compiled(Path(path), prototypes)
    elif not prototypes:
        raise InputError(f"declare the functions of the library {path}, as in '{path}: double cbrt(double)'")
    else:
        library = str(Path(path).resolve()) if Path(path).exists() else path  # else the system looks for it
    try:
        ctypes.CDLL(library)
    except OSError as error:
        raise InputError(f"cannot load {path}: {error}") from None
    return [_bound(prototype, library, path) for prototype in prototypes]


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _defined_in(path: Path) -> list[Prototype]:
    found = []
    for text in definitions(_read(path)):
        try:
            prototype = parse_prototype(text)
            if len(prototype.parameters) > MAX_ARGUMENTS:
                raise InputError(f"cannot link {prototype.name}: it takes more than {MAX_ARGUMENTS} values")
            found.append(prototype)
        except InputError as error:
            log.warning("%s: %s. It is left out.", path, error)
    if not found:
        raise InputError(f"{path} defines no function that can be linked")
    return found


def _compiled(path: Path, prototypes: Sequence[Prototype]) -> str:
    """The path of a library built from a source file. The compiler itself checks each declaration against it."""
    _read(path)
    checks = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n" + "".join(
        f"_Static_assert(__builtin_types_compatible_p(__typeof__({each.name}), {each.declaring('')}),"
        f' "{_DISAGREES}{index}_");\n'
        for index, each in enumerate(prototypes)
    )
    compiler = shlex.split(os.environ.get("CC") or "cc")
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder) / "linked.so"
        options = ["-O2", "-shared", "-fPIC", "-include", str(path.resolve()), "-o", str(built), "-x", "c", "-", "-lm"]
        try:
            done = subprocess.run([*compiler, *options], input=checks, capture_output=True, text=True, errors="replace")
        except OSError:
            raise InputError(f"linking {path} needs a C compiler: install one as `cc`, or name it in CC") from None
        if done.returncode:
            raise InputError(_complaint(path, prototypes, done.stderr))
        content = built.read_bytes()
    root = cache_root()
    if root is None:
        raise InputError(f"there is no folder to keep the library of {path} in; set EVOSYNTH_CACHE_DIR")
    library = root.resolve() / "linked" / f"{path.stem}-{hashlib.sha256(content).hexdigest()[:16]}.so"
    if not library.exists():
        library.parent.mkdir(exist_ok=True)
        write_atomically(library, content)
    return str(library)


def _complaint(path: Path, prototypes: Sequence[Prototype], output: str) -> str:
    errors = [line for line in output.splitlines() if "error" in line]
    for index, prototype in enumerate(prototypes if errors and errors[0].startswith("<stdin>") else ()):
        if f"{_DISAGREES}{index}_" in errors[0]:
            return f"the declaration '{prototype.declaring(prototype.name)}' disagrees with {path}"
        if "undeclared" in errors[0] and re.search(rf"['‘]{prototype.name}['’]", errors[0]):
            return f"{path} has no function {prototype.name}"
    return f"cannot compile {path}:\n{output.strip()}"


@functools.cache  # a run links its functions again whenever it gains examples
def _bound(prototype: Prototype, library: str, path: str) -> External:
    try:
        symbol = ctypes.CDLL(library)[prototype.name]
    except AttributeError:
        raise InputError(f"{path} has no function {prototype.name}") from None
    passed: list[Any] = []
    for parameter in prototype.parameters:
        passed += [ctypes.c_int64, _ctype(parameter.length)] if parameter.length else [_ctype(parameter)]
    function = ctypes.cast(symbol, ctypes.CFUNCTYPE(_ctype(prototype.result), *passed))
    arguments = [(parameter.type, _converter(parameter)) for parameter in prototype.parameters]
    result = prototype.result
    return external(
        prototype.name, CFunction(prototype, library), function, arguments, result.type, result.dtype.kind == "u"
    )


def _ctype(declared: CType) -> Any:
    return getattr(ctypes, declared.ctypes_name)


def _scalar(declared: CType) -> Any:
    """Compiled: from a word to a C value. An integer that does not fit is a fault."""
    cast: Any = declared.dtype.type
    if declared.dtype.kind == "f":
        return inlined(lambda word: cast(as_float(word)))
    low, high = (0, 1) if declared.dtype.kind == "b" else (np.iinfo(cast).min, min(np.iinfo(cast).max, 2**63 - 1))

    def fitted(word: int) -> Any:
        limit(low <= word <= high)
        return cast(word)

    return inlined(fitted)


def _converter(declared: CType) -> Converter:
    element = _scalar(declared)
    if declared.length is None:
        return inlined(lambda heap, word: (element(word),))
    count, cast = _scalar(declared.length), np.uint8 if declared.type is Type.BOOLS else declared.dtype.type

    def as_text(heap: Heap, word: int) -> tuple[Any, ...]:
        start, size = _utf8(heap, word)
        return start, count(size)

    def as_array(heap: Heap, word: int) -> tuple[Any, ...]:
        """A copy, so that the function may sort or overwrite it."""
        start = address(allocate(heap, length(word)))
        for index in range(length(word)):
            pointer_at(start, cast)[index] = element(items(word)[index])
        return start, count(length(word))

    return inlined(as_text if declared.type is Type.STR else as_array)


@inner
def _utf8(heap: Heap, text: int) -> tuple[int, int]:
    """The address and count of the bytes. A zero byte follows them."""
    start, size = address(allocate(heap, length(text) // 2 + 1)), 0
    out = pointer_at(start, np.uint8)
    for index in range(length(text)):
        point = items(text)[index]
        extra = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
        out[size] = (0xFF80 >> extra | point >> 6 * extra) & 0xFF if extra else point
        for place in range(1, extra + 1):
            out[size + place] = 0x80 | (point >> 6 * (extra - place)) & 0x3F
        size += extra + 1
    out[size] = 0
    return start, size
