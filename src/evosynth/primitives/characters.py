"""Classes and cases of characters, alone and in strings."""

from evosynth.core.kernel import inlined, inner
from evosynth.core.words import handle, items, length
from evosynth.primitives.heap import Heap, allocate, limit, require, spend
from evosynth.primitives.operation import Bool, Char, Int, Str, operation
from evosynth.primitives.unicode import (
    ALNUM,
    ALPHA,
    CASE_IGNORABLE,
    CASED,
    CODE_BITS,
    CREATABLE,
    DECIMAL,
    DIGIT,
    LOWER,
    LOWER_FORM,
    PROPERTIES,
    SPACE,
    TITLE_FORM,
    UPPER,
    UPPER_FORM,
    VALUE_SHIFT,
    look_up,
)

_SIGMA, _FINAL_SIGMA = ord("Σ"), ord("ς")
_ALL_UPPER, _ALL_LOWER, _EACH_WORD, _FIRST_ONLY, _SWAPPED = range(5)


@inlined
def has(heap: Heap, c: int, flag: int) -> bool:
    return look_up(heap, c, PROPERTIES) & flag != 0


@inner
def _all_have(heap: Heap, s: int, flag: int) -> bool:
    index = 0
    while index < length(s) and has(heap, items(s)[index], flag):
        index += 1
    spend(heap, index >> 1)
    return 0 < index == length(s)


@inner
def _cased_as(heap: Heap, s: int, flag: int) -> bool:
    spend(heap, length(s) >> 1)
    found = False
    for index in range(length(s)):
        if has(heap, items(s)[index], CASED):
            if not has(heap, items(s)[index], flag):
                return False
            found = True
    return found


@inner
def _cased_beside(heap: Heap, s: int, index: int, step: int) -> bool:
    index += step
    while 0 <= index < length(s) and has(heap, items(s)[index], CASE_IGNORABLE):
        index += step
    return 0 <= index < length(s) and has(heap, items(s)[index], CASED)


@inner
def _recased(heap: Heap, s: int, style: int) -> int:
    out, count = allocate(heap, 3 * length(s)), 0
    for index in range(length(s)):
        c = items(s)[index]
        column = UPPER_FORM if style == _ALL_UPPER else LOWER_FORM
        if style == _SWAPPED:
            column = LOWER_FORM if has(heap, c, UPPER) else UPPER_FORM
        elif style >= _EACH_WORD and (
            index == 0 or (style == _EACH_WORD and not has(heap, items(s)[index - 1], CASED))
        ):
            column = TITLE_FORM
        form = c if style == _SWAPPED and not has(heap, c, UPPER | LOWER) else look_up(heap, c, column)
        if c == _SIGMA and form != c and _cased_beside(heap, s, index, -1) and not _cased_beside(heap, s, index, 1):
            form = _FINAL_SIGMA
        while True:
            out[count] = form & (2**CODE_BITS - 1)
            count += 1
            form >>= CODE_BITS
            if form == 0:
                break
    return handle(out, count)


@inlined
def _one_character(form: int) -> int:
    limit(form >> CODE_BITS == 0)
    return form


@operation("ord(c)", weight=0.7)
def code_point(c: Char) -> Int:
    return c


@operation("chr(n)", weight=0.5, raises=True)
def character(n: Int) -> Char:
    require(0 <= n <= 0x10FFFF)
    limit(n < CREATABLE)
    return n


@operation("int(c)", weight=1.5, raises=True)
def digit_value(heap: Heap, c: Char) -> Int:
    require(has(heap, c, DECIMAL))
    return look_up(heap, c, PROPERTIES) >> VALUE_SHIFT


@operation("c.upper()", weight=0.5)
def char_upper(heap: Heap, c: Char) -> Char:
    return _one_character(look_up(heap, c, UPPER_FORM))


@operation("c.lower()", weight=0.3)
def char_lower(heap: Heap, c: Char) -> Char:
    return _one_character(look_up(heap, c, LOWER_FORM))


@operation("c.isalpha()")
def char_is_alpha(heap: Heap, c: Char) -> Bool:
    return has(heap, c, ALPHA)


@operation("c.isdigit()")
def char_is_digit(heap: Heap, c: Char) -> Bool:
    return has(heap, c, DIGIT)


@operation("c.isalnum()", weight=0.5)
def char_is_alnum(heap: Heap, c: Char) -> Bool:
    return has(heap, c, ALNUM)


@operation("c.isspace()", weight=0.5)
def char_is_space(heap: Heap, c: Char) -> Bool:
    return has(heap, c, SPACE)


@operation("c.isupper()", weight=0.7)
def char_is_upper(heap: Heap, c: Char) -> Bool:
    return has(heap, c, UPPER)


@operation("c.islower()", weight=0.5)
def char_is_lower(heap: Heap, c: Char) -> Bool:
    return has(heap, c, LOWER)


@operation("s.isalpha()", weight=0.6)
def is_alpha(heap: Heap, s: Str) -> Bool:
    return _all_have(heap, s, ALPHA)


@operation("s.isdigit()", weight=0.6)
def is_digit(heap: Heap, s: Str) -> Bool:
    return _all_have(heap, s, DIGIT)


@operation("s.isalnum()", weight=0.2)
def is_alnum(heap: Heap, s: Str) -> Bool:
    return _all_have(heap, s, ALNUM)


@operation("s.isspace()", weight=0.1)
def is_space(heap: Heap, s: Str) -> Bool:
    return _all_have(heap, s, SPACE)


@operation("s.isupper()", weight=0.4)
def is_upper(heap: Heap, s: Str) -> Bool:
    return _cased_as(heap, s, UPPER)


@operation("s.islower()", weight=0.3)
def is_lower(heap: Heap, s: Str) -> Bool:
    return _cased_as(heap, s, LOWER)


@operation("s.upper()")
def upper(heap: Heap, s: Str) -> Str:
    return _recased(heap, s, _ALL_UPPER)


@operation("s.lower()")
def lower(heap: Heap, s: Str) -> Str:
    return _recased(heap, s, _ALL_LOWER)


@operation("s.title()", weight=0.7)
def title(heap: Heap, s: Str) -> Str:
    return _recased(heap, s, _EACH_WORD)


@operation("s.capitalize()", weight=0.7)
def capitalize(heap: Heap, s: Str) -> Str:
    return _recased(heap, s, _FIRST_ONLY)


@operation("s.swapcase()", weight=0.15)
def swapcase(heap: Heap, s: Str) -> Str:
    return _recased(heap, s, _SWAPPED)
