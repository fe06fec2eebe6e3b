"""The structured form that programs are exported from: typed expressions of operations, and six statements."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from evosynth.core.types import Type, Value
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.primitives.operation import Operation


@dataclass(frozen=True, slots=True)
class Variable:
    """Told apart by its number. Writers choose the name, except for a parameter."""

    number: int
    type: Type


@dataclass(frozen=True, slots=True)
class Literal:
    value: Value
    """A list is held as a tuple."""
    type: Type


@dataclass(frozen=True, slots=True)
class Apply:
    operation: Operation
    item: Type
    arguments: tuple["Expression", ...]

    @property
    def type(self) -> Type:
        return self.operation.result_type(self.item)


@dataclass(frozen=True, slots=True)
class Comprehension:
    """The `element` for the items of all sources side by side, where the `condition` holds."""

    element: "Expression"
    variables: tuple[Variable, ...]
    sources: tuple["Expression", ...]
    condition: "Expression | None" = None

    @property
    def type(self) -> Type:
        assert self.element.type.sequence is not None
        return self.element.type.sequence


Expression: TypeAlias = Variable | Literal | Apply | Comprehension


@dataclass(frozen=True, slots=True)
class Assign:
    target: Variable
    value: Expression


@dataclass(frozen=True, slots=True)
class If:
    value: Expression
    body: "Block"
    otherwise: "Block" = ()


@dataclass(frozen=True, slots=True)
class While:
    value: Expression
    body: "Block"


@dataclass(frozen=True, slots=True)
class For:
    target: Variable
    value: Expression
    body: "Block"


@dataclass(frozen=True, slots=True)
class Return:
    """The last statement of a function, and only that."""

    values: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Jump:
    """A `break`, a `continue` or an early `return` of the values. It is the last statement of a part of an `If`."""

    keyword: str
    values: tuple[Expression, ...] = ()


Statement: TypeAlias = Assign | If | While | For | Return | Jump
Block: TypeAlias = tuple[Statement, ...]


@dataclass(frozen=True, slots=True)
class Function:
    parameters: Mapping[Variable, str]
    body: Block
    """Every other variable is assigned before it is read."""
    helpers: tuple["Function", ...] = ()
    """The main function's subfunctions. An operation whose `callee` is 1 calls the first, and 0 is the main one."""


def apply(name: str, *arguments: Expression, item: Type = Type.INT) -> Apply:
    return Apply(OPERATIONS[name], item, arguments)


def literal(value: Value, kind: Type) -> Literal:
    return Literal(tuple(value) if isinstance(value, list) else value, kind)


def is_call(expression: Expression | None, *names: str) -> bool:
    return isinstance(expression, Apply) and expression.operation.name in names


def children(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Apply():
            return expression.arguments
        case Comprehension():
            return (*expression.sources, expression.element, *([expression.condition] if expression.condition else []))
    return ()


def table_of(node: Expression) -> tuple[dict[Value, Value], Expression, Expression | None] | None:
    """Where the node looks a key up in two literal lists: their pairs, the key, and any default."""
    if is_call(node, "choose"):
        test, found, default = children(node)
        table = table_of(found) if is_call(test, "contains") and isinstance(default, Literal) else None
        is_guarded = table and not table[2] and children(test) == children(children(found)[1])[::-1]
        return (*table[:2], default) if table and is_guarded else None
    if is_call(node, "item") and is_call(children(node)[1], "index_of"):
        values, (keys, key) = children(node)[0], children(children(node)[1])
        if isinstance(keys, Literal) and isinstance(values, Literal):
            is_table = len(set(keys.value)) == len(keys.value) == len(values.value) > 1
            return (dict(zip(keys.value, values.value, strict=True)), key, None) if is_table else None
    return None


def walk(expression: Expression) -> Iterator[Expression]:
    yield expression
    for child in children(expression):
        yield from walk(child)


def rewrite(expression: Expression, rule: Callable[[Expression], Expression]) -> Expression:
    """Apply a rule to every node, from the leaves up."""
    match expression:
        case Apply(operation, item, arguments):
            expression = Apply(operation, item, tuple(rewrite(argument, rule) for argument in arguments))
        case Comprehension(element, variables, sources, condition):
            sources = tuple(rewrite(source, rule) for source in sources)
            expression = Comprehension(
                rewrite(element, rule), variables, sources, condition and rewrite(condition, rule)
            )
    return rule(expression)


def substitute(expression: Expression, values: Mapping[Variable, Expression]) -> Expression:
    return rewrite(expression, lambda node: values.get(node, node) if isinstance(node, Variable) else node)


def heads(statement: Statement) -> tuple[Expression, ...]:
    """The expressions of a statement itself, apart from its blocks."""
    return statement.values if isinstance(statement, Return | Jump) else (statement.value,)


def blocks(statement: Statement) -> tuple[Block, ...]:
    if isinstance(statement, If):
        return statement.body, statement.otherwise
    return (statement.body,) if isinstance(statement, While | For) else ()


def statements(block: Block) -> Iterator[Statement]:
    for statement in block:
        yield statement
        for inner in blocks(statement):
            yield from statements(inner)


def reads(block: Block) -> list[Variable]:
    expressions = (head for statement in statements(block) for head in heads(statement))
    return [node for expression in expressions for node in walk(expression) if isinstance(node, Variable)]


def writes(block: Block) -> list[Variable]:
    return [statement.target for statement in statements(block) if isinstance(statement, Assign | For)]


def enumerated(loop: For) -> tuple[Variable, Expression] | None:
    """For a loop over the places of a sequence that begins by taking the item there: that item, and the sequence."""
    if is_call(loop.value, "positions") and loop.body and isinstance(first := loop.body[0], Assign):
        (whole,) = children(loop.value)
        is_item = is_call(first.value, "item") and children(first.value) == (whole, loop.target)
        if is_item and first.target != loop.target and not set(walk(whole)) & set(writes((loop,))):
            return first.target, whole
    return None


def operations(function: Function) -> list[Operation]:
    """Each that the function or a helper applies, once."""
    found = (head for each in (function, *function.helpers) for s in statements(each.body) for head in heads(s))
    return list(dict.fromkeys(node.operation for head in found for node in walk(head) if isinstance(node, Apply)))


def with_blocks(statement: Statement, change: Callable[[Block], Block]) -> Statement:
    if isinstance(statement, If):
        return If(statement.value, change(statement.body), change(statement.otherwise))
    return replace(statement, body=change(statement.body)) if isinstance(statement, While | For) else statement


def with_heads(statement: Statement, change: Callable[[Expression], Expression]) -> Statement:
    if isinstance(statement, Return | Jump):
        return replace(statement, values=tuple(map(change, statement.values)))
    return replace(statement, value=change(statement.value))


def map_expressions(block: Block, change: Callable[[Expression], Expression]) -> Block:
    return tuple(with_blocks(with_heads(s, change), lambda inner: map_expressions(inner, change)) for s in block)


def renamed(block: Block, names: Mapping[Variable, Variable]) -> Block:
    def rename(statement: Statement) -> Statement:
        if isinstance(statement, Assign | For):
            statement = replace(statement, target=names.get(statement.target, statement.target))
        statement = with_heads(statement, lambda head: substitute(head, names))
        return with_blocks(statement, lambda inner: renamed(inner, names))

    return tuple(map(rename, block))
