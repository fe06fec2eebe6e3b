"""Instructions on strings and vectors."""

from collections.abc import Iterator
from functools import partial

from evosynth.push.instructions.definition import Instruction, Spelt, rule
from evosynth.push.native.memory import MAX_LENGTH

_STRING_NAMES = {
    **{name: f"{name}char" for name in ("conj", "contains", "indexof", "occurrencesof", "remove", "replace", "set")},
    "replacefirst": "replacefirstchar",
    "subvec": "substring",
    "emptyvector": "emptystring",
}


def sequence_family(stack: str, element: str) -> Iterator[Instruction]:
    """What a string and a vector both do. In an effect, S is the sequence and E its element."""
    text = stack == "string"
    width = "BYTE" if text else "WORD"
    only_b, only_c = ("b", "c") if text else ("[b]", "[c]")

    def member(name: str, effect: str, value: Spelt, when: str = "") -> Instruction:
        name = _STRING_NAMES.get(name, name) if text else name
        return rule(f"{stack}_{name}", effect.replace("S", stack).replace("E", element), value, when, stack=stack)

    def either(for_text: str, for_vector: str) -> str:
        return for_text if text else for_vector

    yield member("length", "S -> integer", "len(a)")
    yield member("emptyvector", "S -> boolean", "len(a) == 0")
    yield member("first", "S -> E", ("a[0]", f"nth(a, 0, {width})"), "len(a) > 0")
    yield member("last", "S -> E", ("a[-1]", f"nth(a, -1, {width})"), "len(a) > 0")
    yield member("nth", "S integer -> E", ("a[b % len(a)]", f"nth(a, b, {width})"), "len(a) > 0")
    yield member("rest", "S -> S", ("a[1:]", f"part(a, 1, LOW, {width})"))
    yield member("butlast", "S -> S", ("a[:-1]", f"part(a, 0, len(a) - 1, {width})"))
    yield member("take", "S integer -> S", ("a[:max(b, 0)]", f"part(a, 0, b, {width})"))
    yield member("subvec", "S integer integer -> S", ("a[max(b, 0):max(c, 0)]", f"part(a, b, c, {width})"))
    yield member("reverse", "S -> S", ("a[::-1]", f"reverse(m, a, {width})"))
    yield member("concat", "S S -> S", ("a + b", f"join(m, a, b, {width})"), f"len(a) + len(b) <= {MAX_LENGTH}")
    yield member("conj", "S E -> S", (f"a + {only_b}", f"append(m, a, b, {width})"), f"len(a) < {MAX_LENGTH}")
    yield member("set", "S E integer -> S", (f"replace_at(a, c, {only_b})", f"set_nth(m, a, c, b, {width})"))
    yield member("contains", "S E -> boolean", ("b in a", f"index_of(stack, a, b, {width}) >= 0"))
    yield member("occurrencesof", "S E -> integer", ("a.count(b)", f"occurrences(stack, a, b, {width})"))
    python = either("a.find(b)", "a.index(b) if b in a else -1")
    yield member("indexof", "S E -> integer", (python, f"index_of(stack, a, b, {width})"))
    python = either("a.replace(b, '')", "[x for x in a if x != b]")
    yield member("remove", "S E -> S", (python, f"remove(m, stack, a, b, {width})"))
    python = either("a.replace(b, c)", "[c if x == b else x for x in a]")
    yield member("replace", "S E E -> S", (python, f"replace(m, stack, a, b, c, {width})"))
    python = either("a.replace(b, c, 1)", f"replace_at(a, a.index(b), {only_c}) if b in a else a")
    yield member("replacefirst", "S E E -> S", (python, f"replace_first(m, stack, a, b, c, {width})"))
    sort = ("''.join(sorted(a))", "sort_text(m, a)") if text else ("sorted(a)", "sort_vector(m, stack, a)")
    yield rule(f"{stack}_sort", f"{stack} -> {stack}", sort, stack=stack, in_2016=False)
    spread = (f"{element}_stack.extend(reversed(a))", f"push_all(m, {element.upper()}, a, {width})")
    yield rule(either("char_allfromstring", f"{stack}_pushall"), f"{stack} ->", then=spread, stack=stack)


def strings() -> Iterator[Instruction]:
    later = partial(rule, in_2016=False)
    yield from sequence_family("string", "char")
    yield rule("string_fromchar", "char -> string", ("a", "append(m, 0, a, BYTE)"))
    yield rule("string_frominteger", "integer -> string", ("str(a)", "to_text(m, INTEGER, a)"))
    yield rule("string_fromfloat", "float -> string", ("float_text(a)", "to_text(m, FLOAT, as_word(a))"))
    yield rule("string_fromboolean", "boolean -> string", ("str(a).lower()", "to_text(m, BOOLEAN, a)"))
    yield later("string_uppercase", "string -> string", ("upper(a)", "recase(m, a, SMALL_A)"))
    yield later("string_lowercase", "string -> string", ("lower(a)", "recase(m, a, CAPITAL_A)"))
    yield later("string_capitalize", "string -> string", ("upper(a[:1]) + lower(a[1:])", "capitalize(m, a)"))
    contained = ("b in a", "find(a, b, 0) >= 0")
    yield later("string_includes", "string string -> boolean", contained)
    yield later("string_indexof", "string string -> integer", ("a.find(b)", "find(a, b, 0)"), when=contained)
    for name, python, most in (("replace", "a.replace(b, c)", "LOW + 1"), ("replacefirst", "a.replace(b, c, 1)", "1")):
        short_enough = (f"len({python}) <= {MAX_LENGTH}", f"substitute(m, a, b, c, {most})")
        yield rule(f"string_{name}", "string string string -> string", (python, "m[RESULT]"), when=short_enough)
    yield rule("string_parse_to_chars", "string ->", then=("string_stack.extend(reversed(a))", "push_letters(m, a)"))
    yield rule("string_split", "string ->", then=("string_stack.extend(reversed(words(a)))", "push_words(m, a)"))
