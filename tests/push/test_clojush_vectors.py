"""The machine against recorded runs of Clojush."""

import gzip
import json
import math

from evosynth import push
from evosynth.push.gp.genes import Gene, to_genomes
from evosynth.push.gp.translation import to_programs
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.native.memory import STACKS
from evosynth.push.reader import read_item


def vectors(reference_data, name, kind="jsonl"):
    with gzip.open(reference_data / "push" / f"{name}.{kind}.gz") as lines:
        return [json.loads(line) for line in lines]


def same(ours, theirs, tolerance=0.0):
    if type(ours) is not type(theirs):
        return False
    if isinstance(ours, dict):
        return ours.keys() == theirs.keys() and all(same(ours[key], theirs[key], tolerance) for key in ours)
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(same(*pair, tolerance) for pair in zip(ours, theirs, strict=True))
    return math.isclose(ours, theirs, rel_tol=tolerance) if isinstance(ours, float) else ours == theirs


def after_instruction(vector):
    """Tags and slots are set up by a few instructions that run first."""
    before = vector["before"]
    setup = [part for number, text in before.get("tag", {}).items() for part in (f"tag_exec_{number}", text)]
    for number, value in enumerate(before.get("outputs", []), 1):
        if value is not None:
            kind = "vector_integer" if isinstance(value, list) else "integer"
            others = [f"vector_{other}_pop" for other in ("float", "boolean", "string") if value == []]
            setup += [json.dumps(value), f"output_{kind}{number}", f"{kind}_pop", *others]
    state = push.run(
        f"({' '.join(setup)} {vector['instruction']})",
        inputs=[push.parse(text).tree for text in before.get("input", [])],
        stacks={name: before[name] for name in STACKS if name in before},
        step_limit=2 + len(setup) - len(before.get("tag", {})),
        max_points=vector["max_points"],
        output=before.get("output", ""),
    )
    inputs = before.get("input", [])
    if vector["instruction"].startswith("file_"):
        inputs = [str(push.Program(push.tree.Literal("string", state.unread))), inputs[1]]
    outputs = state.outputs[: len(before.get("outputs", []))]
    tags = {str(number): text for number, text in state.tags.items()}
    return filled({**state.stacks, "output": state.output, "tag": tags, "input": inputs, "outputs": outputs})


def filled(state):
    return {name: value for name, value in state.items() if value}


def test_instructions(reference_data):
    wrong = []
    for vector in vectors(reference_data, "instructions"):
        ours, theirs = after_instruction(vector), filled(vector.get("after_without_quirk", vector["after"]))
        if not same(ours, theirs, 1e-15 if vector.get("approx") else 0.0):
            wrong.append((vector["instruction"], vector["before"], ours, theirs))
    assert wrong == []


def test_programs(reference_data):
    wrong = []
    for vector in vectors(reference_data, "programs"):
        program = push.parse(vector["program"])
        assert str(program) == vector["program"]
        for case in vector["cases"]:
            state = push.run(program, case["inputs"], step_limit=vector["step_limit"], max_points=vector["max_points"])
            stacks = filled(state.stacks)
            ours = {
                "steps": state.steps,
                "terminated": "normal" if state.finished else "step-limit",
                "tops": {name: values[0] for name, values in stacks.items() if name != "exec"},
                "depths": {name: len(values) for name, values in stacks.items()},
                "output": state.output,
                "outputs": state.outputs[: len(case.get("outputs", []))],
            }
            theirs = {name: case.get("without_quirk", case).get(name, []) for name in ours}
            if not same(ours, theirs, 1e-9 if case.get("approx") or vector.get("approx") else 0.0):
                wrong.append((vector["program"], case["inputs"], ours, theirs))
    assert wrong == []


def test_plush_genomes(reference_data):
    for vector in vectors(reference_data, "plush"):
        genome = [
            Gene(read_item(gene["instruction"]), gene["close"], gene.get("silent", False)) for gene in vector["genome"]
        ]
        assert str(to_programs(to_genomes([genome]), vector["max_points"])[0]) == vector["program"]


def test_workload(reference_data):
    (workload,) = vectors(reference_data, "workload-rswn", "json")
    examples = [(case["inputs"][0], (case["expected_output"], case["expected_integer"])) for case in workload["cases"]]
    errors = push.errors(workload["programs"], examples, [0], workload["step_limit"], workload["max_points"], threads=2)
    assert errors.tolist() == workload["errors"]


def test_blocks_stacks_and_ages_of_instructions(reference_data):
    catalogue = json.loads((reference_data / "push" / "catalogue.json").read_text())
    for name, facts in catalogue["instructions"].items():
        ours = INSTRUCTIONS[name.removesuffix("N") if name[:2] != "in" or len(name) > 3 else "in"]
        assert ours.opens == facts["opens_blocks"], name
        assert ours.by_type == ("registered_in_march_2016" in facts), name
        if ours.by_type:
            assert ours.in_2016 == facts["registered_in_march_2016"], name
            assert ours.stacks - {"output"} == set(facts["stacks"]) - {"print"}, name
