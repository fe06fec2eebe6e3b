"""Seeded examples and files to time on. None is a published problem."""

import functools
import gzip
import json
import random
import string

from features import timing

from evosynth.problem.writers import write_rows

SEARCH = {"seed": 1, "threads": 1}
TYPES = ("int", "float", "bool", "str", "list[int]", "list[float]", "list[bool]", "list[str]")


def options(settings):
    """The same settings on the command line."""
    return [word for name, value in settings.items() for word in ("--set", f"{name}={json.dumps(value)}")]


def value(kind, length, chance):
    if kind.startswith("list"):
        return [value(kind[5:-1], 5, chance) for _ in range(chance.randint(length // 2, length))]
    if kind == "str":
        return "".join(chance.choices(string.ascii_lowercase + "  ", k=chance.randint(length // 2, length)))
    return {"int": chance.randrange(-(10**6), 10**6), "float": chance.uniform(-99, 99), "bool": chance.random() < 0.5}[
        kind
    ]


@functools.cache
def noise(count, kind="int", length=8):
    """Random outputs, so that no search ends early."""
    chance = random.Random(1)
    width = 12 if kind == "bool" else 2
    rows = (tuple(value(kind, length, chance) for _ in range(width)) for _ in range(count))
    return [(inputs, value(kind, length, chance)) for inputs in {repr(row): row for row in rows}.values()]


@functools.cache
def noise_file(count):
    path = timing.scratch / f"noise-{count}.csv"
    write_rows(["a", "b", "output"], [(*inputs, output) for inputs, output in noise(count)], path, as_json=False)
    return path


ORDER_COLUMNS = ("customer", "price", "counts", "is_paid", "output")


def orders(count):
    """A row has every kind of cell, and its text may need quotes."""
    chance = random.Random(1)
    for number in range(count):
        name = f"{chance.choice(['Lovelace, Ada', 'Turing', 'Grace Hopper', 'Noëther'])} {number}"
        counts = [chance.randrange(100) for _ in range(chance.randint(1, 6))]
        yield name, chance.randrange(1, 10**5) / 100, counts, chance.random() < 0.5, sum(counts)


@functools.cache
def orders_file(suffix, count):
    path = timing.scratch / f"orders-{count}.{suffix}"
    if suffix == "csv.gz":
        path.write_bytes(gzip.compress(orders_file("csv", count).read_bytes(), compresslevel=1))
    elif suffix == "json":
        path.write_text(json.dumps([dict(zip(ORDER_COLUMNS, row, strict=True)) for row in orders(count)]))
    elif suffix == "tsv":
        path.write_text("".join("\t".join(map(str, row)) + "\n" for row in (ORDER_COLUMNS, *orders(count))))
    else:
        write_rows(ORDER_COLUMNS, list(orders(count)), path, as_json=False)
    return path
