"""A study's folder. Each run is one file that appears whole or not at all, so the folder is sound at every moment."""

import contextlib
import functools
import hashlib
import json
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from evosynth.core.errors import InputError
from evosynth.core.files import write_atomically
from evosynth.core.packing import loading, parse_versioned, unpack
from evosynth.studies import populations
from evosynth.studies.records import HISTORY, History, Manifest, Record

log = logging.getLogger("evosynth")

MANIFEST = "study.json"
_OURS = ("runs", "runs.parquet", "generations.parquet", "report.html")
_RUN, _FAILURE = ".jsonl.gz", ".failed.txt"

Names = tuple[str, str]
"""A problem and a treatment."""


@functools.cache
def file_name(*names: str) -> str:
    """Readable, safe on any file system, and distinct for distinct names."""
    words = (re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") for name in names)
    return "_".join([*filter(None, words), hashlib.sha256(json.dumps(names).encode()).hexdigest()[:8]])


def population_path(names: Names, run: int) -> str:
    return f"populations/{file_name(*names)}_{run}{populations.SUFFIX}"


@dataclass(frozen=True, slots=True)
class Folder:
    path: Path

    @contextlib.contextmanager
    def locked(self, purpose: str) -> Iterator[None]:
        """The system releases the lock when its holder dies."""
        lock = FileLock(self.path / f".{purpose}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.warning("Another command is working in %s. Waiting for it to finish.", self.path)
            lock.acquire(poll_interval=0.2)
        try:
            yield
        finally:
            lock.release()

    def create(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, not a folder")
        taken = [name for name in _OURS if (self.path / name).exists()]
        if taken and not (self.path / MANIFEST).exists():
            raise InputError(f"{self.path} is not a study's folder, and its {taken[0]} would be overwritten")
        self.path.mkdir(parents=True, exist_ok=True)

    def write(self, name: str, content: str | bytes) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path / name, content)

    def manifest(self) -> Manifest:
        with loading(self.path / MANIFEST, "a study's manifest"):
            return Manifest.model_validate(parse_versioned((self.path / MANIFEST).read_bytes()))

    def write_manifest(self, manifest: Manifest) -> None:
        self.write(MANIFEST, manifest.model_dump_json(indent=1, exclude_defaults=True))

    def stored(self, names: Names) -> list[int]:
        return self._numbers(names, _RUN)

    def failures(self, names: Names) -> dict[int, str]:
        """The first line of the reason, for each run that failed when it was last tried."""
        paths = {run: self.path / _place(names, run, _FAILURE) for run in self._numbers(names, _FAILURE)}
        reasons = {}
        for run, path in paths.items():
            with contextlib.suppress(FileNotFoundError):  # a running study has just made it good
                reasons[run] = path.read_text(encoding="utf-8", errors="replace").partition("\n")[0]
        return reasons

    def _numbers(self, names: Names, suffix: str) -> list[int]:
        paths = (self.path / "runs" / file_name(*names)).glob(f"*{suffix}")
        stems = (path.name.removesuffix(suffix) for path in paths)
        return sorted(int(stem) for stem in stems if re.fullmatch("0|[1-9][0-9]*", stem))

    def read(self, names: Names, run: int, with_history: bool = False) -> tuple[Record, History]:
        path = self.path / _place(names, run, _RUN)
        with loading(path, "a stored run"):
            lines = unpack(path)
            record = Record.model_validate(parse_versioned(lines[0]))
            if len(lines) != 2 or (record.problem, record.treatment, record.run) != (*names, run):
                raise InputError("it is not the run that its name says")
            history = HISTORY.validate_python(json.loads(lines[1])) if with_history else {}
            if len(set(map(len, history.values()))) > 1:
                raise InputError("its metrics differ in length")
            return record, history

    def store(self, names: Names, run: int, content: bytes, population: bytes | None) -> None:
        if population:  # first, so that a stored run never lacks its population
            self.write(population_path(names, run), population)
        self.write(_place(names, run, _RUN), content)
        (self.path / _place(names, run, _FAILURE)).unlink(missing_ok=True)

    def store_failure(self, names: Names, run: int, text: str) -> None:
        self.write(_place(names, run, _FAILURE), text.encode(errors="backslashreplace"))

    def set_aside(self, names: Names, run: int) -> None:
        path = self.path / _place(names, run, _RUN)
        path.replace(path.with_name(f"{path.name}.damaged"))


def _place(names: Names, run: int, suffix: str) -> str:
    return f"runs/{file_name(*names)}/{run}{suffix}"
