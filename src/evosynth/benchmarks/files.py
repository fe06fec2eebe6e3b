"""Cases from the published PSB files, in place of generated ones."""

import csv
import gzip
import heapq
import itertools
import json
import logging
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Annotated, Any, NamedTuple

from pydantic import Field, FiniteFloat, TypeAdapter

from evosynth.benchmarks.problem import Cases, Problem
from evosynth.core.errors import InputError
from evosynth.core.types import Type, Value
from evosynth.problem.cells import read_cell
from evosynth.problem.examples import Example, Examples

log = logging.getLogger("evosynth")

# JSON comes first, because the CSV spelling of a newline is ambiguous.
_ENDINGS = [f".{kind}{packing}" for kind in ("json", "jsonl", "csv") for packing in ("", ".gz")]
_MOST_READINGS = 256
_Word = Annotated[int, Field(ge=-(2**63), lt=2**63)]
_CHECKS: dict[Type, TypeAdapter[Any]] = {
    Type.INT: TypeAdapter(_Word),
    Type.FLOAT: TypeAdapter(FiniteFloat),
    Type.BOOL: TypeAdapter(bool),
    Type.STR: TypeAdapter(str),
    Type.INTS: TypeAdapter(list[_Word]),
    Type.FLOATS: TypeAdapter(list[FiniteFloat]),
    Type.STRS: TypeAdapter(list[str]),
}


class Files(NamedTuple):
    edge: Path | None
    random: Path | None
    whole: Path | None
    """Both kinds of case in one file, with `"edge": true` on the edge cases."""


class _Row(NamedTuple):
    """A row that is not yet parsed: most of a million-row file never is."""

    path: Path
    line: int
    content: str | dict[str, str]
    """A line of JSON, or the cells of a CSV row."""


def cases_of(problem: Problem, seed: int, folder: Path | None = None) -> Cases:
    """From the published files in the folder, if there is one, and otherwise generated."""
    return published_cases(problem, folder, seed) if folder else problem.cases(seed)


def published_cases(problem: Problem, folder: Path, seed: int) -> Cases:
    """Train on every edge case and a sample of the random ones. Test on others, whose inputs are not trained on.

    Where the files hold too few cases, the test set is smaller than the published one.
    """
    random = problem.random(seed)
    train_count, test_count = sum(group.train for group in problem.groups), sum(group.test for group in problem.groups)
    edges, drawn = _read(problem, find_files(problem, folder), random, 2 * (train_count + test_count))
    if not edges and not drawn:
        raise InputError(f"{folder} has no cases of {problem.name}: its files are empty")
    if not drawn:
        log.warning("%s has only the edge cases of %s, so its random cases are generated.", folder, problem.name)
        generated = problem.cases(seed)
        drawn = [*generated.train.rows[len(problem.edges) :], *generated.test.rows]
    train = edges + drawn[:train_count]
    seen = {repr(example.inputs) for example in train}
    test = [example for example in drawn[train_count:] if repr(example.inputs) not in seen][:test_count]
    if not test:
        raise InputError(f"{folder} has too few random cases of {problem.name}: training alone takes {train_count}")
    return Cases(Examples(problem.signature, train), Examples(problem.signature, test))


def find_files(problem: Problem, folder: Path) -> Files:
    name = problem.name.rpartition("/")[2]
    edge, random, whole = (_find(folder, problem.suite, name, part) for part in ("-edge", "-random", ""))
    if edge or (random and not problem.edges):
        return Files(edge, random, None)
    if whole:
        return Files(None, None, whole)
    raise InputError(f"found no {name}-edge.json, {name}-edge.csv or {name}.jsonl (gzipped or not) in {folder}")


def _read(problem: Problem, files: Files, random: Random, most: int) -> tuple[list[Example], list[Example]]:
    """The edge cases, and up to `most` of the others in a random order."""
    edges: Iterable[_Row]
    others: Iterable[_Row]
    if files.whole:
        edges, others = filter(_is_edge, _rows(files.whole)), itertools.filterfalse(_is_edge, _rows(files.whole))
    else:
        edges, others = (_rows(path) if path else () for path in (files.edge, files.random))
    sample = heapq.nsmallest(most, others, key=lambda _: random.random())
    return [_example(problem, row) for row in edges], [_example(problem, row) for row in sample]


