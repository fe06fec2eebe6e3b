"""The readable export: what it recovers, and when it gives way to the faithful form."""

import json
import random

import pytest
from push.plain_machine import random_call

from evosynth import push
from evosynth.api.program import Program, load_program
from evosynth.api.push_engine import PushCode
from evosynth.core.errors import InputError
from evosynth.core.types import Column, Signature, Type
from evosynth.export.bounded import Bounded, OverBudgetError
from evosynth.export.from_push import Style
from evosynth.export.push_faithful import write_faithful
from evosynth.export.push_paths import UnreadableError
from evosynth.export.push_readable import bounded, checked_style, write_readable
from evosynth.export.similar import similar_inputs
from evosynth.problem.examples import Example, Examples
from evosynth.problem.hints import Source
from evosynth.problem.readers import from_python
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.memory import Limits
from evosynth.push.task import Wiring
from evosynth.push.tree import Call, Literal, item_text

NUMBERS = [0, 1, 2, 3, 5, 8, 13]
TEXTS = ["", "a", "a b", "Hello big  world", " x1 "]
LISTS = [[], [4], [3, -1], [-2, 0, 7, -5, 1]]


def finished(text, reference, inputs, source=Source.STACK, name="solution"):
    examples = from_python([(each, reference(each)) for each in inputs], ["x"], ())
    program, wiring = push.parse(text), Wiring(examples.signature, (source,), Limits(500, 500))
    code = PushCode(program, wiring, checked_style(program, wiring, examples))
    return Program("push", examples.signature, code, name), examples


def is_readable(program):
    return "exec_stack" not in program.source


@pytest.mark.parametrize(
    ("text", "reference", "inputs", "sign"),
    [
        ("(in1 integer_dup integer_mult 3 integer_add)", lambda n: n * n + 3, NUMBERS, " + 3"),
        ('(in1 4 integer_lt exec_if "low" "high")', lambda n: "low" if n < 4 else "high", NUMBERS, "x < 4"),
        ("(1 in1 exec_do*times (3 integer_mult))", lambda n: 3**n, NUMBERS[1:], "for _ in range(x)"),
        ("(0 in1 exec_do*vector_integer integer_add)", sum, LISTS, "sum(x)"),
        ("(in1 exec_do*while (2 integer_div integer_dup 2 integer_gt))", lambda n: 2, [4, 5, 8, 17], "while "),
        ('("" in1 exec_string_iterate (char_uppercase string_conjchar))', str.upper, TEXTS, ".upper()"),
        ("(in1 string_split string_stackdepth)", lambda text: len(text.split()), TEXTS, "len(x.split())"),
        ("(in1 0 vector_integer_remove)", lambda xs: [x for x in xs if x], LISTS, " != 0]"),
        ("(in1 tag_integer_5 tagged_1 tagged_9 integer_add)", lambda n: 2 * n, NUMBERS, "return"),
        ("(in1 integer_inc exec_y (1.5 float_sin))", lambda n: n + 1, NUMBERS, "return x + 1"),
    ],
)
def test_it_recovers_ordinary_code(text, reference, inputs, sign):
    program, examples = finished(text, reference, inputs)
    assert is_readable(program)
    assert sign in program.source
    assert not program.check(examples).failures


def test_an_endless_loop_within_a_loop_ends_the_program():
    text = "(in1 exec_do*times (in1 print_integer exec_y ()) 9 print_integer)"
    program, _ = finished(text, lambda n: n, NUMBERS, Source.PRINTED)
    assert is_readable(program)
    assert [program(n) for n in NUMBERS] == NUMBERS


def test_a_long_form_loses_the_branches_that_no_input_takes(tmp_path):
    text = "(in1 vector_float_pushall float_stackdepth exec_do*count float_add integer_stackdepth float_frominteger "
    program, examples = finished(text + "float_div)", lambda xs: sum(xs) / len(xs), [[1.0], [2.0, 4.0, 9.0]])
    assert "t" in program.code.readable.ways
    assert not program.check(examples).failures
    program.save(tmp_path / "program.json")
    assert load_program(tmp_path / "program.json").source == program.source


def test_a_printed_number_is_returned_as_it_is():
    program, _ = finished("(in1 integer_inc print_integer)", lambda n: n + 1, NUMBERS, Source.PRINTED)
    assert program.source.endswith("    return x + 1\n")


def test_a_clamp_stays_only_where_it_matters():
    program, _ = finished("(in1 in1 integer_mult)", lambda n: min(n * n, 10**12), [2, 10**7], name="clamp")
    assert is_readable(program)
    assert program(10**8) == 10**12


