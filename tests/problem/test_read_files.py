"""Files of examples, as people save and type them."""

import datetime
import gzip
import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from evosynth.core.errors import InputError
from evosynth.problem import readers
from evosynth.problem.readers import read_examples, read_inputs, read_test_examples

CLEAN = 'name,x,xs,output\nZoë M,1.5,"[1, 2]",true\nAl,2,[],false\n'
OBJECTS = [{"name": "Zoë M", "x": 1.5, "xs": [1, 2], "output": True}, {"x": 2, "name": "Al", "xs": [], "output": False}]


@pytest.fixture
def save(tmp_path):
    def write(content, name="examples.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def workbook(*rows, formats=None, cover=False):
    book, file = openpyxl.Workbook(), io.BytesIO()
    if cover:
        book.active.append(["Notes"])
    sheet = book.create_sheet() if cover else book.active
    for row in rows:
        sheet.append(row)
    for cell, style in (formats or {}).items():
        sheet[cell].number_format = style
    book.save(file)
    return file.getvalue()


def flat(examples):
    return repr([(*row.inputs, *row.outputs) for row in examples.rows])


SHEET = (["name", "x", "xs", "output"], ["Zoë M", 1.5, "[1, 2]", True], ["Al", 2, "[]", False])
SAVED = {
    "clean.csv": CLEAN,
    "windows.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "titled.csv": "My examples,,,\nMade:,today,,\n,,,\n" + CLEAN,
    "spaced.csv": CLEAN.replace("true\n", "true\n\n,,,\n") + ",,,\n\n",
    "wide.csv": CLEAN.replace("\n", ",,\n"),
    "german.csv": "name;x;xs;output\nZoë M;1,5;[1 2];TRUE\nAl;2;[];FALSE\n",
    "announced.csv": "sep=;\nname;x;xs;output\nZoë M;1.5;[1, 2];True\nAl;2;[];False",
    "typed.csv": "name, x, xs, output\nZoë M, 1.5, [1, 2], true\nAl, 2, [], false\n",
    "quoted.csv": '"name","x","xs","output"\n"Zoë M","1.5","[1, 2]","true"\n"Al","2","[]","false"\n',
    "indexed.csv": ',name,x,xs,output\n0,Zoë M,1.5,"[1, 2]",True\n1,Al,2.0,[],False\n',
    "table.md": "| name | x | xs | output |\n|---|-|-|-|\n| Zoë M | 1.5 | [1, 2] | true |\n| Al | 2 | [] | false |",
    "fenced.csv": f"```csv\n{CLEAN}```\n",
    "totalled.csv": CLEAN + ",,,\nTotal,3.5,,\nAverage:,1.75,,\n",
    "totalled.xlsx": workbook(*SHEET, ["Summe", 3.5]),
    "tabs.tsv": "name\tx\txs\toutput\nZoë M\t1.5\t[1, 2]\ttrue\nAl\t2\t[]\tfalse\n",
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "array.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"title": "mine", "examples": OBJECTS}),
    "lines.jsonl": "\n\n".join(map(json.dumps, OBJECTS)),
    "book.xlsx": workbook(["Title"], [], *SHEET),
    "covered.xlsx": workbook(*SHEET, cover=True),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_examples(save, monkeypatch, name):
    path = save(SAVED[name], name)
    examples = read_examples(path)
    assert str(examples.signature) == "(name: str, x: float, xs: list[int]) -> bool"
    assert flat(examples) == repr([("Zoë M", 1.5, [1, 2], True), ("Al", 2.0, [], False)])
    assert read_test_examples(path, examples.signature) == examples
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert read_examples(Path("-")) == examples


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " -2", "−3"], [1, -2, -3]),
        (["1.50", "2", "1e-3", ".5"], [1.5, 2.0, 0.001, 0.5]),
        (["007", "12", "13", "14", "15"], ["007", "12", "13", "14", "15"]),
        (["+4420", "+331"], ["+4420", "+331"]),
        (["938.242.504", "10.100.200.255"], ["938.242.504", "10.100.200.255"]),
        (["+44 20", "555 123"], ["+44 20", "555 123"]),
        (["1.", "2."], ["1.", "2."]),
        (['"5"', "6"], ["5", "6"]),
        (["NA", "C:\\new", "", " a ", "nan"], ["NA", "C:\\new", "", " a ", "nan"]),
        (["1", "2", "Fizz", "4", "Buzz"], ["1", "2", "Fizz", "4", "Buzz"]),
        (["[draft]", "[]"], ["[draft]", "[]"]),
        (["[]", "[]"], [[], []]),
        (["[1. 2.5]", "[3]", "[1,5; 2]"], [[1.0, 2.5], [3.0], [1.5, 2.0]]),
        (["['a, b', \"it's\"]", '["c" "\\t"]'], [["a, b", "it's"], ["c", "\t"]]),
        (["[True False]", "[true]"], [[True, False], [True]]),
        (['"a\r\nb ""c"""', '"Hi" she said'], ['a\r\nb "c"', '"Hi" she said']),
    ],
)
def test_the_values_of_a_column(save, cells, values):
    examples = read_examples(save("n,output\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))))
    assert repr([row.outputs[0] for row in examples.rows]) == repr(values)


@pytest.mark.parametrize(
    ("text", "hint", "value"),
    [
        ('x,y\n"1,234",a', "int", 1234),
        ('x,y\n"1,234.5",a', "float", 1234.5),
        ('x,y\n"1,5",a', "float", 1.5),
        ("x;y\n1.234;a", "int", 1234),
        ("x;y\n1.234;a", "float", 1.234),
        ("x;y\n1,234;a", "float", 1.234),
        ("x;y\n1.234;0,5", "float", 1234.0),
        ("x,y\n007,a", "int", 7),
        ("x,y\n1e5,a", "int", 100000),
        ("x,y\n12,a", "str", "12"),
        ("x,y\nyes,a", "bool", True),
        ("x,y\n1 2,a", "list[float]", [1.0, 2.0]),
        ("x,y\n[a b, 2],a", "list[str]", ["a b", "2"]),
    ],
)
def test_a_stated_type_settles_the_reading(save, text, hint, value):
    assert repr(read_examples(save(text), types={"x": hint}).rows[0].inputs[0]) == repr(value)


def test_digits_cut_from_text_stay_text_but_counts_do_not(save, caplog):
    examples = read_examples(save("phone,output1,output2\n938-242-504,242,11\n1-916-2,916,7\n"))
    assert str(examples.signature) == "(phone: str) -> str, int"
    assert "--type output1=int" in caplog.text
    assert str(read_examples(save("bits,odd\n0101,0\n0111,1\n")).signature) == "(bits: str) -> int"


def test_an_empty_row_is_an_example_only_between_rows_of_text(save):
    examples = read_examples(save("a,b\nx,X\n,\n\ny,Y\n,\n"))
    assert flat(examples) == repr([("x", "X"), ("", ""), ("y", "Y")])
    assert examples.places == ["row 2", "row 3", "row 5"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a,1,2\nb,2,5\nTotal,3,7", "ab"),
        ("Total,3,7\na,1,2\nb,2,5", "ab"),
        ("a,1.33,2\nb,1.33,2\nc,1.33,2\nGrand Total,4.00,6", "abc"),
        ("a,1,2\nb,2,5\nc,4,1\n,7,8", "abc"),
        ("a,1,2\nb,2,5\nSubtotal,3,7\nc,4,1\nSubtotal,4,1\nTotal,7,8", "abc"),
        ("a,x,y\nb,x,z\nTotal,,2", "ab"),
        ("a,1,2\nb,2,5\ntotal,5,9", "abtotal"),
        ("a,1,2\nb,2,5\ntotal,3,7\nc,0,0", "abtotalc"),
        ("sum,1,2\na,1,1\nb,1,1\nsum,2,2", "sumabsum"),
        ("a,1,2\nb,2,4\nc,3,6", "abc"),
    ],
)
def test_a_row_is_left_out_only_if_it_adds_up_the_others(save, text, kept):
    assert "".join(row.inputs[0] for row in read_examples(save(f"item,n,output\n{text}")).rows) == kept


HEADERLESS = [
    "Ada King Lovelace,AKL\nAlan Turing,AT\nBo Li,BL",
    "word,WORD\nabc,ABC",
    "cat,cats\ndog,dogs\nbus,buses",
    "ann@mail.org,ann\nbob@post.com,bob",
    "2024-01-05,Jan\n2023-02-11,Feb",
    "Ada,Lovelace,Ada L.\nAlan,Turing,Alan T.",
]


@pytest.mark.parametrize("text", HEADERLESS)
def test_a_first_row_that_may_be_an_example_is_asked_about(save, text):
    path, rows = save(text), [tuple(line.split(",")) for line in text.split("\n")]
    with pytest.raises(InputError, match=r"row 1: .* may be an example .* --dialect no-header.* --output"):
        read_examples(path)
    examples = read_examples(path, dialect="no-header")
    assert flat(examples) == repr(rows)
    assert read_test_examples(path, examples.signature, "no-header") == examples
    assert read_inputs(path, examples.signature, "no-header") == [row[:-1] for row in rows]
    assert flat(read_examples(path, [rows[0][-1]])) == repr(rows[1:])
    assert flat(read_examples(save(f"My examples,\n,\n{text}"), dialect="no-header")) == repr(rows)


@pytest.mark.parametrize(
    "header",
    [
        *("input,output", "Full Name,Name", "name,initials", "singular,plural", "username,name", "x1,y1", "in,out"),
        *("a,b", "string,substring", "snake_case,camelCase", "noun,nouns"),
    ],
)
def test_a_real_header_needs_no_option(save, header):
    for text in HEADERLESS[:-1]:
        assert len(read_examples(save(f"{header}\n{text}"))) == text.count("\n") + 1


def test_choosing_outputs(save):
    path = save("a,Output b,a,c\n1,2,x,4.5\n")
    assert str(read_examples(path).signature) == "(a: int, a: str, c: float) -> int"
    assert str(read_examples(path, ["c", "a"]).signature) == "(Output b: int, a: str) -> float, int"


def test_other_files_follow_the_signature(save):
    signature = read_examples(save("code,x,y\n007,1.5,a\n")).signature
    assert flat(read_test_examples(save("Y,note,x,code\n5,,2,12\n"), signature)) == repr([("12", 2.0, "5")])
    assert read_inputs(save("x,y,code\n2,,12\n2,,12\n"), signature) == [("12", 2.0)] * 2
    lone = read_examples(save("name,y\nAl,1\n")).signature
    assert read_inputs(save("name\nSmith, Al\n\nLi; Bo\n"), lone) == [("Smith, Al",), ("",), ("Li; Bo",)]
    with pytest.raises(InputError, match="no column is called 'code'"):
        read_inputs(save("x,y\n1,2\n"), signature)
    with pytest.raises(InputError, match="row 2, column 'x': 'two' is not a number"):
        read_inputs(save("code,x\n1,two\n"), signature)


def test_a_code_that_becomes_a_number_is_pointed_out(save, caplog):
    signature = read_examples(save("zip,output\n12345,a\n")).signature
    assert read_inputs(save("zip\n99\n00501\n"), signature) == [(99,), (501,)]
    assert "row 3, column 'zip': '00501' is read as a number" in caplog.text


def test_a_workbook_is_read_as_it_is_shown(save):
    rows = (["zip", "day", "part"], [501, datetime.date(2024, 3, 1), "094"], [12345, datetime.date(2024, 3, 2), 242])
    examples = read_examples(save(workbook(*rows, formats={"A2": "00000", "A3": "00000"}), "book.xlsx"))
    assert flat(examples) == repr([("00501", "2024-03-01", "094"), ("12345", "2024-03-02", "242")])


def test_a_formula_gives_its_saved_result(save):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(["a", "b"], [4, "=A2*2"]))) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"</f><v ?/?>(</v>)?", b"</f><v>8</v>", old.read(name)))
    assert flat(read_examples(save(file.getvalue(), "book.xlsx"))) == "[(4, 8)]"


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("text\nab,xy\ncd,zw\n", "what is above for a title"),
        ("text,output\nAda L, AL\n", "starts with a space"),
        ("n,output\n5,  5\n42, 42\n", "spaces before the number are dropped"),
        ("price,output\n$5,1\n", "remove its symbol"),
        (CLEAN, None),
    ],
)
def test_a_doubtful_reading_is_pointed_out(save, caplog, text, warning):
    read_examples(save(text))
    assert warning in caplog.text if warning else not caplog.text


