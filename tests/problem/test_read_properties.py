"""What is written is read back, and no input makes a reader crash."""

import contextlib
import csv
import gc
import re

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evosynth.core.errors import InputError
from evosynth.core.types import Column, Signature, Type, is_value
from evosynth.problem.cells import INTEGER, are_integers, evident_list, json_lists
from evosynth.problem.readers import from_python, read_examples, read_inputs
from evosynth.problem.writers import format_rows, write_rows

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)

PIECES = [
    *",;\t|\"'[]{}: \n\r\\.-+e#=015aé\0",
    "true",
    "Total",
    "NA",
    "007",
    "1,5",
    "1.234",
    "1e5",
    '""',
    "\ufeff",
    "sep=",
    "9" * 20,
]
awkward = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
SCALARS = {
    Type.INT: st.integers(-(2**63), 2**63 - 1),
    Type.FLOAT: st.floats(allow_nan=False, allow_infinity=False),
    Type.BOOL: st.booleans(),
    Type.STR: awkward | st.text(max_size=5),
}
VALUES = SCALARS | {kind.sequence: st.lists(values, max_size=3) for kind, values in SCALARS.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@st.composite
def tables(draw, kinds, names):
    columns = draw(st.lists(st.builds(Column, names, st.sampled_from(list(kinds))), min_size=1, max_size=3))
    return columns, draw(st.lists(st.tuples(*(VALUES[column.type] for column in columns)), min_size=1, max_size=4))


def write(path, names, rows):
    path.write_bytes(format_rows(names, rows, path.suffix[1:]).encode())
    return path


def assert_typed(examples):
    columns = examples.signature.inputs + examples.signature.outputs
    for row in examples.rows:
        assert all(
            is_value(value, column.type) for value, column in zip(row.inputs + row.outputs, columns, strict=True)
        )


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@quick
@given(table=tables(VALUES, awkward.map(str.strip).filter(bool)))
def test_rows_come_back_exactly_under_their_signature(folder, suffix, table):
    columns, rows = table
    path = write(folder / f"rows.{suffix}", [column.name for column in columns], rows)
    assert repr(read_inputs(path, Signature(tuple(columns), ()))) == repr(rows)


@quick
@given(table=tables([kind for kind in VALUES if kind is not Type.STR], st.sampled_from(["a", "b c"])))
def test_inference_finds_the_types_that_were_written(folder, table):
    columns, rows = table
    names = [*(column.name for column in columns), "output"]
    path = write(folder / "rows.csv", names, [(*row, "12") for row in rows])
    assert repr([tuple(row) for row in read_examples(path).rows]) == repr([(row, ("12",)) for row in rows])


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@settings(quick, max_examples=60)
@given(texts=st.lists(st.lists(st.sampled_from([*"='@-+ a\r\x01", "_x0041_", "007"]), max_size=4).map("".join)))
def test_text_in_a_file_is_no_formula_and_comes_back(folder, suffix, texts):
    rows, path = [(text, 2**62 + 1, 0.1 + 0.2) for text in ["=A1", *texts]], folder / f"guarded.{suffix}"
    columns = (Column("=text", Type.STR), Column("n", Type.INT), Column("x", Type.FLOAT))
    write_rows([column.name for column in columns], rows, path, as_json=False)
    assert read_inputs(path, Signature(columns, ())) == rows
    if suffix == "xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(path).active["A"]} <= {"s", "inlineStr"}
    else:
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert not [row for row in csv.reader(file) if re.match(r"\s*[=@+-]\D", row[0])]


def test_a_pipe_gets_a_formula_as_it_is(caplog):
    assert format_rows(["a", "b"], [("=1+1", None)], "csv") == 'a,b\n"=1+1",\n'
    assert "as a formula" in caplog.text


@settings(quick, max_examples=600)
@given(
    rows=st.lists(st.tuples(awkward, awkward), max_size=4),
    layout=st.sampled_from(["a,b\n|{},{}", "a;b\n|{};{}", "a, b\n|[{}], {}", "|{}{}", '|{{"a": [{}], "b": "{}"}}']),
    hint=st.none() | st.sampled_from([kind.hint for kind in Type]),
    dialect=st.sampled_from([None, "psb", "no-header"]),
)
def test_any_text_is_read_or_refused(folder, rows, layout, hint, dialect):
    header, line = layout.split("|")
    path = folder / "anything"
    path.write_bytes((header + "\n".join(line.format(*row) for row in rows)).encode())
    with contextlib.suppress(InputError):
        assert_typed(read_examples(path, types={"a": hint} if hint else None, dialect=dialect))


@quick
@given(start=st.sampled_from([b"", b"\x1f\x8b\x08", b"PK\x03\x04", b'[{"']), rest=st.binary(max_size=40))
def test_any_bytes_are_read_or_refused(folder, start, rest):
    (folder / "bytes").write_bytes(start + rest)
    with contextlib.suppress(InputError):
        assert_typed(read_examples(folder / "bytes"))


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2) | st.binary(max_size=1),
    lambda inner: st.lists(inner, max_size=2) | st.tuples(inner, inner) | st.dictionaries(st.booleans(), inner),
    max_leaves=4,
)


@quick
@given(examples=anything | st.lists(st.tuples(anything, anything), max_size=3))
def test_any_object_is_read_or_refused(examples):
    with contextlib.suppress(InputError):
        assert_typed(from_python(examples))


@quick
@given(
    st.lists(
        st.lists(st.sampled_from(["[", "]", '"', ",", " ", "1", "2.5", "\\", "a", "true", "{", "}"]), max_size=6),
        min_size=1,
        max_size=3,
    )
)
def test_lists_read_at_once_are_those_read_one_by_one(pieces):
    cells = [f"[{''.join(each)}]" for each in pieces]
    assert json_lists(cells) in (None, list(map(evident_list, cells)))


@quick
@given(st.lists(st.text("01-, −", max_size=3), max_size=4))
def test_a_column_is_of_integers_only_if_each_cell_is(cells):
    assert are_integers(["7", *cells]) == all(map(INTEGER.fullmatch, cells))


def test_lists_that_are_only_whole_together_are_not_read_at_once():
    assert json_lists(['["a]', '[b"]']) is None
    assert json_lists(["[1],[2]"]) is None
    assert json_lists(['["a]", "b"]', "[]"]) == [["a]", "b"], []]


@pytest.mark.parametrize("was_running", [True, False])
def test_a_refusal_leaves_the_collector_as_it_was(was_running):
    (gc.enable if was_running else gc.disable)()
    try:
        with pytest.raises(ValueError, match="no examples"):
            from_python([])
        assert gc.isenabled() == was_running
    finally:
        gc.enable()
