"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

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