REFUSED = [
    ("csv", "", "no examples"),
    ("csv", "a,b\n\n", "no examples"),
    ("csv", "a\n1\n", "need an input column and an output column"),
    ("csv", "1,2\n3,4\n", "row 1: '1' is a value, not a column name"),
    ("csv", "a,,c\n1,x,3\n", "column 2 has no name"),
    ("csv", "a,b\n1,2\n3\n", "row 3: 1 cell where the header has 2"),
    ("csv", "a,b\nx,y,z\nu,v,w\n", "row 2: 3 cells where the header has 2"),
    ("csv", 'a,b\nx,"y\n', "row 2, column 'b': a quotation mark is not closed"),
    ("csv", "a,b\n1,2\n2,3\n1,4\n", "row 4, column 'b': 4 contradicts row 2"),
    ("csv", "a,b\n1,2\n2,\n", "row 3, column 'b': an empty cell is among numbers"),
    ("csv", "a,b\n1,2\n2,NaN\n", "row 3, column 'b': 'NaN' is among numbers"),
    ("csv", "a,b\n1,2\n2o,3\n3,4\n", "row 3, column 'a': '2o' is among numbers"),
    ("csv", "a,b\n1,1e999\n2,1.5\n", "row 2, column 'b': inf is not a finite number"),
    ("csv", f"a,b\n{2**63},1\n", "row 2, column 'a': .* 64 bits.* --type a=str"),
    ("csv", "a,b\n[[1]],1\n", "row 2, column 'a': lists cannot be nested"),
    ("csv", "a,b\n" + "1" * 9000 + ",1", "row 2, column 'a': .* 64 bits"),
    ("csv", "a,b\n[1 true],1\n", "row 2, column 'a': .* mixes types"),
    ("csv", "a,b\n1e5,1\n", "a number or a code"),
    ("csv", "a,b\n12,1\n1.23457E+11,2\n", "row 3, column 'a': .* cut short"),
    ("csv", 'a,b\n"1,234",1\n', "thousands separator; say which with --type a=int or --type a=str"),
    ("csv", "a;b\n1.234;1\n", "thousands separator or a decimal mark"),
    ("csv", "a;b\n1.5;1\n2,5;1\n", "does not share its decimal mark"),
    ("csv", 'a,b\n"1,5",1\n', "decimal comma"),
    ("csv", "a,b\né,1\n".encode("latin-1"), "save it as UTF-8"),
    ("csv", "a,b\n" + "x" * 100_001 + ",1\n", "row 2, column 'a': 100,001 characters"),
    ("csv", ",".join("c" * 66) + "\n" + ",".join("1" * 66), "65 input columns"),
    ("csv", "a" + ",output" * 13 + "\n1" + ",1" * 13, "13 output columns"),
    ("csv.gz", gzip.compress(CLEAN.encode())[:-9], "cannot read"),
    ("json", '[{"a": 1, "b": 2},]', "line 1, character 19: not valid JSON"),
    ("json", "[[1, 2]]", "item 1: an example must be an object"),
    ("json", "[" * 100_000, "nested too deeply"),
    ("jsonl", '{"a": 1, "b": 2}\n\n{"a": 2}', "line 3, column 'b': the value is missing"),
    ("jsonl", '{"a": 1, "b": null}', "line 1, column 'b': a value is missing"),
    ("jsonl", '{"a": 1, "b": 2}\n{"a": true, "b": 2}', "line 2, column 'a': True mixes types"),
    ("xlsx", CLEAN, "not a readable xlsx workbook"),
    ("xlsx", workbook(["a", "b"], [1, "=A2*2"]), "row 2, column 'b': the formula has no saved result"),
    ("xlsx", workbook(["a", "b"], [1, "#DIV/0!"]), "row 2, column 'b': the cell holds the error"),
    ("xlsx", workbook(["a", "b"], [1, datetime.datetime(2024, 1, 2)]), "row 2, column 'b': the cell is a date"),
]


