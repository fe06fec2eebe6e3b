"""Linked functions get the right arguments, bad links are explained, and a saved program loads nothing by itself."""

import ctypes.util
import json
import math
import pickle
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from random_programs import linked_functions, machines
from typer.testing import CliRunner

import evosynth
from evosynth.api.register_engine import RegisterCode
from evosynth.cli import app
from evosynth.core.errors import InputError
from evosynth.core.types import Column, Signature, Type
from evosynth.primitives.heap import BEYOND, RAISED
from evosynth.primitives.linked.links import link_all
from evosynth.primitives.linked.prototypes import definitions, parse_prototype
from evosynth.problem.examples import Example, Examples
from evosynth.register.language import Language, empty_program
from evosynth.register.program import Input, Instruction
from evosynth.register.variants import variants_of

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")

SOURCE = Path(__file__).parents[1] / "linked_functions.c"
SCALE = 3


def check(function, arguments, expected, name="solution"):
    """Both backends and the export give `expected`, which is a value in a tuple or a fault."""
    variant = next(variants_of(function, Type.INT))
    inputs = tuple(Column(f"v{index}", kind) for index, kind in enumerate(variant.operands))
    signature = Signature(inputs, (Column("result", variant.target),))
    empty = empty_program(signature, {})
    call = Instruction(variant, empty.results[0], tuple(map(Input, range(len(inputs)))))
    program = replace(empty, instructions=(call,))
    interpreter, native = machines(Language(program), Examples(signature, [Example(arguments, (variant.target.zero,))]))
    assert interpreter.outputs(interpreter.genome(program), 0) == expected
    if isinstance(expected, tuple):
        module = {}
        exec(RegisterCode(program).export("python", name), module)
        assert native.outputs(native.genome(program), 0) == (module[name](*arguments),) == expected


def hashed(state, numbers):
    for number in numbers:
        state = (state * 31 + number) % 1009
    return (state,)


@pytest.mark.parametrize(
    ("symbol", "arguments", "expected"),
    [
        ("low_bits", (-3, 4), (13,)),
        ("low_bits", (2**31, 4), BEYOND),
        ("low_bits", (1, -1), BEYOND),
        ("spread", (2**61,), (2**62,)),
        ("spread", (2**62,), BEYOND),
        ("blend", (3.0, 0.25, True), (1.75,)),
        ("blend", (1e308, 4.0, False), BEYOND),
        ("is_odd", (-7,), (True,)),
        ("text_hash", ("",), (1,)),
        ("text_hash", ("a\0é中😀\ud800",), hashed(1, "a\0é中😀\ud800".encode("utf-8", "surrogatepass"))),
        ("drain", ([5, -1, 9], 10), hashed(3, [5, 2**32 - 1, 9])),
        ("last_kept", ([1.5, 2.5, 3.5], [True, True, False]), (2.5,)),
        ("share", (" abcd😀 ", [1, 2]), (2,)),
        ("share", ("a", []), RAISED),
    ],
)
def test_arguments_and_results(symbol, arguments, expected):
    (function,) = (each for each in linked_functions() if each.symbol == symbol)
    check(function, arguments, expected)
    check(function, arguments, expected, name=symbol)


@pytest.mark.skipif(not ctypes.util.find_library("m"), reason="needs the C maths library")
def test_a_system_library():
    hypot, power = link_all(
        [f"{ctypes.util.find_library('m')}: double hypot(double, double); double pow(double x, double y)"]
    )
    check(hypot, (3.0, 4.0), (5.0,))
    check(power, (2.0, 5.0), (32.0,))


def scaled_root(x: float, doubled: bool) -> float:
    return math.sqrt(x) * SCALE * (1 + doubled)


def test_the_export_of_a_python_function_brings_its_globals():
    check(*link_all([scaled_root]), (4.0, True), (12.0,))


def test_definitions_are_read_from_source():
    source = """
        #define WRAP(x) { x }
        // int commented(int x) {}
        struct point { int x; };
        static int hidden(int x) { if (x) { return '}'; } return 0; }
        int declared(int x);
        unsigned long int
        shown(const char* s, size_t n) { return n; }
    """
    (found,) = map(parse_prototype, definitions(source))
    assert found.declaring(found.name) == "unsigned long shown(const char *, size_t)"


