"""The C of an operation and of its helpers, derived from their Python source."""

import ast
import inspect
import textwrap
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, get_args, get_origin

from evosynth.core import words
from evosynth.export.c import syntax
from evosynth.export.c.definitions import (
    Callee,
    Definitions,
    UntranslatableError,
    by_hand,
    common_type,
    fit,
    members,
    tuple_type,
)
from evosynth.export.c.derived_expressions import HEAP, Expressions, binary, local_name
from evosynth.export.c.syntax import BOOL, FLOAT, NARROW, POINTER, VOID, WORD, Code
from evosynth.primitives import heap, unicode
from evosynth.primitives.operation import Operation

_TYPES = {int: WORD, float: FLOAT, bool: BOOL, Any: POINTER, None: VOID}
_BY_HAND = (heap.allocate, unicode.look_up)
"""C has its own memory and its own table of characters."""


class Library(Definitions):
    def __init__(self) -> None:
        super().__init__()
        # What runtime.c builds on.
        for function in (words.length, words.items, words.handle, words.view, heap.spend, heap.finite):
            self._helper(function, function.__name__)
        self.constant("MAX_LENGTH", words.MAX_LENGTH)
        self.constant("PROPERTIES", unicode.PROPERTIES)
        self.constant("LOWER_FORM", unicode.LOWER_FORM)
        self.constant("ASCII_PROPERTIES", unicode.character_table(())[:128, unicode.PROPERTIES])

    def operation(self, operation: Operation) -> Callee:
        return self._derive(operation.function, f"op_{operation.name}")

    def _helper(self, function: Any, name: str) -> Callee:
        if function in _BY_HAND or not hasattr(function, "py_func"):  # the others are intrinsics
            return by_hand(name)
        return self._derive(function.py_func, f"ev_{function.__name__.strip('_')}")

    def _derive(self, function: Any, wish: str) -> Callee:
        hints = {name: _c_type(hint) for name, hint in inspect.get_annotations(function).items() if name != HEAP}
        result = hints.pop("return")
        callee = Callee(self.name(wish, function), list(hints.values()), result)
        if callee.name not in self.texts:
            self.texts[callee.name] = ""  # it may call itself
            try:
                self.texts[callee.name] = _Function(function, Expressions(function, self, self._helper)).write(
                    callee, hints
                )
            except UntranslatableError as error:
                error.add_note(f"in {function.__module__}.{function.__name__}")
                raise
        return callee


def _c_type(hint: Any) -> str:
    if get_origin(hint) is tuple:
        return tuple_type(map(_c_type, get_args(hint)))
    plain = get_args(hint)[0] if get_origin(hint) is Annotated else hint
    if plain not in _TYPES:
        raise UntranslatableError(f"the type {hint}")
    return _TYPES[plain]


