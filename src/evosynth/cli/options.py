"""Options that several commands share."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from evosynth.core.errors import InputError

if TYPE_CHECKING:
    from evosynth.api.settings import Settings

TimeLimit = Annotated[
    float | None, Option(metavar="SECONDS", help="For search and simplification; 60 if no budget is given.")
]
Generations = Annotated[int | None, Option(metavar="N", help="The most generations.")]
Executions = Annotated[int | None, Option(metavar="N", help="The most runs of one program on one case.")]
Seed = Annotated[int | None, Option(metavar="N", help="Repeats a run; random if not given.")]
Threads = Annotated[int | None, Option(metavar="N", help="All cores if not given.")]
Engine = Annotated[str | None, Option(metavar="register|push|cgps", help="The machine that programs run on.")]
Preset = Annotated[str | None, Option(metavar="NAME", help="A named group of settings.")]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="A file of settings.")]
Assignments = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting; repeat for more.")]
Links = Annotated[
    list[str] | None,
    Option(
        metavar="FILE[:DECLARATIONS]", help="Functions of a C file, shared library or Python file; repeat for more."
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Dialect = Annotated[
    str | None, Option(metavar="psb|no-header", help="The spelling of the PSB files, or tables with no names.")
]


def search_settings(config: Path | None, assignments: list[str] | None, **options: Any) -> "Settings":
    """Options override `--set`, which overrides `--config`."""
    from evosynth.api.settings import parse_assignment, read_settings, resolve_settings

    return resolve_settings(read_settings(config) if config else {}, *map(parse_assignment, assignments or ()), options)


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
