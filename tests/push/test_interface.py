"""`parse`, `run`, `trace` and `errors`, as a user meets them."""

import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from push.plain_machine import random_block, run_plainly

from evosynth import push
from evosynth.core.errors import InputError
from evosynth.core.workers import Workers
from evosynth.push import memory
from evosynth.push.matrix import task_of
from evosynth.push.scoring import Scorer
from evosynth.push.simplify import simplify_program


@pytest.mark.parametrize(
    ("text", "steps", "stacks"),
    [
        ("()", 1, {}),
        ("(1 (2) ())", 5, {"integer": [2, 1]}),
        ("(in1 integer_dup integer_mult)", 4, {"integer": [49]}),
        ("(-7 2 integer_div -7 2 integer_mod 1 0 integer_div)", 10, {"integer": [0, 1, 1, -3]}),
        ("(1000000000000 integer_dup integer_mult)", 4, {"integer": [10**12]}),
        ("(3 1 exec_do*range ())", 15, {"integer": [1, 2, 3]}),
        ("(0 exec_do*times 5)", 4, {"integer": [5, 0]}),
        ('("ab" exec_string_iterate char_uppercase)', 7, {"char": ["B", "A"]}),
        ('("abc" "" "-" string_replace)', 5, {"string": ["-a-b-c-"]}),
        ("(1 tag_integer_5 2 tag_integer_9 tagged_6 tagged_10)", 9, {"integer": [1, 2]}),
        ("([] vector_float_pop vector_string_pop)", 4, {"vector_integer": [[]], "vector_boolean": [[]]}),
        ("(exec_eq 1 1.0 in2)", 3, {"boolean": [False]}),
    ],
)
def test_worked_examples(text, steps, stacks):
    state = push.run(text, inputs=[7])
    assert (state.steps, {name: values for name, values in state.stacks.items() if values}) == (steps, stacks)


def test_printing():
    state = push.run(r'(0.1 0.2 float_add print_float \space print_char print_exec (1.0E7 "a\"" \tab [] in1))')
    assert state.output == r'0.3 (1.0E7 "a\"" \tab [] in1)'


def test_starting_stacks_and_the_step_limit():
    state = push.run("integer_sub", stacks={"integer": [1, 5], "char": ["a"], "exec": ["(2 3)"]}, step_limit=3)
    assert (state.stacks["integer"], state.stacks["char"], state.stacks["exec"]) == ([2, 4], ["a"], ["3"])
    assert not state.finished


def test_trace():
    steps = list(push.trace("(2 in1 integer_add print_integer)", [5]))
    assert [step.item for step in steps[1:]] == ["2", "in1", "integer_add", "print_integer"]
    assert str(steps[2]).split() == ["3", "in1", "integer:", "5", "2", "|", "exec:", "integer_add", "print_integer"]
    assert steps[-1].state.output == "7"


def test_text_round_trips():
    source = random.Random(1)
    for _ in range(50):
        program = push.Program(random_block(source, 30))
        assert repr(push.parse(str(program)).tree) == repr(program.tree)
    assert pickle.loads(pickle.dumps(program)) == program
    assert str(push.parse(r"(\( \) \; \, \\ \" 3N, \u0041) ; comment")) == r"(\( \) \; \, \\ \" 3 \A)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no program"),
        ("(1\n (2", "line 2, column 2: '(' is never closed"),
        ("(1))", "column 4: unexpected ')'"),
        ("(1]", "column 3: unexpected ']'"),
        ("1 2", "column 3: text after the end"),
        ("(integer_ad)", "column 2: unknown instruction 'integer_ad'; did you mean 'integer_add'?"),
        ("(tagged_)", "unknown instruction"),
        ('(1 "abc)', "column 4: a string is never closed"),
        (r'"\q"', "unknown escape"),
        (r"(\spice)", "unknown character"),
        ("( [1 2.0])", "column 3: a vector holds only"),
        ("[[1]]", "cannot hold vectors"),
        ("1e999", "finite"),
        ('"Ł"', "register engine"),
        pytest.param("9" * 5000, "64 bits", id="long number"),
        pytest.param("(" * 10**6, "nested at most", id="deep"),
        pytest.param(f'"{"a" * 10**5}"', "at most 65535", id="long string"),
    ],
)
def test_bad_text(text, message):
    with pytest.raises(InputError) as refusal:
        push.parse(text)
    assert message in str(refusal.value)
    assert str(refusal.value).startswith("line ")


