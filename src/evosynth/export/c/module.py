"""A whole C module: its public functions, the programs behind them and the helpers that those use."""

import ctypes
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export.c import syntax
from evosynth.export.c.derived import Library
from evosynth.export.c.program import result_type, write_functions
from evosynth.primitives.heap import BEYOND, RAISED
from evosynth.primitives.linked.external import External

NEEDS_UNICODE, BAD_INPUT = 3, 4

_SCALARS = {Type.INT: "int64_t", Type.FLOAT: "double", Type.BOOL: "bool", Type.CHAR: "uint32_t"}
_FUNCTION_MACROS = ("fpclassify", "signbit", "offsetof", "alloca", "sigsetjmp", "isfinite", "isnormal", "isunordered")
_COMPARING_MACROS = ("isless", "islessequal", "islessgreater", "isgreater", "isgreaterequal")
_INTRODUCTION = """\
/* Evolved by evosynth. C11; link with -lm. The program itself follows its helpers.
 *
 * Pass the inputs, then a pointer to each result. Text is UTF-8, with its size in bytes.
 * After EVOSYNTH_OK, free() the first pointer of each result that is text or a list.
 */
"""
_PREAMBLE = f"""\
#include <math.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {{
    EVOSYNTH_OK = 0,
    EVOSYNTH_RAISED = {RAISED}, /* as Python would: a zero divisor, a bad index, ... */
    EVOSYNTH_BEYOND = {BEYOND}, /* past the limits on numbers, lengths, memory or steps */
    EVOSYNTH_NEEDS_UNICODE = {NEEDS_UNICODE}, /* the class or case of a character beyond ASCII */
    EVOSYNTH_BAD_INPUT = {BAD_INPUT} /* broken UTF-8, an infinity or a NaN */
}};"""


class _Value(NamedTuple):
    """An input or a result, and the type of each parameter that passes it."""

    type: Type
    parameters: dict[str, str]


def write_c(functions: Mapping[str, ir.Function]) -> str:
    """A module that defines each function under its `public_name`."""
    library = Library()
    prototypes: list[str] = []
    own: list[str] = []
    for name, function in functions.items():
        linked = [operation.symbol for operation in ir.operations(function) if isinstance(operation, External)]
        entry = _Entry(public_name(name, linked), function)
        program = write_functions(function, entry.program, library)
        prototypes += syntax.wrapped(f"{entry.head};")
        own += [*program, *entry.definitions(library, "".join(program))]
    helpers = library.needed_by("".join(own)).values()
    lines, functions_used = ([text for text in helpers if text.endswith("\n}") is is_code] for is_code in (False, True))
    parts = (_INTRODUCTION + _PREAMBLE, "\n".join(prototypes), "\n".join(lines), *functions_used, *own)
    return "\n\n".join(filter(None, parts)) + "\n"


def public_name(name: str, linked: Sequence[str] = ()) -> str:
    """The name itself, unless C cannot spell it or has it already."""
    plain = syntax.identifier(name)
    c_library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    is_taken = (
        plain.endswith("_") or plain in (*_FUNCTION_MACROS, *_COMPARING_MACROS, *linked) or hasattr(c_library, plain)
    )
    return f"evolved_{plain.rstrip('_')}" if is_taken else plain


class _Entry:
    """The public function, which turns C's values into the program's and back, and a fault into a status."""

    def __init__(self, name: str, function: ir.Function) -> None:
        self.program, self._result_type = f"fn_{name}", result_type(function)
        taken = {"call", "results"}
        kinds = [value.type for value in ir.heads(function.body[-1])]
        names = ["result"] if len(kinds) == 1 else [f"result_{number + 1}" for number in range(len(kinds))]
        self._inputs = [_passed(key.type, syntax.identifier(text), taken) for key, text in function.parameters.items()]
        self._results = [_passed(kind, name, taken, is_result=True) for kind, name in zip(kinds, names, strict=True)]
        self._parameters = {k: v for value in (*self._inputs, *self._results) for k, v in value.parameters.items()}
        self._declarations = [syntax.declaration(kind, name) for name, kind in self._parameters.items()]
        self.head = f"int {name}({', '.join(self._declarations)})"

    def definitions(self, library: Library, program: str) -> list[str]:
        needed = library.needed_by(program + "".join(self._work("")))
        if "rt_fail" not in needed:
            return [syntax.function(self.head, [*self._work(""), "return EVOSYNTH_OK;"])]
        record, work = f"struct {self.program}_call", f"{self.program}_run"
        attempt = "rt_attempt_with_memory" if "rt_memory" in needed else "rt_attempt"
        return [
            "\n".join(syntax.braced(record, [f"{declaration};" for declaration in self._declarations])) + ";",
            syntax.function(
                f"static void {work}(void *context)", [f"{record} *call = context;", *self._work("call->")]
            ),
            syntax.function(
                self.head, [f"{record} call = {{{', '.join(self._parameters)}}};", f"return {attempt}({work}, &call);"]
            ),
        ]

    def _work(self, prefix: str) -> list[str]:
        arguments = []
        for kind, parameters in self._inputs:
            passed = ", ".join(prefix + name for name in parameters)
            is_checked = kind is Type.FLOAT or kind.element is not None
            arguments.append(f"rt_take_{kind.name.lower()}({passed})" if is_checked else passed)
        lines = [f"const {self._result_type} results = {self.program}({', '.join(arguments)});"]
        for index, (kind, parameters) in enumerate(self._results):
            result = "results" if len(self._results) == 1 else f"results.at_{index}"
            passed = ", ".join(prefix + name for name in parameters)
            lines.append(
                f"*{passed} = {result};" if kind in _SCALARS else f"rt_give_{kind.name.lower()}({result}, {passed});"
            )
        return lines


def _passed(kind: Type, name: str, taken: set[str], is_result: bool = False) -> _Value:
    parts: Sequence[tuple[str, str]]
    if kind.element is None:
        parts = [("", _SCALARS[kind])]
    elif kind is Type.STR:
        parts = [("", "const char *"), ("_size", "size_t")]
    elif kind is Type.STRS:
        parts = [("", "const char *const *"), ("_sizes", "const size_t *"), ("_count", "size_t")]
    else:
        parts = [("", f"const {_SCALARS[kind.element]} *"), ("_count", "size_t")]
    if is_result:
        parts = [(suffix, syntax.declaration(given.replace("const ", ""), "*")) for suffix, given in parts]
    return _Value(kind, {syntax.claim(syntax.identifier(name + suffix), taken): given for suffix, given in parts})
