"""Derivation alone, with no evolution: each strategy on a task that needs it, judged by the exported Python."""

import calendar
import itertools
import os
import random
import sys
import tracemalloc
import weakref
from fractions import Fraction

import numpy as np
import pytest
from random_programs import VALUE_TYPES, examples_of

import evosynth
from evosynth.api.program import Program
from evosynth.api.register_engine import RegisterCode, RegisterEngine
from evosynth.api.settings import resolve_settings
from evosynth.core.keys import Key
from evosynth.core.types import Column, Signature, Type
from evosynth.core.words import decode
from evosynth.core.workers import StoppedError, Workers
from evosynth.derivation import concatenation, lines
from evosynth.derivation.assembly import assemble
from evosynth.derivation.bank import Bank
from evosynth.derivation.goal import Goal
from evosynth.derivation.lines import coefficients, roundest
from evosynth.derivation.seeding import STAGES, Stage, scope_of
from evosynth.derivation.terms import Argument, Element, call, loop
from evosynth.export.from_register import lower
from evosynth.export.python import write_python
from evosynth.problem.examples import Examples
from evosynth.problem.readers import from_python, from_python_test
from evosynth.register.language import empty_program

TEXT = "an otter and a heron went up the river in early autumn to see how old stones lie"
POINTS = dict(zip("abcdefg", (1, 3, 7, 2, 9, 4, 12), strict=True))


def sentence(r):
    return (" ".join(r.choices(TEXT.split(), k=r.randint(2, 6))),)


def date(r):
    return (f"{r.randint(1950, 2030)}-{r.randint(1, 12):02}-{r.randint(1, 28):02}",)


def numbers(r):
    return ([r.randint(-20, 60) for _ in range(r.randint(1, 8))],)


def price(r):
    return round(r.uniform(1, 200), 2)


def whole(low, high):
    return lambda r: (r.randint(low, high),)


