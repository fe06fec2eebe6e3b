"""A slow Push interpreter that runs the Python spellings, and random programs to run on it."""

import functools
import math

from evosynth import push
from evosynth.push import plain, tree
from evosynth.push.encoding import as_literal
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.native.memory import STACKS
from evosynth.push.tree import Call, Literal, item_text

INTEGERS = [0, 1, -1, 2, 3, -3, 7, 40, 41, 65, 5000, 10**6, 10**12, -(10**12), 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.1, 0.5, -2.5, 2.0, 41.0, 1e-3, 1e7, 1e-11, 1 / 2048, 123456.789, 1e12, 1e300, -1e300]
STRINGS = ["", "a", "ab a", " Zé\tq\n", "aaa", "-12", "+007", "1.5e3", ".5", "1e", '"\\', "9" * 19, "ba " * 900]
VALUES = {
    "integer": INTEGERS,
    "float": FLOATS,
    "boolean": [True, False],
    "char": list("ab Z\n0X/-7é\0"),
    "string": STRINGS,
}


@functools.cache
def _compiled(source, mode):
    return compile(source, "<spelling>", mode)


def run_plainly(item, inputs, step_limit, max_points):
    stacks = {name: [] for name in STACKS}

    def push_literal(atom):
        for name in STACKS:
            if name == atom.stack or name.startswith(f"{atom.stack}_"):
                stacks[name].append(atom.value)

    inputs = [as_literal(value) for value in inputs]
    names = {**vars(tree), **vars(plain), **{f"{name}_stack": stack for name, stack in stacks.items()}}
    names.update(math=math, inputs=inputs, push_literal=push_literal, max_points=max_points)
    names.update(tags={}, slots={}, output="", unread=plain.file_text(inputs))
    stacks["exec"].append(item)
    steps = 0
    while stacks["exec"] and steps < step_limit:
        steps += 1
        item = stacks["exec"].pop()
        if isinstance(item, tuple):
            stacks["exec"].extend(reversed(item))
        elif isinstance(item, Literal):
            push_literal(item)
        else:
            names["operand"] = item.operand
            any(_apply(clause, stacks, names) for clause in INSTRUCTIONS[item.name].clauses)
    stacks["exec"] = [item_text(item) for item in stacks["exec"]]
    return push.State(
        {name: stack[::-1] for name, stack in stacks.items()},
        names["output"],
        steps,
        {tag: item_text(item) for tag, item in sorted(names["tags"].items())},
        [names["slots"][slot].value if slot in names["slots"] else None for slot in range(4)],
        names["unread"],
    )


def _apply(clause, stacks, names):
    if any(len(stacks[stack]) < clause.takes.count(stack) for stack in clause.takes):
        return False
    for index, stack in enumerate(clause.takes):
        names["abc"[index]] = stacks[stack][-clause.takes[index:].count(stack)]
    if clause.when and not eval(_compiled(clause.when.python, "eval"), names):
        return False
    values = [eval(_compiled(value.python, "eval"), names) for value in clause.values]
    for stack in clause.takes:
        stacks[stack].pop()
    for stack, value in zip(clause.gives, values, strict=True):
        if stack == "output":
            names["output"] += value
        else:
            stacks[stack].append(value)
    if clause.then:
        exec(_compiled(clause.then.python, "exec"), names)
    return True


def random_literal(random, stack):
    if stack.startswith("vector"):
        return tree.literal(stack, random.choices(VALUES[stack[7:]][:-1] or [True], k=random.choice([0, 1, 2, 3, 9])))
    return Literal(stack, random.choice(VALUES[stack]))


def random_call(random, name):
    return Call(name, random.randrange(4) if INSTRUCTIONS[name].numbered else None)


def random_block(random, size, depth=0):
    items = []
    for _ in range(size):
        draw = random.random()
        if draw < 0.35:
            items.append(random_literal(random, random.choice(STACKS[:-1])))
        elif draw < 0.45 and depth < 3:
            items.append(random_block(random, random.randrange(7), depth + 1))
        else:
            items.append(random_call(random, random.choice(list(INSTRUCTIONS))))
    return tuple(items)
