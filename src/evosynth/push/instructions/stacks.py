"""What every stack can do, and the instructions that bring values in and out."""

from collections.abc import Iterator
from functools import partial

from evosynth.push.instructions.definition import VECTOR_ELEMENTS, Instruction, Spelt, rule
from evosynth.push.native.memory import MAX_LENGTH, SLOT_COUNT

_EXEC_BLOCKS = {"pop": 1, "dup": 1, "dup_times": 1, "shove": 1, "swap": 2, "rot": 3}
_AFTER_2016 = ("dup_times", "dup_items", "deepdup")
_PRINTED = {
    "integer": "str(a)",
    "float": "float_text(rounded(a))",
    "boolean": "str(a).lower()",
    "char": "a",
    "string": "a",
    "exec": "printed_text(a)",
}


def stack_family(stack: str) -> Iterator[Instruction]:
    """In an effect, T is the stack."""
    own, code = f"{stack}_stack", stack == "exec"

    def member(name: str, effect: str, values: Spelt = "", then: Spelt = "") -> Instruction:
        opens = _EXEC_BLOCKS.get(name, 0) if code else 0
        effect, in_2016 = effect.replace("T", stack), name not in _AFTER_2016
        return rule(f"{stack}_{name}", effect, values, then=then, stack=stack, opens=opens, in_2016=in_2016)

    def reaching(name: str, python: str, native: str) -> Instruction:
        """Pops a depth, and needs an item under it."""
        return member(name, "T integer -> T", "a", then=(python, native))

    yield member("pop", "T ->")
    yield member("dup", "T -> T T", "a, a")
    yield member("swap", "T T -> T T", "b, a")
    yield member("rot", "T T T -> T T T", "b, c, a")
    yield member("flush", "->", then=(f"{own}.clear()", "m[stack] = 0"))
    yield member("stackdepth", "-> integer", (f"len({own})", "m[stack]"))
    yield member("empty", "-> boolean", (f"not {own}", "m[stack] == 0"))
    equal = ("same_item(a, b)", "same_code(m, a, b)") if code else ("a == b", "same_value(stack, a, b)")
    yield member("eq", "T T -> boolean", equal)
    depth = f"within(b, len({own}) - 1)"
    yield reaching("yank", f"{own}.append({own}.pop(-1 - {depth}))", "yank(m, stack, b)")
    yield reaching("yankdup", f"{own}.append({own}[-1 - {depth}])", "push(m, stack, peek(m, stack, b)[0])")
    yield reaching("shove", f"{own}.insert(len({own}) - 1 - {depth}, {own}.pop())", "shove(m, stack, b)")
    if stack not in VECTOR_ELEMENTS:
        native = "push(m, stack, floor(m, stack)[within(b, m[stack] - 1)])"
        yield reaching("deepdup", f"{own}.append({own}[{depth}])", native)
    python = f"{own}.extend([a] * within(b, max_points - len({own})))"
    yield member("dup_times", "T integer ->", then=(python, "repeat(m, stack, a, b)"))
    python = f"{own}.extend({own}[len({own}) - within(a, min(len({own}), max_points - len({own}))):])"
    yield member("dup_items", "integer ->", then=(python, "copy_top(m, stack, a)"))
    tag = (
        f"tags[operand] = {'a' if code else f'literal({stack!r}, a)'}",
        "set_tag(m, operand_of(item), box(m, stack, a))",
    )
    yield rule(f"tag_{stack}_", f"{stack} ->", then=tag, stack=stack, opens=int(code), numbered=True, by_type=False)
    text, native = _PRINTED.get(stack, "value_text(a)"), "print_item(m, a)" if code else "print_value(m, stack, a)"
    yield _printer(f"print_{stack}", stack, text, native)


def _printer(name: str, stack: str | None, text: str, native: str) -> Instruction:
    """Natively, the test for room also prints."""
    fits = (f"len(output) + len({text}) <= {MAX_LENGTH}", native)
    return rule(name, f"{stack or ''} -> output", (text, ""), when=fits, stack=stack, opens=int(stack == "exec"))


def inputs_and_outputs() -> Iterator[Instruction]:
    special = partial(rule, by_type=False)
    yield _printer("print_newline", None, r"'\n'", "print_value(m, CHAR, NEWLINE)")
    yield special(
        "in",
        "->",
        when=("0 < operand <= len(inputs)", "0 < operand_of(item) <= m[INPUT_COUNT]"),
        then=("push_literal(inputs[operand - 1])", "push_input(m, operand_of(item))"),
        numbered=True,
    )
    nearest = ("tags[nearest_tag(tags, operand)]", "tagged(m, operand_of(item))")
    yield special("tagged_", "-> exec", nearest, when=("len(tags) > 0", "m[TAGS] > 0"), numbered=True)
    for stack, count in (("integer", SLOT_COUNT), ("vector_integer", 2)):
        for slot in range(count):
            fill = (f"slots[{slot}] = literal({stack!r}, a)", f"m[SLOTS + {slot}] = box(m, stack, a)")
            yield special(f"output_{stack}{slot + 1}", f"{stack} -> {stack}", "a", then=fill, stack=stack)
    more = ("unread != ''", "len(unread_text(m)) > 0")
    yield special("file_EOF", "-> boolean", ("unread == ''", "len(unread_text(m)) == 0"))
    yield special("file_begin", "->", then=("unread = file_text(inputs[-1:])", "open_file(m, m[INPUT_COUNT])"))
    skip = ("unread = unread[1:]", "m[UNREAD] = part(m[UNREAD], 1, LOW, BYTE)")
    yield special("file_readchar", "-> char", ("unread[0]", "nth(m[UNREAD], 0, BYTE)"), when=more, then=skip)
    line = ("first_line(unread)", "part(m[UNREAD], 0, line_length(m[UNREAD]), BYTE)")
    skip = (
        "unread = unread[len(first_line(unread)):]",
        "m[UNREAD] = part(m[UNREAD], line_length(m[UNREAD]), LOW, BYTE)",
    )
    yield special("file_readline", "-> string", line, when=more, then=skip)
