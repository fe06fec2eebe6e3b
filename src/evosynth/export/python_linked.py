"""Python that defines a linked function: a call through `ctypes`, or the function's own source."""

from evosynth.core.types import Type
from evosynth.primitives.linked.external import CFunction, External, python_name
from evosynth.primitives.linked.prototypes import CType


def definition(function: External) -> str:
    if not isinstance(function.origin, CFunction):
        return function.origin.definition
    prototype, name = function.origin.prototype, python_name(function.symbol)
    is_direct = not any(parameter.length for parameter in prototype.parameters)
    bound = name if is_direct else f"_c_{name}"
    lines = [
        f"{bound} = ctypes.CDLL({function.origin.library!r})[{function.symbol!r}]",
        f"{bound}.argtypes = [{', '.join(map(_argument_types, prototype.parameters))}]",
        f"{bound}.restype = ctypes.{prototype.result.ctypes_name}",
    ]
    if is_direct:
        return "\n".join(lines)
    named = list(zip("abc", prototype.parameters, strict=False))
    lines.append(f"def {name}({', '.join(f'{p}: {c.type.hint}' for p, c in named)}) -> {prototype.result.type.hint}:")
    lines += [f"    {p}_bytes = {p}.encode('utf-8', 'surrogatepass')" for p, c in named if c.type is Type.STR]
    return "\n".join([*lines, f"    return {bound}({', '.join(_passed(*each) for each in named)})"])


def _argument_types(declared: CType) -> str:
    return (
        f"ctypes.c_void_p, ctypes.{declared.length.ctypes_name}"
        if declared.length
        else f"ctypes.{declared.ctypes_name}"
    )


def _passed(name: str, declared: CType) -> str:
    if declared.type is Type.STR:
        return f"ctypes.create_string_buffer({name}_bytes), len({name}_bytes)"
    return f"(ctypes.{declared.ctypes_name} * len({name}))(*{name}), len({name})" if declared.length else name
