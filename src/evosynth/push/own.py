"""Instructions that a researcher writes as Python functions. Each takes one of the opcodes kept free for them."""

import ast
import ctypes
import inspect
import struct
import sys
import textwrap
import threading
import typing
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from evosynth.core.callbacks import Callback
from evosynth.core.errors import InputError
from evosynth.core.types import Value
from evosynth.push import plain
from evosynth.push.encoding import decode_value, scalar_word, signed
from evosynth.push.instructions.definition import ARGUMENTS, VECTOR_ELEMENTS, rule
from evosynth.push.instructions.table import FIRST_OWN, INSTRUCTIONS, MOST_OWN, NAMES, OPCODES, OWN_SOURCES
from evosynth.push.memory import connect
from evosynth.push.native.memory import BASE, CAPACITY, FIELDS, FULL, LOW_BITS, STACKS, STOP, TEXT, VECTORS

Function = TypeVar("Function", bound=Callable[..., Any])
Char = typing.NewType("Char", str)
"""The annotation of a value of the char stack."""

_SCALARS = {int: "integer", float: "float", bool: "boolean", str: "string"}
_STACKS: dict[Any, str] = {Char: "char", **_SCALARS}
_STACKS |= {list.__class_getitem__(kind): f"vector_{stack}" for kind, stack in _SCALARS.items()}
_State = ctypes.c_int64 * FIELDS
_callbacks: list[Callback] = []
_functions: dict[str, Callable[..., Any]] = {}
_lock = threading.Lock()


def define(function: Function) -> Function:
    """Make a pure function an instruction of the same name, in this process. Its annotations name its stacks.

    Of two arguments from one stack, the later is nearer the top. The instruction does nothing when an argument is
    missing, or when the function returns `None` or raises `ArithmeticError`, `LookupError` or `ValueError`.
    """
    name = getattr(function, "__name__", "")
    if not isinstance(function, FunctionType) or not (name.isidentifier() and name.isascii()):
        raise InputError(f"a Push instruction must be a function made with def, not {function!r:.60}")
    with _lock:
        if _functions.get(name) is function:
            return function
        stem = INSTRUCTIONS.get(name.rstrip("0123456789"))
        if OPCODES.get(name, FIRST_OWN) < FIRST_OWN or name in ("true", "false") or (stem and stem.numbered):
            raise InputError(f"{name} already means something in Push; give the instruction another name")
        opcode = OPCODES.get(name, FIRST_OWN + len(_functions))
        if opcode == FIRST_OWN + MOST_OWN:
            raise InputError(f"a process can have at most {MOST_OWN} instructions of your own")
        *takes, gives = _effect(function)
        OWN_SOURCES[f"make_{name}"] = _factory(function)
        OWN_SOURCES[f"own_{name}"] = f"own_{name} = make_{name}()"
        call = f"own_result({', '.join([f'own_{name}', repr(gives), *ARGUMENTS[: len(takes)]])})"
        INSTRUCTIONS[name] = rule(name, f"{' '.join(takes)} -> {gives}", call, f"{call} is not None", by_type=False)
        OPCODES[name], NAMES[opcode], _functions[name] = opcode, name, function
        _callbacks.append(Callback(_step(function, takes, gives)))
        connect(opcode, name, _callbacks[-1].address)
    return function


def _effect(function: FunctionType) -> list[str]:
    try:
        hints = typing.get_type_hints(function)
    except NameError as error:
        raise InputError(f"cannot read the annotations of {function.__name__}: {error}") from None
    parameters = inspect.signature(function).parameters
    kinds = [hints.get(name) for name in (*parameters, "return")]
    kinds[-1] = next((kind for kind in _STACKS if kinds[-1] == kind | None), kinds[-1])
    if len(parameters) > len(ARGUMENTS) or not all(kind in _STACKS for kind in kinds):
        raise InputError(
            f"{function.__name__} must have at most {len(ARGUMENTS)} arguments and one result, each annotated as "
            "int, float, bool, str, a list of one of those, or push.Char"
        )
    return [_STACKS[kind] for kind in kinds]


