"""Calls of linked C functions. The module declares each, and its user links the source or library again."""

import numpy as np

from evosynth.core.errors import InputError
from evosynth.core.types import Type
from evosynth.export.c import syntax
from evosynth.export.c.definitions import Callee, Definitions, plain_type
from evosynth.primitives.linked.external import CFunction, External
from evosynth.primitives.linked.prototypes import CType


def linked_function(function: External, definitions: Definitions) -> Callee:
    """A function that converts the program's values as the machine does, and makes the call."""
    if not isinstance(function.origin, CFunction):
        raise InputError(f"this program calls the Python function {function.symbol}, so it cannot be exported to C")
    prototype = function.origin.prototype
    names = [f"{parameter.name}_" for parameter in function.parameters]  # so as not to hide the function
    kinds = [plain_type(declared.type) for declared in prototype.parameters]
    callee = Callee(definitions.name(f"op_{function.name}", prototype), kinds, plain_type(prototype.result.type))
    lines, arguments = [], []
    for name, declared in zip(names, prototype.parameters, strict=True):
        if declared.length is None:
            arguments.append(_narrowed(name, declared))
        else:
            lines += _text(name) if declared.type is Type.STR else _array(name, declared)
            arguments += [f"{name}copy", _narrowed(f"{name}count", declared.length)]
    result = f"{prototype.name}({', '.join(arguments)})"
    if prototype.result.type is Type.FLOAT:
        result = f"ev_finite({result})"
    elif prototype.result.dtype.kind == "u":
        result = f"rt_within(rt_signed({result}), 0, INT64_MAX)"
    head = f"static {callee.result} {callee.name}({', '.join(map(syntax.declaration, kinds, names))})"
    declaration = f"{prototype.declaring(f'({prototype.name})')}; /* link this */"  # in brackets, if it is a macro too
    definitions.texts[callee.name] = f"{declaration}\n\n{syntax.function(head, [*lines, f'return {result};'])}"
    return callee


def _narrowed(value: str, declared: CType) -> str:
    if declared.dtype.kind in "iu" and declared.dtype != np.int64:
        bounds = np.iinfo(declared.dtype.name)
        value = f"rt_within({value}, {bounds.min}, {min(bounds.max, 2**63 - 1)})"
    return f"({declared.name}){value}"


def _text(name: str) -> list[str]:
    return [
        f"void *{name}copy = rt_allocate(ev_length({name}) / 2 + 1);",
        f"const Word {name}count = (Word)rt_encode({name}, {name}copy);",
    ]


def _array(name: str, declared: CType) -> list[str]:
    item = f"ev_items({name})[i_]"
    item = _narrowed(f"rt_as_float({item})" if declared.type is Type.FLOATS else item, declared)
    return [
        f"const Word {name}count = ev_length({name});",
        f"{declared.name} *{name}copy = (void *)rt_allocate({name}count);",
        *syntax.braced(f"for (Word i_ = 0; i_ < {name}count; i_++)", [f"{name}copy[i_] = {item};"]),
    ]
