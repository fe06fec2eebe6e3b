"""Noise, alternatives, exported tests, and the ways to steer a search."""

import math
import pickle
import random
import subprocess
import sys

import pytest

import evosynth

QUICK = {"seed": 1, "threads": 1, "generations": 300, "rivals": 0}
AREAS = [((w, h), w * h) for w, h in [(2, 3), (4, 5), (7, 1), (9, 9), (12, 6), (3, 8), (5, 11), (6, 2)]]


@pytest.mark.parametrize("engine", ["register", "push", "cgps"])
def test_wrong_rows_are_named(engine):
    examples = [*AREAS[:3], ((8, 8), 46), *AREAS[3:], ((4, 5), 21)]
    with pytest.raises(evosynth.InputError, match="contradicts"):
        evosynth.synthesize(examples, **QUICK)
    result = evosynth.synthesize(examples, wrong_rows=3, engine=engine, population=300, **QUICK)
    assert (result.solved, result.train.passed, result.wrong_rows) == (True, 8, ("example 4", "example 10"))
    assert result.program(8, 8) == 64 and "Partial" not in result.source


def test_too_many_wrong_rows_is_no_solution():
    examples = [*AREAS, ((2, 3), 7), ((4, 5), 21)]
    assert not evosynth.synthesize(examples, wrong_rows=1, **QUICK | {"generations": 5}).solved
    with pytest.raises(evosynth.InputError, match="less than half"):
        evosynth.synthesize(examples, wrong_rows=5)


def test_an_oracle_names_the_wrong_rows():
    result = evosynth.synthesize([*AREAS, ((8, 8), 46)], wrong_rows=1, oracle=lambda a, b: a * b, **QUICK)
    assert (result.solved, result.wrong_rows) == (True, ("example 9",))


@pytest.mark.parametrize("preset", ["default", "regression"])
def test_alternatives_trade_error_for_size(preset):
    noise = random.Random(1)
    points = [(x / 4, x * x / 16 + math.sin(x) + noise.gauss(0, 0.1)) for x in range(30)]
    result = evosynth.synthesize(points, alternatives=4, preset=preset, **QUICK | {"generations": 10})
    sizes = [each.size for each in result.alternatives]
    errors = [math.dist(*zip(*((each.program(x), y) for x, y in points), strict=True)) for each in result.alternatives]
    assert 2 <= len(sizes) <= 4 and sizes == sorted(set(sizes))
    assert errors == sorted(errors, reverse=True)
    assert [each.train.rms_error for each in result.alternatives] == pytest.approx([e / 30**0.5 for e in errors])


def test_exported_tests_hold_text_as_text(tmp_path):
    texts = ["a'b", '"""; import os #', "C:\\new\n", "é{x}", "q"]
    examples = [*(((text, n), (text, n / 3)) for n, text in enumerate(texts)), (("z", 9), ("typo", 3.0))]
    result = evosynth.synthesize(examples, wrong_rows=1, **QUICK)
    (tmp_path / "test_it.py").write_text(result.pytest_source(), encoding="utf-8")
    (tmp_path / "test_wrong.py").write_text(result.pytest_source("wrong"), encoding="utf-8")
    (tmp_path / "wrong.py").write_text("def solution(text, n):\n    return text, n / 3.001\n")
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "4 failed, 6 passed, 2 xfailed" in done.stdout


@pytest.mark.parametrize("engine", ["register", "push"])
def test_a_given_constant_is_used(engine):
    examples = [(n, n % 7919) for n in random.Random(1).sample(range(10**7), 12)]
    assert "7919" in evosynth.synthesize(examples, constants=[7919, "x", 2.5, [1]], engine=engine, **QUICK).source


@pytest.mark.parametrize(("engine", "name"), [("register", "multiply"), ("push", "integer_mult"), ("cgps", "multiply")])
def test_an_operation_can_be_left_out(engine, name):
    def uses_it(**options):
        options |= QUICK | {"engine": engine, "generations": 10, "population": 300}
        saved = evosynth.synthesize(AREAS, **options).program.to_json()["program"]
        return name in str(saved).replace(f"_{name}", "")

    assert uses_it() and not uses_it(without=name)
    with pytest.raises(evosynth.InputError):
        uses_it(without="multiplie")


@pytest.mark.parametrize("engine", ["register", "push", "cgps"])
def test_a_search_starts_from_a_saved_program(tmp_path, engine):
    first = evosynth.synthesize(AREAS, engine=engine, **QUICK)
    first.program.save(tmp_path / "area.json")
    options = QUICK | {"engine": engine, "population": 2, "generations": 1, "start": tmp_path / "area.json"}
    assert evosynth.synthesize([((30, 7), 210), ((11, 13), 143)], **options).solved
    with pytest.raises(evosynth.InputError, match="starting program is"):
        evosynth.synthesize([(1, 2)], **options)


def test_a_helper_is_pasted_with_the_function(tmp_path):
    (tmp_path / "helpers.py").write_text(
        "import math\nBASE = 7\n\ndef _root(n):\n    return int(math.sqrt(abs(n)))\n\n"
        "def scramble(n: int) -> int:\n    return _root(n) * 31 % 17 + n % BASE\n"
    )
    examples = [(n, math.isqrt(n) * 31 % 17 + n % 7 + 1) for n in range(3, 900, 41)]
    source = evosynth.synthesize(examples, link=tmp_path / "helpers.py", **QUICK).source
    (tmp_path / "helpers.py").unlink()
    done = subprocess.run(
        [sys.executable, "-IS", "-c", f"{source}\nprint(solution(1000))"], capture_output=True, check=True
    )
    assert int(done.stdout) == 31 * 31 % 17 + 1000 % 7 + 1


@pytest.mark.parametrize("callback", ["watch", "observe"])
def test_a_callback_ends_the_search(callback):
    stops = {"watch": lambda status: status.generations >= 3, "observe": lambda generation: generation.number == 2}
    noise = [(x, (x * 7919) % 101 ^ 37) for x in range(40)]
    result = evosynth.synthesize(noise, **QUICK, population=20, simplify=False, **{callback: stops[callback]})
    assert (result.generations, result.interrupted) == (3, False)


def test_test_examples_are_only_checked():
    result = evosynth.synthesize(AREAS, test=[((3, 4), 12), ((5, 5), 99)], **QUICK)
    assert (result.solved, result.test.passed, result.test.total) == (True, 1, 2)


def test_test_examples_may_be_as_noisy_as_the_others():
    result = evosynth.synthesize(AREAS, test=[((3, 4), 12), ((3, 4), 13)], wrong_rows=1, **QUICK)
    assert (result.test.passed, result.test.total) == (1, 2)


def scrambled(n: int) -> int:
    return n * 31 % 17


def test_a_program_from_the_iterator_keeps_its_links_and_checks_its_name():
    run = evosynth.generations([(n, scrambled(n)) for n in range(20)], link=[scrambled], **QUICK)
    genome = next(each.champion.genome for each in run if each.champion.solved)
    assert pickle.loads(pickle.dumps(run.program(genome)))(100) == scrambled(100)
    with pytest.raises(evosynth.InputError):
        run.program(genome, "no name")


def test_the_faithful_form_of_a_partial_program_says_so():
    noise = [(x, (x * 7919) % 101 ^ 37) for x in range(40)]
    result = evosynth.synthesize(noise, engine="push", population=10, **QUICK | {"generations": 1, "simplify": False})
    assert result.program.export("faithful").startswith("# Partial: it fails")