def _is_edge(row: _Row) -> bool:
    return "edge" in _fields(row) and _cell(row, "edge", Type.BOOL)


def _find(folder: Path, suite: str, name: str, part: str) -> Path | None:
    places = itertools.product(("", suite), ("", name, f"datasets/{name}"), _ENDINGS)
    paths = (folder / outer / inner / f"{name}{part}{ending}" for outer, inner, ending in places)
    return next(filter(Path.is_file, paths), None)


def _rows(path: Path) -> Iterator[_Row]:
    opener: Callable[..., Any] = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            if ".csv" not in path.suffixes:
                yield from (_Row(path, number, line) for number, line in enumerate(file, 1) if line.strip())
                return
            reader = csv.reader(file, strict=True)
            header = next(reader, [])
            for cells in filter(None, reader):
                if len(cells) != len(header):
                    raise InputError(f"{path}, line {reader.line_num}: {len(cells)} cells under {len(header)} columns")
                yield _Row(path, reader.line_num, dict(zip(header, cells, strict=True)))
    except (OSError, EOFError, UnicodeError, csv.Error, zlib.error) as error:
        raise InputError(f"cannot read {path}: {error}") from None


@contextmanager
def _refusing(row: _Row, complaint: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError):
        raise InputError(f"{row.path}, line {row.line}: {complaint}") from None


def _fields(row: _Row) -> dict[str, Value]:
    if isinstance(row.content, dict):
        return row.content
    with _refusing(row, "each line must be one JSON object"):
        fields = json.loads(row.content)
        if not isinstance(fields, dict):
            raise ValueError
        return fields


def _cell(row: _Row, column: str, kind: Type) -> Value:
    fields = _fields(row)
    if column not in fields:
        raise InputError(f"{row.path}, line {row.line}: no column {column!r} among {list(fields)}")
    value = fields[column]
    with _refusing(row, f"{column} must be {kind.hint}, not {value!r:.60}"):
        return _CHECKS[kind].validate_python(read_cell(value, kind) if row.content is fields else value, strict=True)


def _example(problem: Problem, row: _Row) -> Example:
    inputs, outputs = (
        tuple(_cell(row, f"{side}{number}", column.type) for number, column in enumerate(columns, 1))
        for side, columns in (("input", problem.signature.inputs), ("output", problem.signature.outputs))
    )
    spelt = Example(inputs, outputs)
    # No PSB2 case has a newline.
    return _with_newlines(problem, spelt) if isinstance(row.content, dict) and problem.suite == "psb1" else spelt


def _with_newlines(problem: Problem, spelt: Example) -> Example:
    """CSV spells a newline and a backslash before an n alike. Take the reading that the reference bears out."""
    likeliest = Example(*(_replaced(values, "\\n", "\n") for values in spelt))
    if likeliest.inputs != spelt.inputs:
        for inputs in itertools.islice(_readings(likeliest.inputs), _MOST_READINGS):
            (example,) = problem.examples([inputs]).rows
            if _replaced(example.outputs, "\n", "\\n") == spelt.outputs:
                return example
    return likeliest


def _replaced(values: tuple[Value, ...], old: str, new: str) -> tuple[Value, ...]:
    return tuple(value.replace(old, new) if isinstance(value, str) else value for value in values)


def _readings(inputs: tuple[Value, ...]) -> Iterator[tuple[Value, ...]]:
    """The inputs with none of their newlines taken for two characters, then one, then two, and so on."""
    texts = [(index, value) for index, value in enumerate(inputs) if isinstance(value, str)]
    newlines = [(index, match.start()) for index, text in texts for match in re.finditer("\n", text)]
    for count in range(len(newlines) + 1):
        for chosen in itertools.combinations(newlines, count):
            values = list(inputs)
            for index, place in reversed(chosen):
                values[index] = f"{values[index][:place]}\\n{values[index][place + 1 :]}"
            yield tuple(values)