def _step(function: FunctionType, takes: list[str], gives: str) -> Callable[[int, int], float]:
    reads = [(stack, STACKS.index(stack), takes[at:].count(stack)) for at, stack in enumerate(takes)]
    target, word_at = STACKS.index(gives), ctypes.c_int64.from_address

    def step(state: int, _: int) -> float:
        m, arguments = _State.from_address(state), []
        for stack, index, depth in reads:
            if m[index] < depth:
                return 0.0
            word = word_at(m[BASE + index] + 8 * (m[index] - depth)).value
            arguments.append(decode_value(stack, word))
        result = plain.own_result(function, gives, *arguments)
        if result is not None:
            for _stack, index, _depth in reads:
                m[index] -= 1
            word_at(m[BASE + target] + 8 * m[target]).value = _word(m, gives, result)
            m[target] += 1
        return 0.0

    return step


def _word(m: Any, stack: str, value: Value) -> int:
    if stack == "string":
        region, width, content = TEXT, 1, value.encode("latin-1")
    elif stack in VECTOR_ELEMENTS:
        words = [_word(m, VECTOR_ELEMENTS[stack], element) for element in value]
        region, width, content = VECTORS, 8, struct.pack(f"{len(words)}q", *words)
    else:
        return scalar_word(stack, value)
    if len(value) > m[CAPACITY + region] - m[region]:  # the run is given up, and repeated with more room
        m[FULL], m[STOP] = m[FULL] | 1 << region, 0
        return 0
    first = m[BASE + region] + width * m[region]
    ctypes.memmove(first, content, len(content))
    m[region] += len(value)
    return signed(first << LOW_BITS | len(value))


def _factory(function: FunctionType) -> str:
    """Source for exports. The function and all that it uses lie inside another, so that their names clash with none."""
    body = "\n".join([*_definitions(function.__name__, function, set()), f"return {function.__name__}"])
    return f"def make_{function.__name__}():\n{textwrap.indent(body, '    ')}"


def _definitions(name: str, value: Any, seen: set[str]) -> Iterator[str]:
    if name in seen:
        return
    seen.add(name)
    origin, own_name = getattr(value, "__module__", None) or "", getattr(value, "__name__", "")
    if isinstance(value, ModuleType):
        yield f"import {own_name}" + f" as {name}" * (name != own_name)
    elif origin.partition(".")[0] in sys.stdlib_module_names and getattr(sys.modules[origin], own_name, None) is value:
        yield f"from {origin} import {own_name}" + f" as {name}" * (name != own_name)
    elif isinstance(value, FunctionType):
        node = _bare(value)
        scope = value.__globals__ | dict(inspect.getclosurevars(value).nonlocals)
        local = {*value.__code__.co_varnames, *value.__code__.co_cellvars}
        for used in sorted({part.id for part in ast.walk(node) if isinstance(part, ast.Name)} - local):
            if used in scope:
                yield from _definitions(used, scope[used], seen)
        yield ast.unparse(node) + f"\n{name} = {node.name}" * (name != node.name)
    else:
        try:
            ast.literal_eval(repr(value))
        except (ValueError, SyntaxError):
            raise InputError(
                f"an instruction uses {name}, which cannot be copied into an export; "
                "use only modules, functions and plain constants"
            ) from None
        yield f"{name} = {value!r}"


def _bare(function: FunctionType) -> ast.FunctionDef:
    """With no decorators or annotations."""
    try:
        node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, SyntaxError):
        node = None
    if not isinstance(node, ast.FunctionDef):
        raise InputError(f"exports need the source of {function.__name__}; write it with def, in a file or a notebook")
    node.decorator_list, node.returns = [], None
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return node
