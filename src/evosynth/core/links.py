"""How a user names functions to link. Naming one loads nothing."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from evosynth.core.errors import InputError

Link: TypeAlias = str | os.PathLike[str] | Callable[..., Any]
"""A Python function; or a path, which a colon and declarations with semicolons between them may follow."""


def as_links(given: Any) -> tuple[Link, ...]:
    """One link may stand for a list of them."""
    links = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not all(isinstance(link, str | os.PathLike) or callable(link) for link in links):
        raise InputError("write the path of a C file, a library or a Python file, or give a Python function")
    return links


def split_link(link: str | os.PathLike[str]) -> tuple[str, str]:
    """The path and the declarations."""
    match = isinstance(link, str) and re.fullmatch(r"(.+):([^:/\\]*)", link, re.DOTALL)
    return (match[1], match[2]) if match else (os.fspath(link), "")


def link_file(link: Link, base: Path = Path()) -> Path | None:
    """The file that it names from the folder `base`. A function or a system library has none."""
    path = None if callable(link) else (base / split_link(link)[0]).absolute()
    return path if path and path.is_file() else None


def located(link: Link, base: Path) -> Link:
    """A link that was written in the folder `base`, as one that holds in any working directory."""
    path = link_file(link, base)
    return link if callable(link) or path is None else f"{path}:{split_link(link)[1]}"


def link_texts(links: tuple[Link, ...]) -> list[str]:
    """For a record of the settings."""
    return [getattr(link, "__qualname__", repr(link)) if callable(link) else os.fspath(link) for link in links]
