"""Reading examples. A baseline is told the types and checks nothing, but it too ends with rows of Python values."""

import csv
import gzip
import json

import openpyxl
from features.inputs import ORDER_COLUMNS, noise_file, orders, orders_file
from features.start import start_seconds
from features.timing import evosynth, line, seconds

from evosynth.problem.readers import from_python, read_examples

SMALL, LARGE, LARGE_SHEET = 100, 100_000, 10_000


def typed(rows):
    next(rows)
    return [
        (name, float(price), json.loads(counts), paid in ("true", "True", True), int(output))
        for name, price, counts, paid, output in rows
    ]


def with_csv(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        return typed(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def with_json(path):
    text = path.read_text()
    records = json.loads(text) if path.suffix == ".json" else map(json.loads, text.splitlines())
    return [tuple(record.values()) for record in records]


def with_openpyxl(path):
    return typed(openpyxl.load_workbook(path, read_only=True).active.values)


READERS = {
    **dict.fromkeys(("csv", "tsv", "csv.gz"), ("`csv`", with_csv)),
    **dict.fromkeys(("json", "jsonl"), ("`json`", with_json)),
    "xlsx": ("openpyxl", with_openpyxl),
}


def reading(suffix, count):
    path, reader = orders_file(suffix, count), READERS[suffix][1]
    assert reader(orders_file(suffix, SMALL)) == [
        sum(row, ()) for row in read_examples(orders_file(suffix, SMALL)).rows
    ]
    return seconds(read_examples, path), seconds(reader, path)


def solving(suffix, count):
    path = orders_file(suffix, count)
    whole = seconds(evosynth, "solve", path, "--seed", 1, "--threads", 1)
    return whole, start_seconds() + seconds(READERS[suffix][1], path)


def beside_polars():
    import polars

    path = noise_file(LARGE)
    return seconds(read_examples, path), seconds(lambda: polars.read_csv(path).rows())


def frame():
    import polars

    table = polars.DataFrame(list(orders(LARGE)), ORDER_COLUMNS, orient="row")
    return seconds(from_python, table), seconds(table.rows)


def lines():
    for suffix, (library, _) in READERS.items():
        large = LARGE_SHEET if suffix == "xlsx" else LARGE
        for count in (SMALL, large):
            yield line(f"read: {suffix}, {count:,} rows", library, reading, suffix, count)
        if suffix in ("csv", "jsonl", "xlsx"):
            yield line(f"read: `solve`, {suffix}, {large:,} rows", f"Start-up and {library}", solving, suffix, large)
    yield line(f"read: csv, {LARGE:,} rows of integers", "Polars", beside_polars)
    yield line(f"read: a Polars frame, {LARGE:,} rows", "Its `rows()`", frame)
