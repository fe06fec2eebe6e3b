"""Stored results are gzipped JSON Lines: data only, with a checksum. The first line states the format."""

import contextlib
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final

from pydantic import ValidationError

from evosynth.core.errors import InputError, explain

FORMAT: Final = 1
_MOST_BYTES = 2**31


class LaterFormatError(InputError):
    """The file is sound, as far as this release can tell, and must be left alone."""


def pack(*parts: Any) -> bytes:
    lines = (json.dumps(part, separators=(",", ":"), default=_plain) for part in parts)
    return gzip.compress("\n".join(lines).encode(), compresslevel=1, mtime=0)


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise InputError(f"a {type(value).__name__} cannot be stored; a metric gives numbers")
    return value.tolist()


def unpack(path: Path) -> list[bytes]:
    """The lines, not yet parsed."""
    with gzip.GzipFile(fileobj=io.BytesIO(path.read_bytes())) as file:
        pieces, size = [], 0
        while piece := file.read(2**20):
            pieces.append(piece)
            if (size := size + len(piece)) > _MOST_BYTES:
                raise InputError("it is far larger than any stored result")
    return b"".join(pieces).split(b"\n")


def parse_versioned(text: bytes) -> Any:
    content = json.loads(text)
    if isinstance(content, dict) and isinstance(content.get("format"), int) and content["format"] > FORMAT:
        raise LaterFormatError(f"it has format {content['format']}, from a later evosynth; upgrade to open it")
    return content


@contextlib.contextmanager
def loading(path: Path | str, what: str) -> Iterator[None]:
    """Turns whatever is wrong with a file into one `InputError` that names it."""
    try:
        yield
    except (OSError, ValueError, EOFError, zlib.error, RecursionError) as error:
        reason = explain(error) if isinstance(error, ValidationError) else getattr(error, "strerror", None) or error
        kind = LaterFormatError if isinstance(error, LaterFormatError) else InputError
        raise kind(f"cannot load {path} as {what}: {reason}") from None