VOWELS = re.compile("[aeiou]", re.IGNORECASE)


def vowel_count(text: str) -> int:
    return Counter(VOWELS.findall(text)).total()


def day_name(day: int) -> str:
    return {1: "月曜", 2: ""}[day]


def doubled(words: list[str], times: int) -> list[str]:
    return words * times


def test_plain_python_runs_in_the_interpreter():
    counted, named, repeated = link_all([vowel_count, day_name, doubled])
    check(counted, ("Education",), (5,))
    check(named, (1,), ("月曜",))
    check(named, (2,), ("",))
    check(repeated, (["a", "", "bc"], 2), (["a", "", "bc"] * 2,))


def untyped(x):
    return x


def wrong_result(x: int) -> int:
    return x / 2


@pytest.mark.parametrize(
    ("link", "complaint"),
    [
        (f"{SOURCE}: double spread(double)", "'double spread\\(double\\)' disagrees with"),
        (f"{SOURCE}: int absent(int)", "has no function absent"),
        (f"{SOURCE}: uint64_t mixed(uint64_t, uint64_t)", "has no function mixed"),
        (f"{SOURCE}: char *name(int)", "not a pointer"),
        (f"{SOURCE}: int f(const char *s)", "followed by their count"),
        (f"{SOURCE}: int f(struct point p)", "not a standard integer type"),
        (f"{SOURCE}: spread", "not a C prototype"),
        ("absent.c", "cannot read absent.c"),
        ("absent.so", "declare the functions"),
        ("./absent.so: int f(int)", "cannot load ./absent.so"),
        ("absent.py", "cannot run absent.py"),
        (untyped, "annotate each parameter"),
        (wrong_result, "declared to return int, but returns float64"),
        (abs, "not a function made by"),
    ],
)
def test_a_bad_link_is_explained(link, complaint):
    with pytest.raises(InputError, match=complaint):
        link_all([link])


def test_a_missing_compiler_and_a_broken_source(monkeypatch, tmp_path):
    (tmp_path / "broken.c").write_text("int f(int x) { return y; }")
    with pytest.raises(InputError, match="cannot compile"):
        link_all([tmp_path / "broken.c"])
    monkeypatch.setenv("CC", str(tmp_path / "absent"))
    with pytest.raises(InputError, match="needs a C compiler"):
        link_all([SOURCE])


@pytest.mark.parametrize("kind", ["c", "so", "py"])
def test_solve_save_and_run(kind, tmp_path):
    folder = tmp_path / 'it\'s "here"'
    folder.mkdir()
    mark = tmp_path / "loaded"
    (folder / "f.py").write_text(
        f"open({str(mark)!r}, 'w').close()\ndef scramble(x: int) -> int:\n    return x * 7919 % 1013\n"
    )
    source = tmp_path / "f.c"
    source.write_text("long scramble(short x) { return x * 7919L % 1013; }")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "f.so", source], check=True)
    shutil.copy(source, folder)
    link = f"{folder / 'f'}.{kind}" + ": long scramble(short)" * (kind == "so")
    table, saved = tmp_path / "examples.csv", tmp_path / "run" / "program.json"
    table.write_text("x,y\n" + "".join(f"{x},{x * 7919 % 1013}\n" for x in range(30)))
    options = ["--generations", "50", "--seed", "1", "--threads", "1", "--run-dir", str(saved.parent)]
    solved = CliRunner().invoke(app, ["solve", str(table), "--link", link, *options])
    assert solved.exit_code == 0 and "scramble(x)" in solved.stdout, solved.output
    assert "f." + kind not in saved.read_text() and json.loads(saved.read_text())["program"]["linked"]
    mark.unlink(missing_ok=True)
    with pytest.raises(InputError, match=r"scramble\(int\) -> int.*--link"):
        evosynth.load_program(saved)
    assert not mark.exists()
    assert pickle.loads(pickle.dumps(evosynth.load_program(saved, link)))(100) == 791900 % 1013
    assert "29,713" in CliRunner().invoke(app, ["run", str(saved), str(table), "--link", link]).stdout
