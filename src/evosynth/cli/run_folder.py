"""The folder of `solve --run-dir`. It belongs to one task, and its program is never replaced by a worse one."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from evosynth.api.settings import Settings
from evosynth.api.solve import Result
from evosynth.cli.options import check_writable
from evosynth.core.errors import InputError
from evosynth.core.files import write_atomically
from evosynth.core.packing import loading, parse_versioned
from evosynth.problem.examples import Examples

PROGRAM, SETTINGS, LOG = "program.json", "settings.json", "log.txt"

_FILES = (PROGRAM, SETTINGS, LOG, "result.json", "report.html")
_MAY_CHANGE = ("time_limit", "generations", "executions", "threads", "backend")


class _Stored(BaseModel):
    format: Literal[1] = 1
    examples: str
    """A digest."""
    settings: dict[str, Any]
    passed: int | None = None
    """How many examples the stored program passes."""


class RunFolder:
    def __init__(self, path: Path, examples: Examples, settings: Settings, inputs: Iterable[Path | None]) -> None:
        """Claim the folder. `self.settings` are the given ones, with the stored seed or a new one."""
        self.path, self.log = path, path / LOG
        digest = hashlib.sha256(json.dumps([str(examples.signature), examples.rows]).encode()).hexdigest()
        earlier = self._earlier()
        path.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            check_writable(path / name, inputs)
        seed = earlier.settings.get("seed") if earlier else None
        self.settings = settings = settings.seeded(seed if isinstance(seed, int) else None)
        self._stored = _Stored(examples=digest, settings=settings.model_dump(mode="json"))
        if earlier:
            self._check_same(earlier)
            self._stored.passed = earlier.passed
        self._write()

    def keep(self, result: Result) -> bool:
        """Store the program, unless that would lose a better one."""
        if self._stored.passed is not None and (self.path / PROGRAM).exists():
            is_equal = result.train.passed == self._stored.passed
            if result.train.passed < self._stored.passed or (is_equal and result.interrupted):
                return False
        result.program.save(self.path / PROGRAM)
        self._stored.passed = result.train.passed
        self._write()
        return True

    def _earlier(self) -> _Stored | None:
        if (self.path / SETTINGS).exists():
            with loading(self.path / SETTINGS, "the settings of an earlier run"):
                return _Stored.model_validate(parse_versioned((self.path / SETTINGS).read_bytes()))
        for name in (*_FILES, "study.json"):
            if (self.path / name).exists():
                raise InputError(f"{self.path} holds a {name} that no earlier run made; give this run its own folder")
        return None

    def _check_same(self, earlier: _Stored) -> None:
        now = self._stored.settings
        changed = [
            name for name, value in earlier.settings.items() if name not in _MAY_CHANGE and now.get(name) != value
        ]
        if earlier.examples != self._stored.examples or changed:
            other = f"another {changed[0]}" if changed else "other examples"
            raise InputError(f"{self.path} holds a run with {other}; give this run its own folder")

    def _write(self) -> None:
        write_atomically(self.path / SETTINGS, self._stored.model_dump_json(indent=1))