def test_text_stays_text():
    text = "\"'); {x} \\ \n"
    program, _ = finished(item_text((Call("in", 1), Literal("string", text), Call("string_concat"))), str, TEXTS)
    assert is_readable(program)
    assert program("a") == "a" + text


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        ("(0 in1 exec_do*times integer_inc)", [3, 10**11]),
        ("(in1 true exec_while (3 integer_mult 1000 integer_mod integer_dup 0 integer_gt))", [0, 1]),
        ('("ab" in1 exec_do*times (string_dup string_concat) string_length)', [1, 60]),
    ],
)
def test_a_program_that_leans_on_a_limit_gets_the_faithful_form(text, inputs):
    program, examples = finished(text, lambda n: push.run(text, [n], step_limit=500).stacks["integer"][0], inputs)
    assert not is_readable(program)
    assert not program.check(examples).failures


def test_a_difference_that_only_new_inputs_show_is_found():
    """Inputs from 5 to 95 wait until the step limit, though no example does."""
    text = "(in1 in1 4 integer_gt in1 96 integer_lt boolean_and exec_when (in1 200 integer_add exec_do*times ()) 7)"
    assert not is_readable(finished(text, lambda n: 7, [0, 100])[0])


def test_a_later_check_skips_inputs_on_which_the_readable_form_would_not_end():
    program, _ = finished("(1 in1 exec_do*times (3 integer_mult))", lambda n: 3**n, NUMBERS[1:])
    assert program.check(from_python([(2, 9), (10**15, 0)], ["x"], ())).passed == 1


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "return sum(range(10**30))",
        "return [0] * 10**15",
        "x = 'a'\n  for _ in range(99): x += x",
        "x = 3\n  for _ in range(99): x = x ** 2",
        "xs = [0] * 900\n  return sum(1 for a in xs for b in xs for c in xs for d in xs)",
    ],
)
def test_bounded_code_is_stopped(body):
    with pytest.raises(OverBudgetError):
        Bounded(f"def f():\n  {body}", "f", 10_000, 1000)(())


def test_a_saved_program_holds_no_python_and_exports_the_same_forms(tmp_path):
    program, _ = finished("(0 in1 exec_do*vector_integer integer_add)", sum, LISTS)
    program.save(path := tmp_path / "program.json")
    loaded = load_program(path)
    assert "return" not in path.read_text()
    assert loaded.source == program.source
    assert "exec_stack" in loaded.export("faithful")
    content = json.loads(path.read_text())
    content["program"]["readable"]["peel"] = 10**9
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match="peel"):
        load_program(path)


def test_similar_inputs_are_new_and_stay_within_the_examples():
    signature = Signature((Column("n", Type.INT), Column("s", Type.STR)), (Column("y", Type.INT),))
    examples = Examples(signature, [Example((5, "ab"), (0,)), Example((90, "cdefg"), (0,))])
    inputs = similar_inputs(examples, 200, random.Random(1))
    assert len(set(inputs)) > 100
    assert all(5 <= n <= 90 and 2 <= len(s) <= 5 and set(s) <= set("abcdefg") for n, s in inputs)


STACKS = {"exec", "integer", "boolean", "string", "char", "vector_integer", "output"}
NAMES = [name for name, each in INSTRUCTIONS.items() if each.stacks <= STACKS and not name.startswith("file")]
CONTROL = [name for name in NAMES if name.startswith(("exec_do*", "exec_wh", "exec_if", "exec_string"))]


def random_program(source, size, depth=0):
    items = []
    for draw in (source.random() for _ in range(size)):
        if draw < 0.35:
            items.append(source.choice([Call("in", 1), Call("in", 2), Call("in", 3), Literal("integer", 5)]))
        elif draw < 0.47 and depth < 2:
            items += [Call(source.choice(CONTROL)), random_program(source, source.randrange(6), depth + 1)]
        else:
            items.append(random_call(source, source.choice(NAMES)))
    return tuple(items)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except LookupError:
        return None


def test_random_programs_that_end_within_the_limits_keep_their_meaning_unchecked():
    source, compared = random.Random(1), 0
    columns = (Column("n", Type.INT), Column("s", Type.STR), Column("xs", Type.INTS))
    for _ in range(120):
        item, kind = random_program(source, 14), source.choice([Type.INT, Type.BOOL, Type.STR, Type.INTS])
        wiring = Wiring(Signature(columns, (Column("y", kind),)), (Source.STACK,), Limits(1000, 1000))
        style = Style(source.choice(["never", "alike", "always"]), source.choice([0, 1, 2, "all"]), exact=True)
        try:
            readable = bounded(write_readable(item, wiring, style, "solution"), wiring)
        except UnreadableError:
            continue
        exec(write_faithful(item, wiring, "solution"), faithful := {})
        for _ in range(5):
            inputs = (source.randint(-2, 5), source.choice(TEXTS[:3]), source.choice(LISTS))
            if push.run(push.Program(item), inputs, step_limit=1000).finished:
                compared += 1
                assert outcome(readable, inputs) == outcome(faithful["solution"], *inputs), item_text(item)
    assert compared > 300
