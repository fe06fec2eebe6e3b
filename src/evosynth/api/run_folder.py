"""The folder of `--run-dir`. It belongs to one task, and its program is never replaced by a worse one."""

import contextlib
import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel

from evosynth.api.checkpoint import State
from evosynth.api.guidance import Guidance
from evosynth.api.own_code import fingerprint, own_code_in
from evosynth.api.program import Program, Score
from evosynth.api.settings import Settings, resolve_settings
from evosynth.core.errors import InputError
from evosynth.core.files import check_writable, remove_drafts, write_atomically
from evosynth.core.links import link_file
from evosynth.core.packing import loading, pack, parse_versioned, unpack
from evosynth.problem.examples import Examples
from evosynth.problem.table import log

PROGRAM, SETTINGS, CHECKPOINT, LOG = "program.json", "settings.json", "checkpoint.json.gz", "log.txt"

_FILES = (PROGRAM, SETTINGS, CHECKPOINT, LOG, "result.json", "report.html")
_LOCK = ".lock"
_MAY_CHANGE = (
    *("time_limit", "generations", "executions", "threads", "backend"),
    *("rivals", "alternatives", "questions", "fresh_inputs"),
)


class _Stored(BaseModel):
    format: Literal[1] = 1
    examples: str
    """A digest."""
    settings: dict[str, Any]
    code: dict[str, str] | None = None
    """Digests of the user's functions and files."""
    passed: int | None = None
    """How many examples the stored program passes."""
    total: int | None = None
    """Of how many, where the run has added some."""


@contextlib.contextmanager
def claimed(
    path: Path, examples: Examples, settings: Settings, guidance: Guidance, inputs: Iterable[Path | None] = ()
) -> Iterator["RunFolder"]:
    """No other run can use the folder meanwhile. `inputs` are files that must not be overwritten."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        held = FileLock(path / _LOCK, timeout=0).acquire()
    except Timeout:
        raise InputError(f"{path} is in use by another run") from None
    except OSError as error:
        raise InputError(f"cannot use {path} as a run folder: {error.strerror}") from None
    with held:
        is_new = not (path / SETTINGS).exists()
        folder = RunFolder(path, examples, settings, guidance, list(inputs))
        try:
            yield folder
        except InputError:
            if is_new and not folder.has_checkpoint:  # the corrected command must not count as another task
                folder.log.unlink(missing_ok=True)
                (path / SETTINGS).unlink()
            raise


class RunFolder:
    def __init__(
        self, path: Path, examples: Examples, settings: Settings, guidance: Guidance, inputs: list[Path | None]
    ) -> None:
        """`self.settings` are the given ones, with the stored seed or a new one."""
        self.path, self.log, self._examples = path, path / LOG, examples
        earlier = self._earlier()
        for name in _FILES:
            check_writable(path / name, inputs)
        seed = earlier.settings.get("seed") if earlier else None
        self.settings = settings = settings.seeded(seed if type(seed) is int and 0 <= seed < 2**63 else None)
        self._stored = _Stored(
            examples=hashlib.sha256(json.dumps([str(examples.signature), examples.rows]).encode()).hexdigest(),
            settings=settings.model_dump(mode="json"),
            code=dict((*guidance.digests, *_digests(settings))),
        )
        self._task, self._has_warned = f"{self._stored.examples[:16]}-{settings.seed}", False
        if earlier:
            self._check_same(earlier)
            self._stored.passed, self._stored.total = earlier.passed, earlier.total
        if earlier != self._stored:
            self._write()
        remove_drafts(path)

    @property
    def has_checkpoint(self) -> bool:
        return (self.path / CHECKPOINT).exists()

    def state(self) -> State | None:
        if not self.has_checkpoint:
            return None
        with self.loading():
            state = State.model_validate(parse_versioned(b"\n".join(unpack(self.path / CHECKPOINT))))
            if state.task != self._task:
                raise InputError("it is from another run")
            state.check_against(self._examples)
        return state

    def loading(self) -> contextlib.AbstractContextManager[None]:
        return loading(self.path / CHECKPOINT, "a checkpoint (without that file, the run starts afresh)")

    def save(self, state: State) -> None:
        """The search is worth more than its checkpoint, so it goes on if this fails."""
        try:
            write_atomically(self.path / CHECKPOINT, pack(state.model_dump() | {"task": self._task}))
        except OSError as error:
            if not self._has_warned:
                log.warning("Cannot write %s: %s. Any earlier one is kept.", self.path / CHECKPOINT, error.strerror)
            self._has_warned = True

    def keep(self, program: Program, train: Score, interrupted: bool) -> bool:
        """Store the program, unless that would lose a better one."""
        stored = self._stored
        if stored.passed is not None and stored.total in (None, train.total) and (self.path / PROGRAM).exists():
            is_no_better = train.passed == stored.passed and interrupted
            if train.passed < stored.passed or is_no_better:
                return False
        program.save(self.path / PROGRAM)
        stored.passed, stored.total = train.passed, train.total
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
        """A setting that the earlier release lacked had its default. That of `derive` depends on the others."""
        defaults = resolve_settings({"derive": self.settings.derive}).model_dump(mode="json")
        before = defaults | earlier.settings | (earlier.code or {})
        now = self._stored.settings | (self._stored.code or {})
        names = [*now, *earlier.code] if earlier.code is not None else [*self._stored.settings]
        changed = [name for name in names if name not in _MAY_CHANGE and now.get(name) != before.get(name)]
        if earlier.examples != self._stored.examples or changed:
            other = "other examples" if earlier.examples != self._stored.examples else f"another {changed[0]}"
            raise InputError(f"{self.path} holds a run with {other}; give this run its own folder")

    def _write(self) -> None:
        write_atomically(self.path / SETTINGS, self._stored.model_dump_json(indent=1))


def _digests(settings: Settings) -> Iterator[tuple[str, str]]:
    for own in own_code_in(settings):
        yield f"version of {own.name}", fingerprint(own)
    for link in settings.link:
        if callable(link):
            yield f"version of {getattr(link, '__name__', 'a linked function')}", fingerprint(link)
        elif path := link_file(link):
            yield f"version of {path.name}", hashlib.sha256(path.read_bytes()).hexdigest()[:16]