@pytest.mark.parametrize(
    "options",
    [
        {"inputs": "abc"},
        {"inputs": [None]},
        {"inputs": [2**63]},
        {"inputs": [[1, "a"]]},
        {"inputs": [float("nan")]},
        {"stacks": {"integers": [1]}},
        {"stacks": {"integer": [True]}},
        {"stacks": {"char": ["ab"]}},
        {"step_limit": -1},
        {"max_points": 1.5},
    ],
)
def test_bad_arguments(options):
    with pytest.raises(InputError):
        push.run("()", **options)


def test_deep_blocks():
    deep = "(" * 9000 + "1" + ")" * 9000
    assert push.run(f"(exec_eq {deep} {deep} {deep})", step_limit=10**4).stacks["boolean"] == [True]
    assert push.run(f"(print_exec {deep})", step_limit=2).stacks["exec"] == [deep]
    assert push.run(f"(print_exec {deep[6501:-6501]})").output == deep[6501:-6501]


@pytest.mark.parametrize(
    "body",
    [
        "in1 char_allfromstring",
        "in1 string_parse_to_chars",
        "in1 string_reverse string_uppercase",
        "in2 vector_integer_reverse vector_integer_dup vector_integer_pushall",
        "exec_stackdepth exec_dup_items 90000 char_dup_times",
    ],
)
def test_filling_memory_changes_no_result(body, monkeypatch):
    monkeypatch.setattr(memory, "FIRST_WORDS", 16)
    program, inputs = push.parse(f"(exec_y ({body}))"), ["abc " * 1000, list(range(3000))]
    assert push.run(program, inputs, step_limit=150, max_points=500) == run_plainly(program.tree, inputs, 150, 500)


def test_errors_after_filling_memory():
    greedy = "(100 exec_do*times (in1 char_allfromstring) char_stackdepth)"
    assert push.errors(["(1)", greedy, "(2)"], [("a", 0), ("a" * 5000, 0)]).tolist() == [[1, 1], [100, 500_000], [2, 2]]


def test_a_run_that_needs_too_much_memory_is_refused():
    with pytest.raises(InputError, match="lower step_limit"):
        push.run("(1 1000000000000 integer_dup_times)", max_points=10**12)


def test_error_matrix():
    examples = [((2, "kitten"), ("sitting", 5, [2, 9])), ((3, ""), ("", 3, []))]
    programs = ["(in2 print_string in1 [1] in1 vector_integer_conj)", "(in1 integer_pop)", '("sit" print_string 4)']
    assert push.errors(programs, examples, printed=[0]).tolist() == [
        [3, 3, 8, 0, 0, 2000],
        [7, 1000, 1000, 0, 1000, 1000],
        [4, 1, 1000, 3, 1, 1000],
    ]


@pytest.mark.parametrize(
    ("program", "outputs", "printed", "errors"),
    [
        ("(1 2)", (2, 4, 0), [], [0, 3, 9]),
        ("(1.5 false)", (1.0, True), [], [0.5, 1]),
        ('("ab c" string_split ["ab" "c"])', ("ax", ["ab", "cd"]), [], [1, 1]),
        ("(2.5 print_float)", (2.5,), [0], [0]),
    ],
)
def test_reading_outputs(program, outputs, printed, errors):
    assert push.errors([program], [((), outputs)], printed, penalty=9).tolist() == [errors]


def test_errors_agree_with_single_runs():
    source = random.Random(2)
    programs = [push.Program(random_block(source, 40)) for _ in range(60)]
    examples = [((number, "ab" * number), ("", 0)) for number in range(4)]
    states = [[push.run(program, inputs, step_limit=100) for inputs, _ in examples] for program in programs]
    wanted = [[(len(state.output), abs([*state.stacks["integer"], 1000][0])) for state in row] for row in states]
    errors = push.errors(programs, examples, [0], step_limit=100, threads=3)
    assert (errors == np.array(wanted, float).reshape(errors.shape)).all()


@pytest.mark.parametrize(
    "bloated",
    [
        "(7 integer_pop in1 (in1 true) integer_mult)",
        "(true (in1 5 integer_pop) exec_dup (1.5) ((in1)) 1 integer_add integer_dec integer_mult)",
    ],
)
def test_simplification(bloated):
    scorer = Scorer(task_of([(n, n * n) for n in range(-3, 5)], [], memory.Limits(200, 400), 1000))
    *_, smallest = simplify_program(push.parse(bloated), scorer, Workers())
    assert (push.errors([smallest], scorer.task.examples) == 0).all()
    assert smallest.points <= (4 if bloated.startswith("(7") else 7)


def test_the_register_machine_is_not_imported():
    script = "import sys, evosynth.push; sys.exit(any(name.startswith('evosynth.register') for name in sys.modules))"
    subprocess.run([sys.executable, "-c", script], check=True)
