"""Instructions on integers, floats, booleans and characters."""

from collections.abc import Iterator
from functools import partial

from evosynth.push.instructions.definition import Instruction, rule

later = partial(rule, in_2016=False)


def ordered(kind: str) -> Iterator[Instruction]:
    for name, operator in {"lt": "<", "lte": "<=", "gt": ">", "gte": ">="}.items():
        yield rule(f"{kind}_{name}", f"{kind} {kind} -> boolean", f"a {operator} b")
    for name in ("min", "max"):
        yield rule(f"{kind}_{name}", f"{kind} {kind} -> {kind}", f"{name}(a, b)")
    yield rule(f"boolean_from{kind}", f"{kind} -> boolean", "a != 0")


def integers() -> Iterator[Instruction]:
    unary, binary = "integer -> integer", "integer integer -> integer"
    yield from ordered("integer")
    yield rule("integer_add", binary, ("clamp(a + b)", "clamp(add(a, b))"))
    yield rule("integer_sub", binary, ("clamp(a - b)", "clamp(subtract(a, b))"))
    yield rule("integer_mult", binary, ("clamp(a * b)", "clamp(multiply(a, b))"))
    yield rule("integer_div", binary, ("clamp(quotient(a, b))", "clamp(divide(a, b))"), when="b != 0")
    yield rule("integer_mod", binary, "clamp(a % b)", when="b != 0")
    yield later("integer_pow", binary, "power(a, b)")
    yield rule("integer_inc", unary, ("clamp(a + 1)", "clamp(add(a, 1))"))
    yield rule("integer_dec", unary, ("clamp(a - 1)", "clamp(add(a, -1))"))
    yield later("integer_negate", unary, "-clamp(a)")
    yield later("integer_abs", unary, "abs(clamp(a))")
    yield rule("integer_fromboolean", "boolean -> integer", ("int(a)", "a"))
    yield rule("integer_fromchar", "char -> integer", ("ord(a)", "a"))
    yield rule("integer_fromfloat", "float -> integer", "truncate(a)")
    yield rule(
        "integer_fromstring",
        "string -> integer",
        ("clamp(to_integer(a))", "clamp(m[RESULT])"),
        when=("is_integer(a)", "read_integer(m, a)"),
    )


def floats() -> Iterator[Instruction]:
    unary, binary = "float -> float", "float float -> float"
    yield from ordered("float")
    for name, operator in {"add": "+", "sub": "-", "mult": "*", "div": "/", "mod": "%"}.items():
        yield rule(f"float_{name}", binary, f"clamp_float(a {operator} b)", when="b != 0" if operator in "/%" else "")
    yield later("float_pow", binary, "float_power(a, b)")
    for name in ("sin", "cos", "tan"):
        yield rule(f"float_{name}", unary, f"clamp_float(math.{name}(a))")
    yield rule("float_inc", unary, "clamp_float(a + 1)")
    yield rule("float_dec", unary, "clamp_float(a - 1)")
    yield later("float_negate", unary, "clamp_float(-a)")
    yield later("float_abs", unary, "clamp_float(abs(a))")
    yield later("float_square", unary, "clamp_float(a * a)")
    yield later("float_sqrt", unary, "clamp_float(math.sqrt(max(a, 0.0)))")
    yield later("float_log2", unary, "clamp_float(log2(a))")
    yield later("float_log10", unary, "clamp_float(log10(a))")
    yield later("float_arcsin", unary, "clamp_float(math.asin(a)) if abs(a) <= 1 else 0.0")
    yield later("float_arccos", unary, "clamp_float(math.acos(a)) if abs(a) <= 1 else 0.0")
    yield later("float_arctan", unary, "clamp_float(math.atan(a))")
    yield later("float_floor", unary, ("clamp_float(float(math.floor(a)))", "clamp_float(np.floor(a))"))
    yield later("float_ceiling", unary, ("clamp_float(float(math.ceil(a)))", "clamp_float(np.ceil(a))"))
    yield rule("float_fromboolean", "boolean -> float", "float(a)")
    yield rule("float_frominteger", "integer -> float", "float(a)")
    yield rule("float_fromchar", "char -> float", ("float(ord(a))", "float(a)"))
    yield rule(
        "float_fromstring",
        "string -> float",
        ("clamp_float(float(a))", "clamp_float(as_float(m[RESULT]))"),
        when=("is_float(a)", "read_float(m, a)"),
    )


def booleans() -> Iterator[Instruction]:
    binary = "boolean boolean -> boolean"
    yield rule("boolean_and", binary, ("a and b", "a & b"))
    yield rule("boolean_or", binary, ("a or b", "a | b"))
    yield rule("boolean_xor", binary, "a != b")
    yield rule("boolean_not", "boolean -> boolean", "not a")
    yield rule("boolean_invert_first_then_and", binary, ("a and not b", "a > b"))
    yield rule("boolean_invert_second_then_and", binary, ("not a and b", "a < b"))


def chars() -> Iterator[Instruction]:
    test = "char -> boolean"
    yield rule("char_isletter", test, ("a.isascii() and a.isalpha()", "is_letter(a)"))
    yield rule("char_isdigit", test, ("'0' <= a <= '9'", "is_digit(a)"))
    yield rule("char_iswhitespace", test, (r"a in ' \t\n'", "a == SPACE or a == TAB or a == NEWLINE"))
    yield later("char_uppercase", "char -> char", ("upper(a)", "recase_char(a, SMALL_A)"))
    yield later("char_lowercase", "char -> char", ("lower(a)", "recase_char(a, CAPITAL_A)"))
    yield rule("char_frominteger", "integer -> char", ("chr(a % 128)", "a & 127"))
    yield rule("char_fromfloat", "float -> char", ("chr(truncate(a) % 128)", "truncate(a) & 127"))
    yield rule(
        "string_bowling_atoi",
        "char -> integer",
        ("10 if a in 'X/' else 0 if a == '-' else int(a)", "10 if a == 88 or a == 47 else max(a - ZERO, 0)"),
        when=("a in '123456789X/-'", "ZERO < a < ZERO + 10 or a == 88 or a == 47 or a == MINUS"),
        by_type=False,
    )
