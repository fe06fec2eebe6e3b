"""Examples from a file or from Python objects. Whatever is wrong with them raises InputError."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evosynth.core.errors import InputError, unknown_name
from evosynth.core.types import Column, Signature, Type, Value
from evosynth.problem.cells import first_match
from evosynth.problem.collector import collector_paused
from evosynth.problem.examples import Example, Examples
from evosynth.problem.formats import read_table
from evosynth.problem.inference import infer_type
from evosynth.problem.limits import MOST_EXAMPLES, MOST_INPUT_ROWS, check_width
from evosynth.problem.objects import default_names, python_table, renamed
from evosynth.problem.table import Spelling, Table, log, numbered, shown
from evosynth.problem.tolerance import absolute_floor, matches
from evosynth.problem.values import column_values

_CODE = re.compile(r"\s*[0+][0-9]")
_TYPES = {kind.hint: kind for kind in Type if kind is not Type.CHAR}


@collector_paused()
def read_examples(
    path: Path,
    outputs: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    dialect: str | None = None,
    noisy: bool = False,
) -> Examples:
    """Outputs are the columns named, else those whose name starts with "output", else the last.

    Only if `noisy` may rows with the same inputs have different outputs.
    """
    table = read_table(path, dialect, MOST_EXAMPLES)
    if table.doubtful_header and len(table.names) > 1 and not (outputs or types):
        raise InputError(
            f"{table.source}, row {table.doubtful_header}: {_listed(table)} may be an example or the column names. "
            "If it is an example, add a row of names above it, or give --dialect no-header. "
            f"If not, name the output, as in --output {shown(table.names[-1])}"
        )
    inputs, results = _sides(table, outputs)
    return _examples(table, inputs, results, _types(table, inputs, results, types or {}), noisy)


@collector_paused()
def read_test_examples(path: Path, signature: Signature, dialect: str | None = None, noisy: bool = False) -> Examples:
    """Examples with the signature's columns, found by name."""
    names = [column.name for column in signature.inputs + signature.outputs]
    table = read_table(path, dialect, MOST_EXAMPLES, names)
    _note_codes(table, signature)
    return _examples_like(table, signature, _find(table, names), noisy)


@collector_paused()
def read_inputs(path: Path, signature: Signature, dialect: str | None = None) -> list[tuple[Value, ...]]:
    """The arguments in each row. Other columns are ignored."""
    names = [column.name for column in signature.inputs]
    table = read_table(path, dialect, MOST_INPUT_ROWS, names)
    if any(column.type is not Type.STR for column in signature.inputs):
        table = table.without_empty_rows()
    _note_codes(table, signature)
    found = zip(_find(table, names), signature.inputs, strict=True)
    return list(zip(*(column_values(table, index, column.type) for index, column in found), strict=True))


@collector_paused()
def from_python(
    examples: Any,
    names: Sequence[str] = (),
    outputs: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    noisy: bool = False,
) -> Examples:
    """From (inputs, outputs) pairs, where a tuple means several values, or from a frame, 2-D array or dicts."""
    table, is_named, count = python_table(examples)
    width = len(table.names)
    if count is None:
        if not is_named and len(names) == width:
            table, is_named, names = renamed(table, range(width), names), True, ()
        inputs, results = _sides(table, outputs)
        if not is_named and not outputs:
            table = renamed(table, results, ["output"])
    else:
        inputs, results = list(range(count)), list(range(count, width))
        if outputs and len(outputs) != len(results):
            raise InputError(f"the examples have {len(results)} outputs, but {len(outputs)} are named")
        table = renamed(table, results, outputs) if outputs else table
    if names:
        table = renamed(table, inputs, names)
    elif not is_named:
        inferred = _types(table, inputs, results, {})
        table = renamed(table, inputs, default_names([inferred[column] for column in inputs]))
    return _examples(table, inputs, results, _types(table, inputs, results, types or {}), noisy)


@collector_paused()
def from_python_test(examples: Any, signature: Signature, noisy: bool = False) -> Examples:
    """As `from_python`, with the signature's columns: by name where there are names, and otherwise in order."""
    table, is_named, count = python_table(examples)
    names = [column.name for column in signature.inputs + signature.outputs]
    if is_named:
        return _examples_like(table, signature, _find(table, names), noisy)
    if len(table.names) != len(names) or count not in (None, len(signature.inputs)):
        raise InputError(f"the test examples do not have the inputs and outputs of {signature}")
    return _examples_like(replace(table, names=names), signature, list(range(len(names))), noisy)


def _note_codes(table: Table, signature: Signature) -> None:
    """The examples may have had no code that starts with a zero, and so have been read as numbers."""
    for index, column in zip(_find(table, [column.name for column in signature.inputs]), signature.inputs, strict=True):
        cells = table.columns[index] if column.type is Type.INT and table.spelling is Spelling.TEXT else ()
        if (row := first_match(_CODE, cells)) is not None:
            place, as_text = table.locate(row, index), table.option(index, "str")
            advice = "If it is a code, solve again with"
            log.warning("%s: %s is read as a number. %s %s.", place, shown(cells[row]), advice, as_text)


