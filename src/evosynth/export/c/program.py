"""A program's own functions in C."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export.c import syntax
from evosynth.export.c.definitions import plain_type, tuple_type
from evosynth.export.c.derived import Library
from evosynth.export.c.linked import linked_function
from evosynth.export.c.syntax import FLOAT, WORD, Code
from evosynth.export.names import choose_names
from evosynth.primitives.linked.external import External

_COMPARISONS = {"equal": "==", "unequal": "!=", "less": "<", "at_most": "<="}
_MIRRORED = {"<": ">", "<=": ">="}


def result_type(function: ir.Function) -> str:
    kinds = [value.type for value in ir.heads(function.body[-1])]
    return _type_name(kinds[0]) if len(kinds) == 1 else tuple_type(map(plain_type, kinds))


def write_functions(main: ir.Function, name: str, library: Library) -> list[str]:
    """The definition of `name`, after those of the subfunctions that it reaches."""
    functions = (main, *main.helpers)
    names = [name, *(f"{name}_helper_{place}" for place in range(1, len(functions)))]
    reached, called = [0], set()
    for place in reached:  # which grows
        called |= _callees(functions[place])
        reached += sorted(called - set(reached))
    writers = {place: _Writer(functions[place], names, place, place in called, library) for place in sorted(reached)}
    prototypes = "\n".join(line for place in sorted(called) for line in syntax.wrapped(f"{writers[place].head};"))
    return [prototypes, *(text for writer in reversed(writers.values()) for text in writer.definitions())]


def _callees(function: ir.Function) -> set[int]:
    return {each.callee for each in ir.operations(replace(function, helpers=())) if each.callee is not None}


class _Writer:
    def __init__(
        self, function: ir.Function, callees: Sequence[str], place: int, is_called: bool, library: Library
    ) -> None:
        taken: set[str] = set()
        plain = {key: syntax.claim(syntax.identifier(text), taken) for key, text in function.parameters.items()}
        self._function, self._callees, self._name, self._library = function, callees, callees[place], library
        self._names = choose_names(replace(function, parameters=plain), syntax.RESERVED)
        self._read = set(ir.reads(function.body))
        self._may_recur = is_called and bool(_callees(function))
        self._lists: list[str] = []
        self.head = f"static {result_type(function)} {self._name}({self._declared(function.parameters)})"

    def definitions(self) -> list[str]:
        parameters = self._function.parameters
        lines = [f"(void){self._names[parameter]};" for parameter in parameters if parameter not in self._read]
        lines += ["rt_enter();"] * self._may_recur
        lines += self._block(self._function.body, set(parameters))
        return [*self._lists, syntax.function(self.head, lines)]

    def _declared(self, variables: Iterable[ir.Variable]) -> str:
        return ", ".join(f"{_type_name(variable.type)} {self._names[variable]}" for variable in variables)

    def _fresh(self, *wishes: str) -> list[str]:
        taken = set(self._names.values())
        return [syntax.claim(wish, taken) for wish in wishes]

    def _block(self, block: ir.Block, around: set[ir.Variable]) -> list[str]:
        """Each variable is declared in the innermost block that holds all its uses, as late as it can be."""
        lines, declared = [], set(around)
        for index, statement in enumerate(block):
            later = {*ir.reads(block[index + 1 :]), *ir.writes(block[index + 1 :])}
            if not isinstance(statement, ir.Assign):
                shared = [v for v in dict.fromkeys(ir.writes((statement,))) if v in (later & self._read) - declared]
                lines += [f"{self._declared([variable])} = 0;" for variable in shared]
                declared.update(shared)
            lines += self._statement(statement, declared)
        return lines

    def _statement(self, statement: ir.Statement, declared: set[ir.Variable]) -> list[str]:
        match statement:
            case ir.Assign(target, value) if target not in self._read:  # kept for the fault that it may cause
                return [f"(void){self._value(value).within(syntax.Binding.ATOM)};"]
            case ir.Assign(target, value):
                place = self._names[target] if target in declared else self._declared([target])
                declared.add(target)
                return [f"{place} = {self._value(value).text};"]
            case ir.If(value, body, otherwise):
                is_chain = len(otherwise) == 1 and isinstance(otherwise[0], ir.If)
                parts = self._block(body, declared), self._block(otherwise, declared)
                return syntax.conditional(self._value(value).text, *parts, is_chain)
            case ir.While(value, body):
                return self._loop(f"while ({self._value(value).text})", body, declared)
            case ir.For():
                return self._for(statement, declared)
            case ir.Jump(keyword, ()):
                return [f"{keyword};"]
        values = [self._value(value).text for value in statement.values]
        result = values[0] if len(values) == 1 else f"({result_type(self._function)}){{{', '.join(values)}}}"
        if self._may_recur:
            result = f"rt_leave{'_float' * (statement.values[0].type is Type.FLOAT)}({result})"
        return [f"return {result};"]

    def _loop(self, head: str, body: ir.Block, declared: set[ir.Variable]) -> list[str]:
        return syntax.braced(head, ["rt_step();", *self._block(body, declared)])

    def _for(self, loop: ir.For, declared: set[ir.Variable]) -> list[str]:
        target, name = loop.target, self._names[loop.target]
        if ir.is_call(loop.value, "range_to", "range_between") and target not in {*declared, *ir.writes(loop.body)}:
            *_, start, stop = "0", *(self._value(bound).text for bound in ir.children(loop.value))
            (end,) = self._fresh("stop")
            head = f"for (Int {name} = {start}, {end} = {stop}; {name} < {end}; {name}++)"
            return self._loop(head, loop.body, declared | {target})
        first = [] if target in declared else [f"{self._declared([target])} = 0;"]
        declared.add(target)
        (rest,) = self._fresh("rest")
        test = f"rt_next{'_float' * (target.type is Type.FLOAT)}(&{rest}, &{name})"
        head = f"for ({_type_name(loop.value.type)} {rest} = {self._value(loop.value).text}; {test};)"
        return [*first, *self._loop(head, loop.body, declared)]

    def _value(self, node: ir.Expression) -> Code:
        match node:
            case ir.Variable():
                return Code(self._names[node], plain_type(node.type))
            case ir.Literal():
                return _literal(node)
            case ir.Comprehension():
                return self._comprehension(node)
        arguments = [self._value(argument) for argument in node.arguments]
        return _infix(node, arguments) or self._call(node, arguments)

    def _call(self, node: ir.Apply, arguments: Sequence[Code]) -> Code:
        if node.operation.callee is not None:
            return syntax.call(self._callees[node.operation.callee], arguments, plain_type(node.type))
        if isinstance(node.operation, External):
            return linked_function(node.operation, self._library)(*arguments)
        callee = self._library.operation(node.operation)
        names = [name for name in node.operation.function.__annotations__ if name not in ("heap", "return")]
        given = dict(zip((parameter.name for parameter in node.operation.parameters), arguments, strict=True))
        given["kind"] = self._library.constant(f"TYPE_{node.item.name}", node.item)
        fitted = (_converted(given[name], kind) for name, kind in zip(names, callee.parameters, strict=True))
        return _converted(callee(*fitted), plain_type(node.type))

    def _comprehension(self, node: ir.Comprehension) -> Code:
        """As a function of its own, since a C expression holds no loop."""
        inside = [part for child in ir.children(node)[len(node.sources) :] for part in ir.walk(child)]
        bound = {v for part in (node, *inside) if isinstance(part, ir.Comprehension) for v in part.variables}
        outer = [part for part in dict.fromkeys(inside) if isinstance(part, ir.Variable) and part not in bound]
        out, count, kept, index, *sources = self._fresh(
            "out", "count", "kept", "index", *["source"] * len(node.sources)
        )
        items = [
            f"const {self._declared([v])} = {_converted(Code(f'ev_items({s})[{index}]'), plain_type(v.type)).text};"
            for v, s in zip(node.variables, sources, strict=True)
            if v in inside
        ]
        store = [f"{out}[{kept if node.condition else index}] = {_converted(self._value(node.element), WORD).text};"]
        if node.condition:
            store = syntax.braced(f"if ({self._value(node.condition).text})", [*store, f"{kept}++;"])
        shortest = f"ev_length({sources[0]})"
        for source in sources[1:]:
            shortest = f"rt_min({shortest}, ev_length({source}))"
        lines = [
            f"const Int {count} = {shortest};",
            f"Word *{out} = rt_allocate({count}){f', {kept} = 0' if node.condition else ''};",
            *syntax.braced(f"for (Int {index} = 0; {index} < {count}; {index}++)", [*items, *store]),
            f"return ev_handle({out}, {kept if node.condition else count});",
        ]
        arguments = [self._value(argument) for argument in (*node.sources, *outer)]
        name = f"{self._name}_list_{len(self._lists) + 1}"
        parameters = [f"{_type_name(given.type)} {source}" for given, source in zip(node.sources, sources, strict=True)]
        parameters += [self._declared([variable]) for variable in outer]
        self._lists.append(syntax.function(f"static {_type_name(node.type)} {name}({', '.join(parameters)})", lines))
        return syntax.call(name, arguments)


def _infix(node: ir.Apply, arguments: list[Code]) -> Code | None:
    """The operations that must skip an operand as Python does, and comparisons."""
    name = node.operation.name
    if name == "choose":
        return syntax.choice(arguments[0], arguments[1], arguments[2], plain_type(node.type))
    if name in ("both", "either"):
        return syntax.logical("&&" if name == "both" else "||", arguments)
    if name == "negation":
        return syntax.negation(arguments[0])
    sign = _COMPARISONS.get(name.removeprefix("float_"))
    # A compiler warns where it can see that a comparison always gives the same, so those stay calls.
    is_plain = node.item is not Type.BOOL and all(argument.binding >= syntax.Binding.UNARY for argument in arguments)
    if sign is None or not is_plain or arguments[0] == arguments[1]:
        return None
    if isinstance(node.arguments[0], ir.Literal):
        return syntax.comparison(arguments[1], _MIRRORED.get(sign, sign), arguments[0])
    return syntax.comparison(arguments[0], sign, arguments[1])


def _literal(node: ir.Literal) -> Code:
    if node.type is Type.CHAR:
        return syntax.character(node.value)
    if node.type is Type.STR:
        return Code(f"STR({syntax.string(node.value)})")
    if node.type.element is None:
        return syntax.number(node.value)
    words = ", ".join(_converted(_literal(ir.Literal(item, node.type.element)), WORD).text for item in node.value)
    return Code(f"rt_take_ints((Word[]){{{words}}}, {len(node.value)})" if node.value else "0")


def _converted(value: Code, kind: str) -> Code:
    """Lists, and operations on items of any type, hold a float as its bits."""
    if (value.type == FLOAT) == (kind == FLOAT):
        return value
    return syntax.call("rt_as_float" if kind == FLOAT else "rt_as_word", [value], kind)


def _type_name(kind: Type) -> str:
    return kind.name.capitalize()
