"""From hints to the weighted choices of a pool."""

from collections import Counter
from collections.abc import Iterator, Mapping

from evosynth.core.errors import InputError, unknown_name
from evosynth.problem.hints import Binding, Hints
from evosynth.push.encoding import as_literal
from evosynth.push.gp.pool import Choice, RandomTag, instructions_for
from evosynth.push.native.memory import STACKS
from evosynth.push.reader import read_item
from evosynth.push.tree import Call, Literal


def choices_for(
    hints: Hints, input_count: int, *, only_2016: bool = False, weights: Mapping[str, float] | None = None
) -> list[tuple[float, Choice]]:
    """`weights` names instructions or constants in Push's text. It adds them, or overrides their weight."""
    fixed: dict[Literal | Call, float] = dict(Counter(_instructions(hints, only_2016)))
    if hints.binding is not Binding.FILE:
        fixed |= {Call("in", number + 1): hints.input_weight for number in range(input_count)}
    choices: list[tuple[float, Choice]] = [(weight, atom) for atom, weight in fixed.items()]
    choices += [(hints.constant_weight, as_literal(value, STACKS[kind])) for kind, value in hints.constants]
    choices += [(hints.constant_weight, distribution) for distribution in hints.random_constants]
    for stack in set(hints.tag_stacks) - set(STACKS):
        raise unknown_name("stack", stack, STACKS)
    if hints.tag_stacks:
        choices += [(1, RandomTag(tuple(f"tag_{stack}_" for stack in hints.tag_stacks))), (1, RandomTag(("tagged_",)))]
    for text, weight in (weights or {}).items():
        atom = _atom(text)
        choices = [*(choice for choice in choices if choice[1] != atom), (weight, atom)]
    return choices


def _instructions(hints: Hints, only_2016: bool) -> Iterator[Literal | Call]:
    yield from instructions_for(hints.stacks, only_2016=only_2016)
    yield from map(_atom, hints.extra_instructions)


def _atom(text: str) -> Literal | Call:
    try:
        item = read_item(text)
    except InputError as error:
        raise InputError(f"cannot make a gene of {text!r}: {error}") from None
    if isinstance(item, tuple):
        raise InputError(f"a gene is one instruction or constant, not the block {text}")
    return item