TASKS = {
    "sum": (lambda r: (price(r), r.randint(1, 90)), lambda km, minutes: round(2.75 + 1.4 * km + 0.3 * minutes, 2)),
    "shifted": (whole(-40, 200), lambda f: round((f - 32) * 5 / 9, 1)),
    "quotient": (whole(1, 200), lambda n: (n + 6) // 7),
    "remainder": (whole(0, 999), lambda n: (n + 5) % 23 + 1),
    "power": (lambda r: (float(r.randint(100, 9000)), r.randint(1, 9)), lambda sum_, n: round(sum_ * 1.07**n, 2)),
    "bits": (whole(0, 4095), lambda n: (n & 7) << 9 | n >> 3),
    "fields": (date, lambda d: int(d[:4]) * 12 + int(d[5:7])),
    "pieces": (date, lambda d: f"{int(d[8:])}.{d[5:7]}. ({d[:4]})"),
    "numerals": (whole(0, 3500), lambda n: f"{n // 60} min {n % 60:02} s"),
    "thousands": (lambda r: (price(r) * 991,), lambda x: f"EUR {x * 1.5:,.1f}"),
    "names": (date, lambda d: calendar.month_abbr[int(d[5:7])]),
    "repeat": (sentence, lambda s: "#" * (len(s) - 2) + s[-2:]),
    "map": (sentence, lambda s: " ".join(word.upper() if len(word) < 4 else word for word in s.split())),
    "filter": (numbers, lambda xs: [x for i, x in enumerate(xs) if x == min(xs[i:])]),
    "count": (whole(0, 12), lambda n: [3 * i * i + 1 for i in range(n + 1)]),
    "summary": (numbers, lambda xs: max(max(xs[i:]) - x for i, x in enumerate(xs))),
    "table": (lambda r: ("".join(r.choices("abcdefg", k=r.randint(1, 9))),), lambda s: sum(map(POINTS.get, s))),
    "expansion": (sentence, lambda s: "".join(c * 2 if c == "e" else "_" if c == " " else c for c in s).upper()),
    "branch": (lambda r: (price(r), r.random() < 0.5), lambda x, far: round(x * 1.3 + 7 if far else x * 1.1, 2)),
    "crossing": (lambda r: (price(r),), lambda x: round(max(4.0, x * 0.05), 2)),
    "outputs": (whole(0, 9999), lambda n: (n // 144, n % 144 // 12, n % 12)),
}


def rows_of(name, count, seed):
    draw, function = TASKS[name]
    generator = random.Random(seed)
    return [(inputs, function(*inputs)) for inputs in (draw(generator) for _ in range(count))]


def engine_for(examples, **settings):
    return RegisterEngine(examples, resolve_settings({"seed": 1, **settings}), None)


def derived(engine, stages=2):
    """Every form of the first solution."""
    machine = engine.machine
    for attempt in list(STAGES)[:stages]:
        seeds, _ = machine.seeds(attempt, Workers())
        errors = machine.errors(seeds, np.arange(machine.case_count), Workers()) if len(seeds) else []
        if solutions := [seeds[[index]] for index, row in enumerate(errors) if not row.any()]:
            return solutions
    return []


@pytest.mark.parametrize("name", TASKS)
def test_it_finds_the_function_that_made_the_examples(name):
    examples = from_python(rows_of(name, 40, seed=1))
    engine = engine_for(examples)
    solutions, unseen = derived(engine), from_python_test(rows_of(name, 200, seed=2), examples.signature)
    assert solutions
    for genome in solutions:
        program = Program("register", examples.signature, engine.code(genome), "solution")
        assert not program.check(unseen).failures, program.source


@pytest.mark.parametrize("label", [lambda r: r.randint(0, 999), price, lambda r: "".join(r.choices("xyzw", k=5))])
@pytest.mark.parametrize("draw", [whole(0, 10**4), date, numbers])
def test_noise_is_not_memorised(draw, label):
    generator = random.Random(3)
    assert not derived(engine_for(from_python([(draw(generator), label(generator)) for _ in range(14)])))


def test_the_bank_holds_what_python_computes():
    generator = random.Random(4)
    rows = [((*date(generator), *numbers(generator), price(generator)), 0) for _ in range(6)]
    examples = from_python(rows)
    machine = engine_for(examples).machine
    scope = scope_of(machine, examples.rows)
    bank = Bank(scope, machine.language.candidates, Type.STR, 2_000_000, Workers())
    for kind in Type:
        entries, behaviours = bank.of(kind, 0b111111), set()
        assert len(entries) and (np.diff(bank.costs[entries]) >= 0).all()
        for entry in generator.sample(entries.tolist(), min(25, len(entries))):
            model = empty_program(Signature(examples.signature.inputs, (Column("result", kind),)), {})
            exec(write_python(lower(assemble([bank.term(entry)], model, lifts=True)), "f"), module := {})
            ours = [decode(word, kind) for word in bank.words[entry].tolist()]
            for value, (inputs, _) in zip(ours, rows, strict=True):
                assert module["f"](*inputs) == (pytest.approx(value) if kind in (Type.FLOAT, Type.FLOATS) else value)
            behaviours.add(repr(ours))
        assert len(behaviours) > min(25, len(entries)) // 2


def test_the_roundest_number_has_the_fewest_digits():
    generator = random.Random(5)
    for _ in range(300):
        low = generator.randint(1, 9000)
        high = low + generator.randint(0, 300)
        fewest = min(len(str(n).rstrip("0")) for n in range(low, high + 1))
        found = roundest(low, high)
        assert low <= found <= high and len(str(int(found)).rstrip("0")) == fewest


def test_coefficients_are_recovered_from_rounded_sums():
    generator = np.random.default_rng(6)
    for true in itertools.product(
        (Fraction(1, 3), Fraction(119, 100), Fraction(-5, 9)), (Fraction(7, 20), Fraction(60))
    ):
        columns = generator.uniform(1, 500, (2, 20))
        wanted = (np.array(true, float) @ columns).round(2)
        found = coefficients(columns, wanted, np.full(20, 0.005))
        assert [ratio.value for ratio in found] == pytest.approx([float(each) for each in true], rel=1e-12)


@pytest.mark.parametrize(
    ("name", "settings", "absent"),
    [("table", {"loops": False}, "FOR"), ("numerals", {"operations": ["logic", "integers", "text"]}, "integer_text")],
)
def test_seeds_keep_to_the_language(name, settings, absent):
    examples = from_python(rows_of(name, 40, seed=1))
    allowed, limited = engine_for(examples), engine_for(examples, **settings)
    assert any(absent in repr(allowed.code(genome).program) for genome in derived(allowed))
    assert not any(absent in repr(limited.code(genome).program) for genome in derived(limited))


def test_a_part_is_evolved_where_no_strategy_reaches_it():
    generator = random.Random(7)
    lists = [numbers(generator)[0] for _ in range(40)]
    rows = [(xs, f"Total of {sum(abs(x) for x in xs if x % 3 == 0)} points") for xs in lists]
    engine = engine_for(from_python(rows))
    stage = STAGES[0]._replace(work=300_000, steps=3000)
    assert not len(engine.machine.derived(stage, Key(1), Workers())[0])
    found = (engine.machine.derived(stage._replace(breeds=True), Key(key), Workers())[0] for key in range(8))
    code = engine.code(next(seeds for seeds in found if len(seeds))[:1])
    assert isinstance(code, RegisterCode)
    exec(code.export("python", "f"), module := {})
    assert module["f"]([-9, 4, 30, 3]) == "Total of 42 points"


def test_a_search_is_the_same_on_any_threads_and_counts_what_deriving_costs():
    rows = rows_of("numerals", 20, seed=1)
    one, two = (evosynth.synthesize(rows, seed=1, generations=5, threads=threads) for threads in (1, 2))
    evolved = evosynth.synthesize(rows, seed=1, generations=1, derive=False, simplify=False)
    assert one.solved and (one.source, one.executions, one.generations) == (two.source, two.executions, 1)
    assert not evolved.solved and evolved.executions < one.executions


def test_a_small_budget_of_executions_is_kept():
    result = evosynth.synthesize(rows_of("numerals", 20, seed=1), seed=1, executions=50_000, simplify=False)
    assert 50_000 <= result.executions < 70_000


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(int(os.environ.get("EVOSYNTH_RANDOM_DERIVATIONS", "24"))))
def test_edge_values_give_valid_seeds_or_none(seed):
    """Outputs are copies of inputs on most rows, so that strategies get far before they fail."""
    chance = random.Random(seed)
    inputs = [VALUE_TYPES[seed % len(VALUE_TYPES)], *chance.choices(VALUE_TYPES, k=chance.randrange(3))]
    given = examples_of(
        inputs, [inputs[0], *chance.choices(VALUE_TYPES, k=seed % 2)], chance.choice([2, 5, 40]), chance
    )
    copied = chance.choice([0, 0.7, 0.9])
    rows = [
        row._replace(outputs=(row.inputs[0], *row.outputs[1:])) if chance.random() < copied else row
        for row in given.rows
    ]
    engine = engine_for(Examples(given.signature, rows))
    seeds, _ = engine.machine.derived(Stage(600_000, 400, 3, 3.0), Key(seed), Workers())
    for index in range(len(seeds)):
        code = engine.code(seeds[[index]])
        assert RegisterEngine.load(code.to_json(), given.signature) == code
        compile(code.export("python", "f"), "f", "exec")


def test_the_search_for_many_coefficients_ends(monkeypatch):
    """Least squares comes near enough to go on at each coefficient, and too far off at the last."""
    generator = np.random.default_rng(8)
    columns = generator.uniform(1, 500, (20, 60))
    noise = np.linalg.qr(columns.T, mode="complete")[0][:, 20:] @ generator.normal(size=40)
    wanted = generator.uniform(1, 9, 20) @ columns + noise / np.abs(noise).max() * 1.5
    visits, simple_ratios = itertools.count(), lines.simple_ratios

    def counted(estimate):
        assert next(visits) < 2000
        return simple_ratios(estimate)

    monkeypatch.setattr(lines, "simple_ratios", counted)
    found = coefficients(columns, wanted, np.ones(60))
    assert found is None or np.abs([ratio.value for ratio in found] @ columns - wanted).max() < 1.001


@pytest.mark.parametrize("huge", [1.6e308, sys.float_info.max, -sys.float_info.max])
def test_the_largest_floats_can_be_outputs(huge):
    rows = [(key, value) for key, value in zip("abcd" * 3, (huge, 2.5, 7.0, huge / 3) * 3, strict=True)]
    engine = engine_for(from_python([((key, place), value) for place, (key, value) in enumerate(rows)]))
    assert engine.machine.derived(Stage(600_000, 400, 1, 1.0), Key(1), Workers())[1] > 0


def test_a_part_is_evolved_from_no_more_inputs_than_a_program_can_have():
    generator = random.Random(9)
    inputs = [tuple(generator.randint(0, 99) for _ in range(64)) for _ in range(20)]
    machine = engine_for(from_python([(row, (row[0] + row[1], generator.randint(0, 999))) for row in inputs])).machine
    widths = []
    machine._breed = lambda examples, *_: widths.append(len(examples.signature.inputs)) or (None, 1, 0)
    machine.derived(Stage(6_000_000, 400, 0, 1.0, breeds=True), Key(1), Workers())
    assert max(widths) == 64


def test_nested_loops_over_long_lists_take_little_memory():
    examples = from_python([(list(range(start, start + 200)), 0) for start in range(5)])
    scope, numbers = scope_of(engine_for(examples).machine, examples.rows), Argument(0, Type.INTS)
    outer, inner = Element(numbers, 1, Type.INT), Element(numbers, 2, Type.INT)
    ranks = loop((outer,), call("count_true", loop((inner,), call("less", inner, outer))))
    tracemalloc.start()
    try:
        assert scope.values(ranks) == [list(range(200))] * 5
        assert tracemalloc.get_traced_memory()[1] < 2**27
    finally:
        tracemalloc.stop()


def test_checking_a_term_keeps_no_copy_of_the_goal():
    examples = from_python([("a" * count, "b" * 300) for count in range(30)])
    scope = scope_of(engine_for(examples).machine, examples.rows)
    tracemalloc.start()
    try:
        assert all(Goal.of(Type.STR, ["b" * 300] * 30).missed(Argument(0, Type.STR), scope).all() for _ in range(100))
        assert tracemalloc.get_traced_memory()[0] < 2**20
    finally:
        tracemalloc.stop()


def test_the_ways_to_spell_a_goal_are_not_all_kept(monkeypatch):
    live, explored = [], concatenation._explored

    class Watched(dict):
        pass

    def watched(task):
        assert not any(earlier() for earlier in live)
        paths = Watched(explored(task))
        live.append(weakref.ref(paths))
        return paths

    monkeypatch.setattr(concatenation, "_explored", watched)
    machine = engine_for(from_python([(n, [0] * 20 + [n**7 % 11]) for n in range(30)])).machine
    machine.derived(Stage(600_000, 200, 1, 1.0), Key(1), Workers())
    assert len(live) > 2


def marked(n: int) -> str:
    import builtins

    return builtins.on_call(n)


def test_a_bank_stops_between_candidates_that_call_a_linked_function(monkeypatch):
    workers, calls = Workers(), []

    def on_call(n):
        calls.append(n)
        if len(calls) == 1000:
            workers.stop.set()
        return f"<{n}>"

    monkeypatch.setattr("builtins.on_call", on_call, raising=False)
    examples = from_python(rows_of("numerals", 20, seed=1))
    machine = engine_for(examples, link=[marked], operations=["integers"]).machine
    with pytest.raises(StoppedError):
        Bank(scope_of(machine, examples.rows), machine.language.candidates, Type.STR, 10_000_000, workers)
    assert len(calls) < 1000 + len(examples)


def test_choosing_a_method_of_evolution_turns_it_off_unless_it_is_asked_for():
    assert resolve_settings().derive and not resolve_settings({"selection": "tournament"}).derive
    assert resolve_settings({"selection": "tournament", "derive": True}).derive
