"""Linked Python functions. Their annotations declare them, and Numba compiles those that it can."""

import ast
import contextlib
import inspect
import re
import runpy
import sys
import textwrap
import typing
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.core import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from evosynth.core.errors import InputError
from evosynth.core.intrinsics import as_float
from evosynth.core.kernel import inlined
from evosynth.core.types import Type
from evosynth.core.words import items, length
from evosynth.primitives.linked.external import External, PythonFunction, entered_at, external, python_name
from evosynth.primitives.linked.interpreted import interpreted_entry
from evosynth.primitives.operation import MAX_ARGUMENTS

_TYPES = {int: Type.INT, float: Type.FLOAT, bool: Type.BOOL, str: Type.STR}
_TYPES |= {list[int]: Type.INTS, list[float]: Type.FLOATS, list[bool]: Type.BOOLS, list[str]: Type.STRS}
_RETURNABLE = {Type.INT: types.Integer, Type.FLOAT: (types.Integer, types.Float), Type.BOOL: types.Boolean}

# Unlike the project's own kernels these may allocate, and they raise as Python does.
_compiled = numba.njit(_nrt=True, error_model="python", fastmath=False, forceinline=False, boundscheck=True)
_READERS = {
    Type.INT: _compiled(lambda word: word),
    Type.FLOAT: _compiled(lambda word: as_float(word)),
    Type.BOOL: _compiled(lambda word: word != 0),
    Type.STR: _compiled(lambda word: "".join([chr(items(word)[index]) for index in range(length(word))])),
    Type.INTS: _compiled(lambda word: [items(word)[index] for index in range(length(word))]),
    Type.FLOATS: _compiled(lambda word: [as_float(items(word)[index]) for index in range(length(word))]),
    Type.BOOLS: _compiled(lambda word: [items(word)[index] != 0 for index in range(length(word))]),
}
_LINKED: dict[tuple[object, ...], External] = {}
"""A run links its functions again whenever it gains examples."""


def link_python_file(path: str, names: tuple[str, ...]) -> list[External]:
    """Run a file and link the named functions, or else all that it defines whose names have no leading underscore."""
    try:
        defined = runpy.run_path(path, run_name="linked")
    except Exception as error:
        raise InputError(f"cannot run {path}: {type(error).__name__}: {error}") from None
    functions = {
        name: value
        for name, value in defined.items()
        if inspect.isfunction(_plain(value)) and _plain(value).__module__ == "linked"
    }
    chosen = names or [name for name in functions if not name.startswith("_")]
    if missing := [name for name in chosen if name not in functions] or (not chosen and ["to link"]):
        raise InputError(f"{path} has no function {missing[0]}")
    return [link_python(functions[name]) for name in chosen]


def link_python(given: Callable[..., Any]) -> External:
    function = _plain(given)
    name = getattr(function, "__name__", repr(function))
    try:
        if not inspect.isfunction(function) or not name.isidentifier():
            raise InputError("it is not a function made by `def`")
        arguments, result = _declared(function)
        definition = "\n".join(_definitions(function, python_name(name), set()))
        if (known := (name, definition, *arguments, result)) not in _LINKED:
            _LINKED[known] = _linked(function, definition, arguments, result)
    except InputError as error:
        raise InputError(f"cannot link {name}: {error}") from None
    return _LINKED[known]


def _linked(function: Any, definition: str, arguments: list[Type], result: Type) -> External:
    if result in _RETURNABLE and Type.STRS not in arguments:
        with contextlib.suppress(NumbaError, UnsupportedBytecodeError):
            on_words = _on_words(_with_callees(function, {}), arguments, result)
            given = [(kind, _whole_word) for kind in arguments]
            return external(function.__name__, PythonFunction(definition), on_words, given, result)
    # The export's own text is run, so that later changes to the function's globals cannot part the two.
    scope: dict[str, Any] = {}
    exec(compile(definition, f"<{function.__name__}>", "exec"), scope)
    entry, callback = interpreted_entry(scope[python_name(function.__name__)], arguments, result)
    return entered_at(entry, function.__name__, PythonFunction(definition, callback), arguments, result)


def _plain(function: Any) -> Any:
    return getattr(function, "py_func", function)


