"""The problems of a study: benchmarks, files of examples and saved populations."""

import functools
import glob
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evosynth import benchmarks
from evosynth.benchmarks.registry import PROBLEMS
from evosynth.core.errors import InputError
from evosynth.problem.examples import Examples
from evosynth.problem.readers import read_examples, read_test_examples
from evosynth.studies import populations
from evosynth.studies.definition import ProblemEntry, Study, check_name


@dataclass(frozen=True, slots=True)
class Start:
    engine: str
    genomes: Any


@dataclass(frozen=True, slots=True)
class Subject:
    """It has either fixed cases, or a benchmark that draws them for each seed."""

    name: str
    digest: str
    """Of all that decides its cases and first population, but for the seed."""
    benchmark: str | None = None
    data: Path | None = None
    train: Examples | None = None
    test: Examples | None = None
    start: Start | None = None

    def cases(self, seed: int) -> tuple[Examples, Examples | None]:
        if self.train is None:
            return _drawn(self.benchmark or "", seed, self.data, self.digest)
        return self.train, self.test

    def without_files(self, seed: int) -> "Subject":
        """For a worker that cannot see this disk."""
        if self.data is None:
            return self
        train, test = self.cases(seed)
        return replace(self, data=None, train=train, test=test)


@functools.lru_cache(2)
def _drawn(benchmark: str, seed: int, data: Path | None, digest: str) -> benchmarks.Cases:
    """The treatments of one problem and seed come together. The digest keeps an edited file from being missed."""
    return benchmarks.cases_of(benchmarks.load(benchmark), seed, data)


def subjects_of(study: Study, base: Path) -> list[tuple[Subject, dict[str, Any]]]:
    """Each with its own settings. Paths are relative to `base`. A problem that is listed twice counts once."""
    data = None if study.data is None else (base / study.data).resolve()
    found: dict[str, tuple[Subject, dict[str, Any]]] = {}
    for entry in study.problems:
        for subject in _subjects(entry, base, data):
            first, settings = found.setdefault(check_name(subject.name), (subject, entry.settings))
            if (first.digest, settings) != (subject.digest, entry.settings):
                raise InputError(f"two problems are called {subject.name!r}; give each its own `name`")
    return list(found.values())


def _subjects(entry: ProblemEntry, base: Path, data: Path | None) -> Iterator[Subject]:
    source = entry.source
    if "*" in source and not (base / source).exists():
        matches = sorted(glob.glob(source, root_dir=base))  # noqa: PTH207 - Path.glob refuses absolute patterns
        if not matches:
            raise InputError(f"no file matches {base / source}")
        yield from (_from_file(entry, Path(match).as_posix(), base) for match in matches)
    elif source not in PROBLEMS and (Path(source).suffix or (base / source).is_file()):
        yield _from_file(entry, source, base)
    else:
        _refuse_reading_options(entry)
        for problem in benchmarks.select([source]):
            files = [file_digest(path) for path in benchmarks.find_files(problem, data) if path] if data else []
            yield Subject(entry.name or problem.name, _digest(problem.name, files), problem.name, data)


def _from_file(entry: ProblemEntry, source: str, base: Path) -> Subject:
    if source.endswith(populations.SUFFIX):
        _refuse_reading_options(entry)
        saved = populations.load_population(base / source)
        train, test = saved.cases()
        name = entry.name or Path(source).name.removesuffix(populations.SUFFIX)
        digest = _digest(saved.benchmark, saved.train, saved.test, saved.genomes)
        return Subject(name, digest, saved.benchmark, None, train, test, Start(saved.engine, saved.genomes))
    train = read_examples(base / source, entry.outputs, entry.types, entry.dialect)
    test = None if entry.test is None else read_test_examples(base / entry.test, train.signature, entry.dialect)
    # Of the values, not the bytes: saving the same table again is no change.
    digest = _digest(str(train.signature), populations.rows_of(train), populations.rows_of(test))
    return Subject(entry.name or source, digest, train=train, test=test)


def _refuse_reading_options(entry: ProblemEntry) -> None:
    for option in sorted(entry.model_fields_set - {"source", "name", "settings"}):
        raise InputError(f"{entry.source} has its own cases, so `{option}` does not apply to it")


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
