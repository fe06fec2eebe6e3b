import copy
import json
import random

import pytest

import evosynth

SCALE = {
    "operation": "float_multiply",
    "form": "lift",
    "lifted": [0],
    "target": "floats_1",
    "operands": ["floats_1", {"constant": 0.333}],
}
# Format 1, as it was first written. It must open in every later release.
SAVED = {
    "format": 1,
    "engine": "register",
    "name": "scaled",
    "caveat": "",
    "inputs": [{"name": "prices", "type": "floats"}, {"name": "n", "type": "int"}],
    "outputs": [{"name": "total", "type": "float"}],
    "program": {
        "initial": {"float_0": {"constant": 0.0}, "floats_1": "input_0"},
        "instructions": [
            {"operation": "less", "form": "if", "operands": [{"constant": 2}, "input_1"], "body": [SCALE]},
            {"operation": "total", "item": "float", "target": "float_0", "operands": ["floats_1"]},
        ],
        "results": ["float_0"],
        "decimals": [2],
    },
}
JUNK = [None, -1, 10**30, 1.5, True, "", "input_9", "int_0", "while", "x\nimport os", [], [3], {}, {"constant": [1]}]


def load(content, folder):
    (folder / "program.json").write_text(content if isinstance(content, str) else json.dumps(content))
    return evosynth.load_program(folder / "program.json")


def test_format_1_opens(tmp_path):
    program = load(SAVED, tmp_path)
    assert (program([1.0, 2.5], 2), program([1.0, 2.5], 3)) == (3.5, 1.17)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "cannot load"),
        (json.dumps(SAVED)[:-20], "cannot load"),
        ("[" * 100_000, "cannot load"),
        (SAVED | {"format": 2}, "later evosynth"),
        (SAVED | {"name": "f():\n import os\ndef g"}, "cannot be the name"),
        (SAVED | {"caveat": "x\nimport os"}, "caveat"),
        (SAVED | {"caveat": "x\n"}, "caveat"),
    ],
    ids=range(7),
)
def test_a_damaged_file_is_refused(content, message, tmp_path):
    with pytest.raises(evosynth.InputError, match=message):
        load(content, tmp_path)


def test_any_damage_is_refused_or_harmless(tmp_path):
    chance, refused = random.Random(1), 0
    for _ in range(400):
        content = copy.deepcopy(SAVED)
        parent, key = content, chance.choice([*content, *["program"] * 12])
        while isinstance(parent[key], dict | list) and parent[key] and chance.random() < 0.85:
            parent = parent[key]
            key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        parent[key] = chance.choice(JUNK)
        try:
            assert "import os" not in load(content, tmp_path).source
        except evosynth.InputError:
            refused += 1
    assert refused > 300
