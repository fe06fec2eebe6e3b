"""Translation, and the operators against their published statistics."""

import collections
import dataclasses
import itertools
import random

import numpy as np
import pytest
from push.plain_machine import random_block, random_call, random_literal

from evosynth import push
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.problem.hints import RandomCharacter, RandomFloat, RandomInteger, RandomList, RandomText
from evosynth.push.gp.genes import CLOSE, CLOSES, HEAD, ONE_CLOSE, Gene, spelt_out, to_genomes, words_of
from evosynth.push.gp.pool import Pool, RandomTag, instructions_for
from evosynth.push.gp.translation import program_sizes, to_programs
from evosynth.push.gp.variation import Alternation, CloseMutation, Deletion, Umad, UniformMutation
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.native.memory import STACKS
from evosynth.push.tree import Call, Literal

KEY = Key.from_seed(1)
NOOP = Call("exec_noop")


def gene(text, close=0, silent=False):
    return Gene(push.parse(text).tree, close, silent)


def pool_of(*choices, size=400, **options):
    return Pool([(1, choice) for choice in choices], KEY, max_size=size, max_initial_size=size // 2, **options)


def breed(operator, *parents, count=400, threads=1):
    genomes = to_genomes(parents, operator.pool.max_size, operator.pool.width)
    children = genomes.blank(count)
    operator(genomes, np.tile(np.arange(len(parents)), (count, 1)), children, KEY, Workers(threads))
    return children


def trees(genomes):
    return [program.tree for program in to_programs(genomes, 10**6)]


def atoms(genomes):
    return [atom for tree in trees(genomes) for atom in tree]


def closes(genomes):
    used = np.arange(genomes.genes.shape[1]) < genomes.lengths[:, None]
    return (words_of(genomes)[:, :, HEAD][used] & CLOSES) // ONE_CLOSE


@pytest.mark.parametrize(
    ("genome", "text"),
    [
        ([], "()"),
        ([gene("1", 3), gene("exec_if", 1), gene("2", 1), gene("3")], "(1 exec_if () (2) 3)"),
        ([gene("exec_rot"), gene("exec_y"), gene("1")], "(exec_rot (exec_y (1)) () ())"),
        ([gene("exec_dup"), gene("1", 1, silent=True), gene("2")], "(exec_dup (2))"),
        ([CLOSE, gene("exec_if"), gene("1"), CLOSE, gene("2"), CLOSE, CLOSE, gene("3")], "(exec_if (1) (2) 3)"),
        ([gene("exec_k"), gene("1"), gene("exec_k"), gene("2"), gene("exec_s"), gene("3")], "()"),
    ],
)
def test_translation(genome, text):
    assert str(to_programs(to_genomes([genome]), max_points=12)[0]) == text


def test_every_atom_survives_a_gene():
    source = random.Random(1)
    wanted = [random_literal(source, stack) for stack in STACKS[:-1] for _ in range(20)]
    wanted += [random_call(source, name) for name, instruction in INSTRUCTIONS.items() if not instruction.opens]
    assert repr(trees(to_genomes([[Gene(atom) for atom in wanted]]))) == repr([tuple(wanted)])


def test_any_program_can_be_spelt_as_a_genome():
    blocks = [random_block(random.Random(seed), 30) for seed in range(20)]
    assert trees(to_genomes([spelt_out(block) for block in blocks])) == blocks


def test_sizes_are_points():
    genomes = pool_of(*instructions_for(["exec", "boolean"]), plushy=True).create(30, KEY, Workers())
    assert program_sizes(genomes).tolist() == [program.points for program in to_programs(genomes, 10**6)]


def test_new_genes_follow_their_weights():
    pool = Pool([(1, NOOP), (0, Call("in", 2)), (3, Call("in", 1))], KEY, max_size=100, max_initial_size=50)
    genomes = pool.create(2000, KEY, Workers())
    assert set(genomes.lengths) == set(range(1, 51))
    counts = collections.Counter(atoms(genomes))
    assert counts.keys() == {NOOP, Call("in", 1)}
    assert counts[NOOP] / counts.total() == pytest.approx(0.25, abs=0.01)
    assert np.bincount(closes(genomes)) / counts.total() == pytest.approx([0.772, 0.206, 0.021, 0.001], abs=0.006)


def test_random_constants_cover_their_ranges():
    texts = RandomText(0, 2, "ab")
    choices = RandomInteger(-2, 2), RandomFloat(1, 2), RandomCharacter("xy"), texts, RandomList(1, 1, texts)
    found = collections.defaultdict(list)
    for atom in atoms(pool_of(*choices, RandomTag(("tagged_",))).create(600, KEY, Workers())):
        found[getattr(atom, "stack", "tag")].append(atom.value if isinstance(atom, Literal) else atom.operand)
    assert set(found["integer"]) == {-2, -1, 0, 1, 2}
    assert 1 <= min(found["float"]) < 1.01 < 1.99 < max(found["float"]) < 2
    assert set(found["char"]) == {"x", "y"}
    assert (
        set(found["string"]) == {text for (text,) in found["vector_string"]} == {"", "a", "b", "aa", "ab", "ba", "bb"}
    )
    assert (min(found["tag"]), max(found["tag"])) == (0, 999)


def test_alternation_switches_parents_at_its_rate():
    parents = [[Gene(Literal("integer", sign * place)) for place in range(1, 201)] for sign in (1, -1)]
    aligned = trees(breed(Alternation(pool_of(NOOP), 0.05, deviation=0), *parents))
    values = np.array([[atom.value for atom in tree] for tree in aligned])
    assert (abs(values) == np.arange(1, 201)).all()
    assert (np.diff(np.sign(values)) != 0).mean() == pytest.approx(0.05 / 1.05, abs=0.004)
    assert (values[:, 0] > 0).mean() == pytest.approx(0.5, abs=0.08)
    jumps = [
        abs(after.value) - abs(before.value) - 1
        for tree in trees(breed(Alternation(pool_of(NOOP), 0.02, deviation=5), *parents))
        for before, after in itertools.pairwise(tree[20:150])
        if before.value * after.value < 0
    ]
    assert np.std(jumps) == pytest.approx(5, abs=0.4)


def test_uniform_mutation_redraws_atoms_and_keeps_closes():
    children = breed(UniformMutation(pool_of(NOOP), 0.1), [gene("in1", 2)] * 100)
    assert atoms(children).count(NOOP) / 40_000 == pytest.approx(0.1, abs=0.006)
    assert set(atoms(children)) == {NOOP, Call("in", 1)}
    assert set(closes(children)) == {2}


def test_tweaks():
    parent = [gene(text) for text in ("100", "0.5", "true", '"aaaaaaaa"', "tagged_20", r"\a")]
    operator = UniformMutation(pool_of(NOOP, Literal("string", "8 wide!!")), rate=1, tweak_share=1)
    integers, floats, booleans, strings, tags, chars = zip(*trees(breed(operator, parent, count=3000)), strict=True)
    assert np.std([atom.value for atom in integers]) == pytest.approx(1.04, abs=0.05)
    assert np.mean([(atom.value - 0.5) ** 2 for atom in floats]) == pytest.approx(1, abs=0.1)
    assert np.mean([atom.value for atom in booleans]) == pytest.approx(0.5, abs=0.04)
    assert np.mean([atom.value.count("a") for atom in strings]) == pytest.approx(7.2, abs=0.1)
    assert np.std([(atom.operand + 5000) % 10_000 for atom in tags]) == pytest.approx(100, abs=5)
    assert Literal("char", "a") not in chars


def test_close_mutation():
    moved = closes(breed(CloseMutation(pool_of(NOOP)), [gene("1", 1), gene("1", 0)] * 50))
    assert np.bincount(moved[::2]) / 20_000 == pytest.approx([0.08, 0.9, 0.02], abs=0.007)
    assert np.bincount(moved[1::2]) / 20_000 == pytest.approx([0.98, 0.02], abs=0.004)
    with pytest.raises(InputError, match="Plush genomes"):
        breed(CloseMutation(pool_of(NOOP, plushy=True)), [CLOSE])


def test_umad_keeps_the_expected_length_and_the_order():
    children = breed(Umad(pool_of(NOOP), 0.25), [Gene(Literal("integer", place)) for place in range(100)])
    assert children.lengths.mean() == pytest.approx(100, abs=1)
    assert atoms(children).count(NOOP) / 40_000 == pytest.approx(0.2, abs=0.01)
    for tree in trees(children):
        kept = [atom.value for atom in tree if atom != NOOP]
        assert kept == sorted(set(kept))


def test_deletion():
    children = breed(Deletion(pool_of(NOOP)), [gene("1")] * 10, count=4000)
    assert np.bincount(10 - children.lengths) / 4000 == pytest.approx([0, 0.5, 0.3, 0.1, 0.1], abs=0.025)


def test_a_child_that_is_too_long_is_replaced():
    children = trees(breed(Umad(pool_of(NOOP, size=40), 0.2), [gene("1")] * 40))
    fresh = [tree for tree in children if set(tree) == {NOOP}]
    assert 100 < len(fresh) < 250
    assert max(map(len, fresh)) <= 20 < max(map(len, children)) == 40


@pytest.mark.parametrize("kind", [Alternation, UniformMutation, CloseMutation, Umad])
def test_threads_do_not_change_children(kind):
    operator = dataclasses.replace(kind(pool_of(*instructions_for(["exec", "integer"]))), rate=0.3)
    parents = [[gene("exec_dup"), gene("7", 1)] * 20, [gene("in1")] * 30][: operator.parents]
    assert trees(breed(operator, *parents, count=50)) == trees(breed(operator, *parents, count=50, threads=3))
