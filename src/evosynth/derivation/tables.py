"""Strategies that look a value up: in the bank, in a table, or among names that everyone knows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from evosynth.core.types import Type, Value
from evosynth.derivation.conditionals import LEAST_SUPPORT
from evosynth.derivation.goal import Goal
from evosynth.derivation.lines import plus, roundest
from evosynth.derivation.solver import Task
from evosynth.derivation.terms import Term, bits, call, choice, literal
from evosynth.register.calendar_names import CALENDAR_NAMES

_KEYS, _MOST_FLOAT_BITS = 30, 16
_AMPLE_SUPPORT, _LONG_TABLE_COST = 5, 50
_SCALARS = (Type.CHAR, Type.STR, Type.INT)


def ready_made(task: Task) -> Iterator[Term]:
    entries = task.bank.of(task.goal.type, task.rows)
    for entry in entries[task.bank.agreement(entries, task.sampled) == task.rows][:1].tolist():
        yield task.bank.term(entry)


def tables(task: Task) -> Iterator[Term]:
    """The goal as a function of a key that has few values. They are read from all rows, not only the bank's."""
    rows, sampled_rows = np.flatnonzero(task.goal.matters), np.flatnonzero(task.sampled.matters).tolist()
    scope = task.scope.on(rows)
    for entry in task.bank.cheapest(_SCALARS, task.rows, _KEYS).tolist():
        if task.bank.costs[entry] + 8 >= task.bound:
            return
        if _ranges((task.bank.value(entry, row) for row in sampled_rows), task.sampled):
            key = task.bank.term(entry)
            keys = scope.values(key)
            support: Counter[Value] = Counter()
            for each, weight in zip(keys, scope.support.tolist(), strict=True):
                support[each] += weight
            if None not in support and support.total() > len(support) and (ranges := _ranges(keys, task.goal)):
                is_float = task.goal.type is Type.FLOAT
                table = {each: roundest(*ends) if is_float else ends[0] for each, ends in sorted(ranges.items())}
                yield from _looked_up(key, table, support, task.goal.type)
            task.solver.effort.step()


def _ranges(keys: Iterable[Value], goal: Goal) -> dict[Value, tuple[Value, Value]] | None:
    """The least and the greatest value that would do for each key, if all have one."""
    ranges: dict[Value, tuple[Value, Value]] = {}
    for key, value, slack in zip(keys, goal.known, goal.slack[goal.matters].tolist(), strict=True):
        own = (value - slack, value + slack) if goal.type is Type.FLOAT else (value, value)
        low, high = ranges.get(key, own)
        low, high = ranges[key] = max(low, own[0]), min(high, own[1])
        if low > high:
            return None
    return ranges


def _looked_up(key: Term, table: dict[Value, Value], support: Counter[Value], kind: Type) -> Iterator[Term]:
    usual, count = Counter(table.values()).most_common(1)[0]
    has_default = kind is Type.BOOL or count >= max(3, len(table) / 4)
    listed = {each: value for each, value in table.items() if not has_default or value != usual}
    # One key that is seen once may stand among several that are not.
    if not listed or sum(support[each] < LEAST_SUPPORT for each in listed) > (len(listed) - 1) // 3:
        return
    if kind is Type.FLOAT and max(map(bits, table.values())) > _MOST_FLOAT_BITS:
        return  # long decimals come from a formula, and a table would only be near it
    keys = _sequence(list(listed), key.type)
    if not has_default:  # they are then just the keys that occur
        keys = replace(keys, cost=len(listed))
    is_listed, values = call("contains", key, keys, item=key.type), list(listed.values())
    if kind is Type.BOOL:
        yield call("negation", is_listed) if usual else is_listed
        return
    first = next(iter(listed))
    is_dense = key.type is Type.INT and first in (0, 1) and list(listed) == list(range(first, first + len(listed)))
    place = plus(key, -first) if is_dense and not has_default else call("index_of", keys, key, item=key.type)
    found = (
        literal(values[0], kind) if len(set(values)) == 1 else call("item", _sequence(values, kind), place, item=kind)
    )
    whole = choice(is_listed, found, literal(usual, kind)) if has_default else found
    # A long table that many examples bear out is believable, though a formula of fair length is still preferred.
    is_borne_out = support.total() >= _AMPLE_SUPPORT * len(table)
    yield replace(whole, cost=min(whole.cost, _LONG_TABLE_COST + whole.cost / 20)) if is_borne_out else whole


def _sequence(values: list[Value], item: Type) -> Term:
    assert item.sequence is not None
    return replace(literal("".join(values) if item is Type.CHAR else values, item.sequence), cost=bits(values))


def calendar_names(task: Task) -> Iterator[Term]:
    """A month or a day by its number, so that those which no example shows are right too."""
    used = set(task.goal.known)
    for names in CALENDAR_NAMES:
        if (
            len(used) > 2
            and used <= set(names)
            and (place := task.part(task.goal.changed(names.index, Type.INT), 6, deeper=False))
        ):
            yield call("item", replace(literal(list(names), Type.STRS), cost=4), place, item=Type.STR)
