"""Instructions that rewrite the exec stack."""

from collections.abc import Iterator

from evosynth.push.instructions.definition import Instruction, clause, rule
from evosynth.push.native.code import MAX_NESTING


def _fits(block: str, native_items: str) -> tuple[str, str]:
    return f"points({block}) <= max_points and nesting({block}) <= {MAX_NESTING}", f"pair_fits(m, {native_items})"


def _loop(counter: str, target: str, body: str) -> str:
    return f"(Literal('integer', {counter}), Literal('integer', {target}), Call('exec_do*range'), {body})"


def control() -> Iterator[Instruction]:
    yield rule("exec_noop", "->", stack="exec")
    yield rule("exec_if", "exec exec boolean -> exec", "b if c else a", opens=2)
    yield rule("exec_k", "exec exec -> exec", "b", opens=2)
    values = ("(b, a), a, c", "pair(m, b, a), a, c")
    yield rule("exec_s", "exec exec exec -> exec exec exec", values, when=_fits("(b, a)", "b, a"), opens=3)
    again = "(Call('exec_y'), a)"
    yield rule("exec_y", "exec -> exec exec", (f"{again}, a", "pair(m, item, a), a"), _fits(again, "item, a"), opens=1)
    skip = clause("exec boolean ->")
    yield Instruction("exec_when", (clause("exec boolean -> exec", "a", when="b"), skip), opens=1)
    turn = ("a, Call('exec_while'), a", "a, EXEC_WHILE, a")
    repeat = clause("exec boolean -> exec exec exec", turn, when="b")
    yield Instruction("exec_while", (repeat, skip, clause("exec ->")), opens=1)
    yield Instruction("exec_do*while", (clause("exec -> exec exec exec", turn),), opens=1, implies=("boolean",))
    following = "b + 1 if b < c else b - 1"
    values = (f"b, {_loop(following, 'c', 'a')}, a", f"b, range_loop(m, {following}, c, item, a), a")
    last = clause("exec integer integer -> integer exec", "b, a", when="b == c")
    yield Instruction("exec_do*range", (last, clause("exec integer integer -> integer exec exec", values)), opens=1)
    without_counter = "(Call('integer_pop'), *(a if isinstance(a, tuple) else (a,)))"
    for name, python, native in (("count", "a", "a"), ("times", without_counter, "prefixed(m, INTEGER_POP, a)")):
        values = (_loop("0", "b - 1", python), f"range_loop(m, 0, b - 1, EXEC_DO_RANGE, {native})")
        yield rule(f"exec_do*{name}", "exec integer -> exec", values, when="b > 0", opens=1)


def iteration(name: str, stack: str, element: str) -> Instruction:
    width = "BYTE" if stack == "string" else "WORD"
    first = f"nth(b, 0, {width})"
    python = f"b[0], a, Call({name!r}), Literal({stack!r}, b[1:]), a"
    native = f"{first}, a, item, box(m, stack, part(b, 1, LOW, {width})), a"
    clauses = (
        clause(f"exec {stack} -> {element} exec exec exec exec", (python, native), when="len(b) > 1"),
        clause(f"exec {stack} -> {element} exec", ("b[0], a", f"{first}, a"), when="len(b) == 1"),
        clause(f"exec {stack} ->"),
    )
    return Instruction(name, clauses, stack, opens=1)
