"""Hints for examples that come with none, in the manner of PSB2's."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

from evosynth.core.types import Type, Value
from evosynth.problem.examples import Examples
from evosynth.problem.hints import (
    Binding,
    Breeding,
    Constant,
    Hints,
    RandomFloat,
    RandomInteger,
    RandomValue,
    Source,
)
from evosynth.problem.measures import Measure
from evosynth.push.encoding import LAST_CHAR
from evosynth.push.gp.pool import instructions_for
from evosynth.push.native.memory import STACKS

_INPUT_SHARE, _CONSTANT_SHARE = 0.15, 0.1
_SAMPLE = 300
_FEW = 8
_LONGEST_CONSTANT = 64
_USUAL = {Type.INT: (0, 1, 2), Type.FLOAT: (0.0, 1.0, 2.0), Type.BOOL: (False, True), Type.STR: ("",)}


def guess_hints(examples: Examples, measures: tuple[Measure, ...]) -> Hints:
    """The stacks of the examples' types, and constants that the examples show. Outputs are read from the stacks."""
    signature = examples.signature
    kinds = {Type.INT, Type.BOOL, *(column.type for column in signature.inputs + signature.outputs)}
    kinds |= {kind.element for kind in kinds if kind.element is not None}
    kinds |= {Type.STR, Type.CHAR} if kinds & {Type.STR, Type.CHAR} else set()
    stacks = ("exec", *(STACKS[kind] for kind in sorted(kinds)))
    constants = [Constant(kind, value) for kind, values in _USUAL.items() if kind in kinds for value in values]
    constants += [Constant(Type.INTS, [])] * (max(kinds) > Type.STR)
    constants += [
        shown for shown in dict.fromkeys(_shown(examples)) if shown not in constants and _can_hold(shown.value)
    ]
    random: list[RandomValue] = [RandomInteger(-10, 10), RandomInteger(-100, 100)]
    random += [RandomFloat(-10, 10)] * (Type.FLOAT in kinds)
    instructions = len(instructions_for(stacks))
    return Hints(
        stacks=stacks,
        tag_stacks=(),
        extra_instructions=(),
        constants=tuple(constants),
        random_constants=tuple(random),
        input_weight=max(1, round(_INPUT_SHARE * instructions / max(1, len(signature.inputs)))),
        constant_weight=max(1, round(_CONSTANT_SHARE * instructions / (len(constants) + len(random)))),
        binding=Binding.IN_ORDER,
        sources=(Source.STACK,) * len(signature.outputs),
        measures=measures,
        tolerance=0.0,
        step_limit=2000,
        max_points=2000,
        max_genome_size=500,
        max_initial_genome_size=100,
        population=1000,
        generations=300,
        breeding=Breeding(umad=1.0),
    )


def _shown(examples: Examples) -> Iterator[Constant]:
    rows = examples.rows[:: -(-len(examples) // _SAMPLE)]
    given = [_text(row.inputs) for row in rows]
    added = [set(_text(row.outputs)) - set(text + text.swapcase()) for row, text in zip(rows, given, strict=True)]
    marks = [{char for char in text if not char.isalnum()} for text in given]
    for groups in (added, marks):
        yield from (Constant(Type.CHAR, char) for char in _common(sorted(group) for group in groups))
    for index, column in enumerate(examples.signature.outputs):
        values = [row.outputs[index] for row in rows]
        if column.type > Type.STR:
            continue
        found = _common([value] for value in values) if len(set(values)) <= _FEW else []
        if column.type is Type.STR:
            found += [_prefix(values), _prefix([value[::-1] for value in values])[::-1]]
            found = [value for value in found if len(value) <= _LONGEST_CONSTANT]
        yield from (Constant(column.type, value) for value in found)


def _text(values: Iterable[Value]) -> str:
    return "".join(
        _text(value) if isinstance(value, list) else value for value in values if isinstance(value, list | str)
    )


def _common(groups: Iterable[list[Value]]) -> list[Value]:
    """The few values that are in the most groups, and in more than one."""
    counts = Counter(value for group in groups for value in group)
    return [value for value, count in counts.most_common(_FEW) if count > 1]


def _prefix(texts: list[str]) -> str:
    pairs = zip(min(texts), max(texts), strict=False)
    return "".join(char for char, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))


def _can_hold(value: Value) -> bool:
    """The scorer refuses other text, and says which example has it."""
    return not isinstance(value, str) or max(value, default="") <= LAST_CHAR
