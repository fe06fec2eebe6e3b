import pickle
import threading

import pytest

import evosynth
from evosynth.api.settings import resolve_settings
from evosynth.register import native

INITIALS = [("Ada Lovelace", "AL"), ("Alan Turing", "AT")]
UNSOLVABLE = [(n, (n * 7919 + 13) ** 5 % 1009) for n in range(60)]
MASSES = [[n * n % 997 + 6 for n in range(k, k + k % 6)] for k in range(40, 80)]
FUEL = [(masses, sum(mass // 3 - 2 for mass in masses)) for masses in MASSES]


def test_the_documented_call():
    result = evosynth.synthesize(INITIALS, time_limit=30, seed=1)
    assert result.solved
    assert result.program("Grace Hopper") == "GH"


def test_the_source_is_what_a_person_would_write():
    result = evosynth.synthesize(FUEL, arguments=["masses"], name="fuel", seed=1, generations=5000)
    assert result.source == "def fuel(masses: list[int]) -> int:\n    return sum(x // 3 - 2 for x in masses)\n"


def test_several_inputs_and_outputs():
    examples = [((a, b), (a // b, a % b)) for a in range(20, 90, 7) for b in (3, 4, 9)]
    assert evosynth.synthesize(examples, seed=2, generations=2000).program(1000, 7) == (142, 6)


def test_text_beyond_ascii():
    words = ["straße", "ὀδυσσεύς", "中文 abc", "éa😀", "x"]
    result = evosynth.synthesize([(word, word.upper()) for word in words], seed=1, generations=500)
    assert result.program("ǆungla") == "ǄUNGLA"


@pytest.mark.parametrize(("factor", "rounds"), [(1.19, True), (2, False)])
def test_rounding_is_part_of_the_answer_only_where_it_matters(factor, rounds):
    examples = [(n * 137 / 100, round(n * 137 / 100 * factor, 2)) for n in range(3, 90, 4)]
    result = evosynth.synthesize(examples, seed=1, generations=2000)
    assert result.solved
    assert ("round(" in result.source) == rounds
    assert result.program(777.77) == pytest.approx(round(777.77 * factor, 2))


def test_floats_match_closely_unless_the_user_allows_more():
    examples = [(x / 7, x / 7 * (1 + 1e-4 * (-1) ** (x * x // 3 + x // 5))) for x in range(1, 60)]
    assert not evosynth.synthesize(examples, seed=1, generations=3, simplify=False).solved
    assert evosynth.synthesize(examples, seed=1, generations=3, tolerance=1e-3).source.endswith("return x\n")


def test_tiny_floats_are_not_all_equal():
    result = evosynth.synthesize([(n * 1e-12, n * 3e-12) for n in range(9)], seed=1, generations=200)
    assert result.program(1.0) == pytest.approx(3.0)


def test_long_values():
    texts = ["".join(chr(97 + (n * n + k) % 23) for n in range(10_000)) for k in range(3)]
    result = evosynth.synthesize([(text, text[::-1]) for text in texts], seed=1, generations=20, population=300)
    assert result.program("stressed") == "desserts"


@pytest.mark.parametrize("examples", [FUEL, UNSOLVABLE], ids=["solved", "unsolved"])
@pytest.mark.parametrize("restarts", [{"generations": 5}, False])
def test_a_seed_gives_one_result_on_any_threads_and_backend(examples, restarts):
    def outcome(threads, backend):
        settings = {"executions": 1_500_000, "restarts": restarts, "threads": threads, "backend": backend}
        result = evosynth.synthesize(examples, seed=5, **settings)
        return result.source, result.generations, result.executions

    assert outcome(1, "auto") == outcome(2, "auto") == outcome(3, "interpreter")


def test_an_unsolved_task_gives_the_best_program_and_its_failures():
    result = evosynth.synthesize(UNSOLVABLE, seed=1, generations=30)
    assert (result.solved, result.generations) == (False, 30)
    assert result.source.startswith(f"# Partial: it fails {len(result.train.failures)} of 60 examples.")
    failed = {failure.inputs[0] for failure in result.train.failures}
    assert all(result.program(n) == expected for n, expected in UNSOLVABLE if n not in failed)


def test_the_clock_ends_a_run():
    assert not evosynth.synthesize(UNSOLVABLE, time_limit=0.001).solved


def test_an_interrupt_gives_the_best_so_far():
    def watch(status):
        if status.generations > 3 and not status.simplifying:
            raise KeyboardInterrupt

    result = evosynth.synthesize(UNSOLVABLE, watch=watch)
    assert result.interrupted
    assert result.train.passed > 0


def test_nothing_is_solved_unless_its_export_passes(monkeypatch):
    monkeypatch.setattr("evosynth.api.register_engine.lay_out", lambda source: "def solution(text): return ''\n")
    assert not evosynth.synthesize(INITIALS, seed=1, generations=100, simplify=False).solved


def test_the_interpreter_stands_in_where_native_code_cannot_run(monkeypatch):
    def refuse():
        raise PermissionError("no executable memory")

    monkeypatch.setattr(native, "CodeMemory", refuse)
    monkeypatch.setattr(native, "why_unavailable", native.why_unavailable.__wrapped__)
    assert evosynth.synthesize(INITIALS, seed=1).solved
    with pytest.raises(ValueError, match="backend 'native' cannot be used"):
        evosynth.synthesize(INITIALS, backend="native")


def test_calls_from_several_threads():
    sources = []

    def solve():
        sources.append(evosynth.synthesize(INITIALS, seed=3).source)

    threads = [threading.Thread(target=solve) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sources == [sources[0]] * 3


def test_a_program_survives_saving_and_pickling(tmp_path):
    program = evosynth.synthesize(INITIALS, seed=1).program
    program.save(tmp_path / "program.json")
    for copy in (evosynth.load_program(tmp_path / "program.json"), pickle.loads(pickle.dumps(program))):
        assert (copy.source, copy("Grace Hopper")) == (program.source, "GH")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"populaton": 5}, "did you mean 'population'"),
        ({"selection": "lexicas"}, "did you mean 'lexicase'"),
        ({"selection": {"name": "tournament", "sise": 3}}, "did you mean 'size'"),
        ({"selection": {"name": "tournament", "size": 0}}, "size"),
        ({"preset": "defualt"}, "did you mean 'default'"),
        ({"time_limit": -1}, "time_limit"),
        ({"time_limit": float("nan")}, "time_limit"),
        ({"backend": "gpu"}, "backend"),
        ({"name": "sum"}, "hide"),
        ({"name": "f(): pass"}, "cannot be the name"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        evosynth.synthesize(INITIALS, **settings)


def test_settings_can_be_written_and_read_back():
    settings = resolve_settings({"selection": {"name": "tournament", "size": 3}, "restarts": False, "seed": 4})
    assert resolve_settings(settings.model_dump()) == settings


def test_ctrl_c_does_not_wait_for_a_check_of_very_many_examples(ctrl_c):
    examples = [(n, n * n % 1009) for n in range(20_001)]
    result = evosynth.synthesize(examples, seed=1, threads=1, generations=2, simplify=False, watch=ctrl_c)
    assert (result.interrupted, result.solved, result.train.is_checked) == (True, False, False)
    assert result.source.startswith("# Partial: it was interrupted before it was checked.\n")


def test_a_name_must_be_text():
    with pytest.raises(evosynth.InputError, match="3 cannot be the name"):
        evosynth.synthesize([(1, 2)], name=3)
