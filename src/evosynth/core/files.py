"""Writing files so that a crash or a full disk leaves the old content whole."""

import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from evosynth.core.errors import InputError


def write_atomically(path: Path, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # a pipe or a device must be written to, not replaced
        path.write_bytes(data)
        return
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left. Nothing may be writing there."""
    for draft in folder.glob(f".{'[0-9a-f]' * 32}.tmp"):
        draft.unlink()


def check_writable(path: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse at once what would otherwise fail, or destroy an input, after the work is done."""
    if path.exists() and any(given and given.exists() and given.samefile(path) for given in inputs):
        raise InputError(f"{path} is an input, and would be overwritten")
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")