def _with_callees(function: Any, made: dict[Any, Any]) -> Any:
    """Compiled, with the plain functions that it calls. The user's module is left as it is."""
    if function not in made:
        names = dict(function.__globals__)
        twin = FunctionType(function.__code__, names, function.__name__, function.__defaults__, function.__closure__)
        made[function] = _compiled(twin)
        for name, value in inspect.getclosurevars(function).globals.items():
            if inspect.isfunction(value) and value.__globals__ is function.__globals__:
                names[name] = _with_callees(value, made)
    return made[function]


def _declared(function: Callable[..., Any]) -> tuple[list[Type], Type]:
    try:
        hints = typing.get_type_hints(function)
    except NameError as error:
        raise InputError(f"an annotation is not understood: {error}") from None
    parameters = inspect.signature(function).parameters.values()
    if any(p.kind > p.POSITIONAL_OR_KEYWORD or hints.get(p.name) not in _TYPES for p in parameters):
        raise InputError(f"annotate each parameter as one of {', '.join(kind.hint for kind in _TYPES.values())}")
    if hints.get("return") not in _TYPES:
        raise InputError(f"annotate its result as one of {', '.join(kind.hint for kind in _TYPES.values())}")
    if not 1 <= len(parameters) <= MAX_ARGUMENTS:
        raise InputError(f"it must take 1 to {MAX_ARGUMENTS} values, not {len(parameters)}")
    return [_TYPES[hints[parameter.name]] for parameter in parameters], _TYPES[hints["return"]]


@inlined
def _whole_word(heap: Any, word: int) -> tuple[int]:
    return (word,)


def _on_words(function: Any, arguments: list[Type], result: Type) -> Any:
    first, second, third = (*(_READERS[kind] for kind in arguments), None, None, None)[:3]
    by_count: dict[int, Any] = {
        1: lambda a: function(first(a)),  # type: ignore[misc]
        2: lambda a, b: function(first(a), second(b)),  # type: ignore[misc]
        3: lambda a, b, c: function(first(a), second(b), third(c)),  # type: ignore[misc]
    }
    on_words = _compiled(by_count[len(arguments)])
    on_words.compile((types.int64,) * len(arguments))
    returned = on_words.nopython_signatures[0].return_type
    if not isinstance(returned, _RETURNABLE[result]):
        raise InputError(f"it is declared to return {result.hint}, but returns {returned}")
    return on_words


def _definitions(function: Any, name: str, seen: set[str]) -> Iterator[str]:
    """Source for the globals that a function uses, and then for the function."""
    seen.add(name)
    try:
        (node,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
        assert isinstance(node, ast.FunctionDef)
    except (OSError, SyntaxError, ValueError, AssertionError):
        raise InputError("its source, which the export needs, cannot be found; define it in a file") from None
    own = set(function.__code__.co_varnames)
    known = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    node.name, node.decorator_list = name, []
    mentioned = dict.fromkeys(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    for used in mentioned:
        if used in known and used not in own and used not in seen:
            yield from _global(used, known[used], seen)
    yield ast.unparse(node)


def _is_standard(value: Any) -> bool:
    module = getattr(value, "__module__", None) or ""
    is_listed = module.partition(".")[0] in sys.stdlib_module_names
    return is_listed and getattr(sys.modules.get(module), getattr(value, "__name__", ""), None) is value


def _global(name: str, value: Any, seen: set[str]) -> Iterator[str]:
    seen.add(name)
    if isinstance(value, ModuleType):
        yield f"import {name}" if name == value.__name__ else f"import {value.__name__} as {name}"
    elif inspect.isbuiltin(value) or _is_standard(value):
        yield f"from {value.__module__} import {value.__name__}" + f" as {name}" * (name != value.__name__)
    elif inspect.isfunction(_plain(value)):
        yield from _definitions(_plain(value), name, seen)
    elif isinstance(value, re.Pattern):
        yield f"import re\n{name} = re.compile({value.pattern!r}, {value.flags})"
    else:
        try:
            yield f"{name} = {ast.literal_eval(repr(value))!r}"
        except (SyntaxError, ValueError):
            raise InputError(f"the export cannot hold the value of {name}; make it plain data") from None