@pytest.mark.parametrize(("suffix", "content", "message"), REFUSED, ids=range(len(REFUSED)))
def test_a_refusal_names_the_file_and_the_cause(save, suffix, content, message):
    with pytest.raises(InputError, match=rf"bad\.{suffix}.*") as refusal:
        read_examples(save(content, f"bad.{suffix}"))
    refusal.match(message)


def test_wrong_options_and_too_many_rows_are_refused(save, monkeypatch):
    path = save(CLEAN)
    for options, message in [
        ({"outputs": ["y"]}, "no column is called 'y'"),
        ({"types": {"y": "int"}}, "no column is called 'y'"),
        ({"types": {"x": "flaot"}}, "did you mean 'float'"),
        ({"types": {"x": "int"}}, "row 2, column 'x': '1.5' is not an integer"),
        ({"dialect": "excel"}, "unknown dialect"),
    ]:
        with pytest.raises(InputError, match=message):
            read_examples(path, **options)
    monkeypatch.setattr(readers, "MOST_EXAMPLES", 1)
    with pytest.raises(InputError, match="more than 1 rows"):
        read_examples(path)


def test_repeats_may_differ_within_the_float_tolerance(save):
    assert len(read_examples(save("a,b\n[1],1.0\n[1],1.0000001\n"))) == 2
    with pytest.raises(InputError, match="contradicts"):
        read_examples(save("a,b\n1,1.0e-12\n1,5.0e-12\n"))


def test_the_psb_dialect(save):
    examples = read_examples(save("input1,output1\n,\n a,C:\\new\n"), dialect="psb")
    assert flat(examples) == repr([("", ""), (" a", "C:\new")])


def test_the_published_csv_files_match_their_json(reference_data):
    paths = sorted((reference_data / "psb/csv").glob("*-edge.csv"))
    assert paths
    for path in paths:
        (lines,) = (reference_data / "psb").glob(f"psb?/{path.stem.removesuffix('-edge')}.jsonl*")
        examples = read_examples(path, dialect="psb")
        assert examples.rows == read_test_examples(lines, examples.signature).rows[: len(examples)], path.name


def test_reading_a_csv_file_imports_nothing_heavy(save):
    code = "import sys, pathlib, evosynth.problem.readers as r; r.read_examples(pathlib.Path(sys.argv[1])); "
    code += "assert not {'numba', 'numpy', 'openpyxl'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, save(CLEAN)], check=True)