def _sides(table: Table, outputs: Sequence[str]) -> tuple[list[int], list[int]]:
    """The input columns and the output columns."""
    columns = range(len(table.names))
    if outputs:
        results = _find(table, [outputs] if isinstance(outputs, str) else outputs)
    else:
        results = [index for index in columns if table.names[index].lower().startswith("output")] or list(columns[-1:])
    return [index for index in columns if index not in results], results


def _find(table: Table, names: Sequence[str]) -> list[int]:
    """By exact name, or failing that whatever the letter case."""
    known = table.names
    if not set(names) <= set(known):
        spelt = {name.strip().casefold(): name for name in names}
        known = [name if name in names else spelt.get(name.strip().casefold(), name) for name in known]
    columns = {key: index for index, key in enumerate(numbered(known))}
    for name, count in numbered(names):
        if (name, count) not in columns:
            if count > 1:
                raise InputError(f"{table.source}: {count} columns called {name!r} are needed, and it has fewer")
            raise InputError(f"{table.source}: no column is called {name!r}; its columns are {_listed(table)}")
    return [columns[key] for key in numbered(names)]


def _listed(table: Table) -> str:
    return ", ".join(map(shown, table.names[:20])) + ", ..." * (len(table.names) > 20)


def _types(table: Table, inputs: list[int], outputs: list[int], stated: Mapping[str, str]) -> dict[int, Type]:
    if not inputs or not outputs:
        raise InputError(
            f"{table.source}: examples need an input column and an output column, but the columns are "
            f"{_listed(table) or 'missing'}; in a text file, divide them with commas, semicolons or tabs"
        )
    check_width(table.source, len(inputs), len(outputs))
    given = {table.names[_find(table, [name])[0]]: _named_type(hint) for name, hint in stated.items()}
    table = table.without_empty_rows()
    kinds: dict[int, Type | None] = {}
    for column in inputs + outputs:
        name = table.names[column]
        texts = [index for index in inputs if kinds[index] is Type.STR] if column in outputs else None
        kinds[column] = given[name] if name in given else infer_type(table, column, texts)
    # Lists that are all empty most likely hold what the other lists do.
    usual = next((kind for kind in kinds.values() if kind is not None and kind > Type.STR), Type.INTS)
    return {column: usual if kind is None else kind for column, kind in kinds.items()}


def _named_type(stated: object) -> Type:
    """Python's own `int` and `list[int]` serve as well as their names."""
    hint = stated.__name__ if isinstance(stated, type) else str(stated).replace(" ", "")
    if hint not in _TYPES:
        raise unknown_name("type", hint, _TYPES)
    return _TYPES[hint]


def _examples_like(table: Table, signature: Signature, columns: list[int], noisy: bool = False) -> Examples:
    kinds = [column.type for column in signature.inputs + signature.outputs]
    count = len(signature.inputs)
    return _examples(table, columns[:count], columns[count:], dict(zip(columns, kinds, strict=True)), noisy)


def _examples(table: Table, inputs: list[int], outputs: list[int], kinds: Mapping[int, Type], noisy: bool) -> Examples:
    if set(kinds.values()) != {Type.STR}:
        table = table.without_empty_rows()
    elif table.empty_rows:
        place = table.place(min(table.empty_rows))
        log.warning("%s, %s: the empty row is an example. Delete it if it is only spacing.", table.source, place)
    arguments, results = ([column_values(table, index, kinds[index]) for index in side] for side in (inputs, outputs))
    rows = list(map(Example, zip(*arguments, strict=True), zip(*results, strict=True)))
    sides = (tuple(Column(table.names[index], kinds[index]) for index in side) for side in (inputs, outputs))
    examples = Examples(Signature(*sides), rows, [f"{table.unit} {number}" for number in table.numbers])
    if not noisy:
        _check_agreement(table, arguments, examples, outputs)
    return examples


def _check_agreement(table: Table, arguments: list[Sequence[Value]], examples: Examples, outputs: list[int]) -> None:
    rows, floor = examples.rows, absolute_floor(examples)
    hashable = (map(tuple, values) if isinstance(values[0], list) else values for values in arguments)
    firsts: dict[tuple[Value, ...], int] = {}
    for row, key in enumerate(zip(*hashable, strict=True)):
        first = firsts.setdefault(key, row)
        if first == row or rows[first].outputs == rows[row].outputs:
            continue
        for column, earlier, later in zip(outputs, rows[first].outputs, rows[row].outputs, strict=True):
            if not matches(later, earlier, floor=floor):
                raise InputError(
                    f"{table.locate(row, column)}: {shown(later)} contradicts {table.place(first)}, which has the "
                    f"same inputs and gives {shown(earlier)}; correct or delete one of them, or set wrong_rows"
                )
