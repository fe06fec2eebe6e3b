"""What is done with a program once it is found: simplifying, exporting and running it."""

import functools
import random
import subprocess
from dataclasses import replace

from features import timing
from features.inputs import SEARCH, noise, value
from features.search import evolved
from features.start import NUMBA_NAME, numba_seconds
from features.timing import line, python, seconds
from ruff.__main__ import find_ruff_bin

import evosynth
from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.problem.readers import from_python
from evosynth.search.judge import Judge

LANGUAGES = {"register": ("python", "c", "asm"), "push": ("python", "push")}
GENERATIONS = 40
PLAIN_RUN = """
import csv, json, runpy, sys
solution, source, target = runpy.run_path(sys.argv[1])["solution"], open(sys.argv[2], newline=""), sys.argv[3]
rows = ((a, b, solution(a, b)) for a, b in ((int(a), int(b)) for a, b in list(csv.reader(source))[1:]))
if target.endswith(".xlsx"):
    import openpyxl
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(target)
else:
    with open(target, "w", newline="") as file:
        if target.endswith(".csv"):
            csv.writer(file).writerows(rows)
        else:
            file.writelines(json.dumps({"a": a, "b": b, "output": output}) + "\\n" for a, b, output in rows)
"""


def pairs(count):
    chance = random.Random(2)
    return [(chance.randrange(-(10**6), 10**6), chance.randrange(1, 1000)) for _ in range(count)]


def simplifying(name, count, length):
    """The best program of one attempt, and its largest."""
    chance = random.Random(1)
    texts = dict.fromkeys(value("str", length, chance) for _ in range(count))
    examples = from_python([(text, text[2:].replace(" ", "-").upper()) for text in texts])
    evolved(examples, 1, engine=name, population=2)
    started = timing.clock()
    engine, last = evolved(examples, GENERATIONS, engine=name, cases="sampled")
    searching, judge = timing.clock() - started, functools.partial(Judge, engine.machine, Workers(), engine.tolerance)
    both = last.champion.genome, largest(engine, last)
    return seconds(lambda: [list(engine.simplify(judge(), each, Key(1), brief=False)) for each in both]), searching


def largest(engine, generation):
    return generation.genomes[[int(engine.machine.sizes(generation.genomes).argmax())]]


@functools.cache
def program(name, size):
    """A short solution, or the longest program that a search leaves in its population."""
    if size == "short":
        result = evosynth.synthesize(
            [((a, b), a % b + a) for a, b in pairs(30)], engine=name, generations=200, **SEARCH
        )
        assert result.solved
        return result.program
    examples = from_python(noise(16))
    engine, last = evolved(examples, GENERATIONS, engine=name)
    return evosynth.Program(name, examples.signature, engine.code(largest(engine, last)))


@functools.cache
def saved(name, size):
    path = timing.scratch / f"{name}-{size}.json"
    program(name, size).save(path)
    return path


def exporting(name, size, language):
    found, command = program(name, size), [find_ruff_bin(), "format", "--isolated", "--no-cache", "-"]
    formatting = seconds(subprocess.run, command, input=found.source, text=True, capture_output=True, check=True)
    return seconds(lambda: replace(found).export(language)), formatting


def export_command(name, language):
    return seconds(timing.evosynth, "export", saved(name, "long"), "--to", language), numba_seconds()


@functools.cache
def pairs_file(count):
    path = timing.scratch / f"pairs-{count}.csv"
    path.write_text("a,b\n" + "".join(f"{a},{b}\n" for a, b in pairs(count)))
    return path


def running(name, count, suffix):
    module, out, path = timing.scratch / "solution.py", timing.scratch / f"out.{suffix}", saved(name, "short")
    module.write_text(program(name, "short").source)
    ours = seconds(timing.evosynth, "run", path, pairs_file(count), "-o", out)
    return ours, seconds(python, "-c", PLAIN_RUN, module, pairs_file(count), out)


def calling(count):
    found, rows = program("register", "short"), pairs(count)
    return tuple(seconds(lambda f=each: [f(a, b) for a, b in rows]) for each in (found, found.function))


def checking(count):
    found = program("register", "short")
    examples, function = from_python([((a, b), a % b + a) for a, b in pairs(count)]), found.function
    loop = seconds(lambda: [inputs for inputs, outputs in examples.rows if function(*inputs) != outputs[0]])
    return seconds(found.check, examples), loop


def lines():
    for name in LANGUAGES:
        for count, length in ((20, 12), (2000, 100)):
            label = f"simplify: {name}, {count:,} texts of up to {length}"
            yield line(label, f"{GENERATIONS} generations", simplifying, name, count, length)
    for name, languages in LANGUAGES.items():
        for language in languages:
            for size in ("short", "long"):
                yield line(f"export: {name} to {language}, {size}", "`ruff format`", exporting, name, size, language)
        yield line(f"export: `export`, {name}, long", NUMBA_NAME, export_command, name, "python")
    jobs = [("register", 10, "csv"), ("register", 10**6, "csv"), ("register", 10**6, "jsonl"), ("push", 10**6, "csv")]
    for name, count, suffix in [*jobs, ("register", 20_000, "xlsx")]:
        yield line(f"run: `run`, {name}, {count:,} rows to {suffix}", "A plain script", running, name, count, suffix)
    yield line("run: 1,000,000 calls of a `Program`", "The bare function", calling, 10**6)
    yield line("run: `Program.check`, 100,000 rows", "A plain loop", checking, 10**5)