class _Function:
    def __init__(self, function: Any, expressions: Expressions) -> None:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        assert isinstance(tree, ast.FunctionDef)
        self._body = tree.body[ast.get_docstring(tree) is not None :]
        self._read = _names(self._body, ast.Load)
        self._expressions, self._variables = expressions, expressions.variables
        self._result = VOID

    def write(self, callee: Callee, parameters: dict[str, str]) -> str:
        self._result, known = callee.result, None
        self._variables.update(parameters)
        while known != self._variables:  # a later assignment may widen a variable's type
            known = dict(self._variables)
            self._expressions.temporaries.clear()
            lines = self._block(self._body)
        for name, kind in parameters.items():
            fit(Code(name, self._variables[name]), kind)
        own = {local_name(name): kind for name, kind in self._variables.items() if name not in parameters}
        head = ", ".join(syntax.declaration(kind, local_name(name)) for name, kind in parameters.items())
        unused = [f"(void){local_name(name)};" for name in self._variables if name not in self._read]
        return syntax.function(
            f"static {syntax.declaration(callee.result, callee.name)}({head or VOID})",
            [*_declarations(own | self._expressions.temporaries), *unused, *lines],
        )

    def _block(self, block: Sequence[ast.stmt]) -> list[str]:
        return [line for statement in block for line in self._statement(statement)]

    def _statement(self, statement: ast.stmt) -> list[str]:
        value, condition = self._expressions.value, self._expressions.condition
        match statement:
            case ast.Return(None):
                return ["return;"]
            case ast.Return(ast.expr() as result):
                return [f"return {fit(value(result), self._result).text};"]
            case ast.Expr(call):
                return [f"{value(call).text};"]
            case ast.Assign([ast.Tuple(targets)], source):
                return self._unpack(targets, source)
            case ast.Assign([first, *others], source):
                return [self._assign(first, value(source)), *(self._assign(other, value(first)) for other in others)]
            case ast.AnnAssign(target, _, ast.expr() as source):
                return [self._assign(target, value(source))]
            case ast.AugAssign(target, sign, source) if not any(isinstance(n, ast.Call) for n in ast.walk(target)):
                return [self._assign(target, binary(value(target), sign, value(source)))]
            case ast.If(test, body, otherwise):
                is_chain = len(otherwise) == 1 and isinstance(otherwise[0], ast.If)
                return syntax.conditional(condition(test).text, self._block(body), self._block(otherwise), is_chain)
            case ast.While(test, body, []):
                return syntax.braced(f"while ({condition(test).text})", self._block(body))
            case ast.For(ast.Name() as target, ast.Call(ast.Name("range"), bounds), body, []):
                return self._count(target, bounds, body)
            case ast.Break() | ast.Continue():
                return [f"{ast.unparse(statement)};"]
            case ast.Pass():
                return []
        raise UntranslatableError(ast.unparse(statement))

    def _assign(self, target: ast.expr, source: Code) -> str:
        if isinstance(target, ast.Name):
            kind = WORD if source.type == NARROW else source.type
            self._variables[target.id] = common_type(kind, self._variables.get(target.id, kind))
        place = self._expressions.value(target)
        return f"{place.text} = {fit(source, place.type).text};"

    def _unpack(self, targets: list[ast.expr], source: ast.expr) -> list[str]:
        if isinstance(source, ast.Tuple):
            values = [self._expressions.value(element) for element in source.elts]
            written = {name for target in targets[:-1] for name in _names([target], ast.Store)}
            if all(isinstance(target, ast.Name) for target in targets) and not written & _names([source], ast.Load):
                return list(map(self._assign, targets, values))
            parts = [self._expressions.temporary(value.type) for value in values]
            first = [f"{part.text} = {value.text};" for part, value in zip(parts, values, strict=True)]
        else:
            value = self._expressions.value(source)
            whole = self._expressions.temporary(value.type).text
            parts = [Code(f"{whole}.at_{index}", kind) for index, kind in enumerate(members(value.type))]
            first = [f"{whole} = {value.text};"]
        return [*first, *(self._assign(target, part) for target, part in zip(targets, parts, strict=True))]

    def _count(self, target: ast.Name, bounds: list[ast.expr], body: list[ast.stmt]) -> list[str]:
        """The bounds are computed once, and the body may assign the variable without disturbing the count."""
        given = [fit(self._expressions.value(bound), WORD).text for bound in bounds]
        start, stop, step = ("0", given[0], "1") if len(given) == 1 else (*given, "1")[:3]
        head = f"next_ = {start}, stop_ = {stop}"
        if step == "1":
            head += "; next_ < stop_; next_++"
        else:
            head += f", step_ = {step}; step_ > 0 ? next_ < stop_ : next_ > stop_; next_ += step_"
        first = self._assign(target, Code("next_"))
        return syntax.braced(f"for (Word {head})", [first, *self._block(body)])


def _names(nodes: Sequence[ast.AST], use: type[ast.expr_context]) -> set[str]:
    return {n.id for node in nodes for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _declarations(variables: dict[str, str]) -> Iterator[str]:
    for kind in dict.fromkeys(variables.values()):
        base, star = kind.removesuffix(" *"), "*" * kind.endswith("*")
        zero = "{0}" if members(kind) else "NULL" if star else "0"
        yield f"{base} {', '.join(f'{star}{name} = {zero}' for name in variables if variables[name] == kind)};"
