"""A search with progress on standard error, whose result then goes wherever the user asked for it."""

import contextlib
import io
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from evosynth.api.guidance import Guidance
from evosynth.api.pytest_file import check_importable
from evosynth.api.settings import Settings
from evosynth.api.solve import Result, Status, solve
from evosynth.api.verdict import summary
from evosynth.cli.asking import asker
from evosynth.cli.progress import plain_lines, shown_progress
from evosynth.core.errors import InputError
from evosynth.core.files import check_writable, write_atomically
from evosynth.export.names import check_function_name
from evosynth.problem.examples import Examples

if TYPE_CHECKING:
    from evosynth.api.run_folder import RunFolder


@dataclass(frozen=True, slots=True)
class Outlets:
    title: str
    name: str
    source: Path | None
    tests: Path | None
    run_dir: Path | None
    as_json: bool

    @property
    def module(self) -> str | None:
        """What the tests import, if the source lies beside them."""
        source, tests = self.source, self.tests
        is_beside = source and tests and source.suffix == ".py" and source.parent.resolve() == tests.parent.resolve()
        return source.stem if source and is_beside else None

    def check(self, read: Sequence[Path | None]) -> None:
        check_function_name(self.name)
        for path in filter(None, (self.source, self.tests)):
            check_writable(path, read)
        if self.tests:
            check_importable(self.module, self.name)
            if self.source and self.source.resolve() == self.tests.resolve():
                raise InputError("-o and --pytest name the same file")


def solve_aloud(
    examples: Examples,
    unseen: Examples | None,
    settings: Settings,
    guidance: Guidance,
    asks: bool,
    outlets: Outlets,
    read: Sequence[Path | None],
) -> Result:
    with contextlib.ExitStack() as stack:
        folder, logs = None, []
        if outlets.run_dir:
            from evosynth.api.run_folder import claimed

            kept = [*read, outlets.source, outlets.tests]
            folder = stack.enter_context(claimed(outlets.run_dir, examples, settings, guidance, kept))
            settings, logs = folder.settings, [stack.enter_context(_Log(folder.log))]

        def say(text: str) -> None:
            for stream in (sys.stderr, *logs):
                print(text, file=stream, flush=True)

        say(f"{len(examples):,} examples of {examples.signature}")
        if folder and folder.has_checkpoint:
            say(f"Resuming the run in {folder.path}.")
        # What the user's own functions print is no part of the result.
        with shown_progress() as show, contextlib.redirect_stdout(sys.stderr):
            watchers = [show, *map(plain_lines, logs)]

            def watch(status: Status) -> None:
                for watcher in watchers:
                    watcher(status)

            guidance = replace(guidance, ask=asker(examples.signature, lambda: show(None)) if asks else None)
            result = solve(examples, settings, outlets.name, watch=watch, guidance=guidance, folder=folder)

        # Each is done even if another fails, as on a closed pipe or a full disk. The last one listed goes first.
        if folder:
            stack.callback(lambda: _keep(folder, outlets.title, result))
        if tests := outlets.tests:
            stack.callback(lambda: write_atomically(tests, result.pytest_source(outlets.module)))
        if outlets.source:
            stack.callback(write_atomically, outlets.source, result.source)
        stack.callback(lambda: print(_printed(result, outlets.as_json), flush=True))
        interrupted = result.interrupted
        try:
            result = replace(result, test=result.program.check(unseen, settings.tolerance)) if unseen else result
        except KeyboardInterrupt:
            interrupted = True
            say("Interrupted before the test examples were checked.")
        say(result.verdict)
    return replace(result, interrupted=interrupted)


def _printed(result: Result, as_json: bool) -> str:
    return json.dumps(summary(result)) if as_json else result.source.rstrip("\n")


def _keep(folder: "RunFolder", title: str, result: Result) -> None:
    from evosynth.studies.report.single import Chronicle

    if folder.keep(result.program, result.train, result.interrupted):
        chronicle = Chronicle()
        for status in result.improvements:
            chronicle(status)
        chronicle.write(folder.path, title, result, result.test)
    else:
        print(f"{folder.path} keeps its earlier program, which is at least as good.", file=sys.stderr)


class _Log(io.TextIOWrapper):
    """A full disk must not end the search."""

    def __init__(self, path: Path) -> None:
        super().__init__(path.open("ab", buffering=0), encoding="utf-8", errors="replace", write_through=True)

    def write(self, text: str) -> int:
        with contextlib.suppress(OSError):
            super().write(text)
        return len(text)
