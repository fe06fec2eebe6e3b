"""A study as its author writes it, in TOML or as the same tables in Python."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from evosynth.core.errors import InputError, explain, unknown_name
from evosynth.studies.conditions import Save

MOST_RUNS = 1_000_000
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def check_name(name: str) -> str:
    """Control characters have no spelling in SVG or in a table's cell."""
    if not name.strip() or _UNPRINTABLE.search(name) or len(name) > 200:
        raise InputError(f"a name has from 1 to 200 printable characters, unlike {name!r:.60}")
    return name


def _as_text(given: Any) -> Any:
    return os.fspath(given) if isinstance(given, os.PathLike) else given


Name = Annotated[str, AfterValidator(check_name)]
_Path = Annotated[str, BeforeValidator(_as_text)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class ProblemEntry(_Table):
    """`source` is a benchmark, a suite, a file of examples or a saved population. `test` on is for files."""

    source: _Path = Field(min_length=1)
    name: Name | None = None
    settings: dict[str, Any] = {}
    """They override the study's, and a treatment's override them."""
    test: _Path | None = None
    outputs: list[str] = []
    types: dict[str, str] = {}
    dialect: str | None = None


def _known_keys(table: type[BaseModel], what: str) -> BeforeValidator:
    def check(given: Any) -> Any:
        for key in given if isinstance(given, Mapping) else ():
            if key not in table.model_fields:
                raise unknown_name(what, str(key), table.model_fields)
        return given

    return BeforeValidator(check)


def _entry(given: Any) -> Any:
    return {"source": given} if isinstance(given, str | os.PathLike) else given


_Entry = Annotated[ProblemEntry, _known_keys(ProblemEntry, "key"), BeforeValidator(_entry)]
_Save = Annotated[Save, _known_keys(Save, "key")]


class Treatment(BaseModel):
    """Every other key is a setting."""

    model_config = ConfigDict(frozen=True, extra="allow")

    save: _Save | None = None
    first_seed: int | None = Field(default=None, ge=0, lt=2**62, strict=True)
    """In place of the study's `seed`, for runs that must not be those of another treatment."""


class Study(_Table):
    title: Name | None = None
    problems: list[_Entry] = Field(min_length=1)
    runs: int = Field(1, ge=1, le=MOST_RUNS)
    seed: int = Field(1, ge=0, lt=2**62)
    """Of run 0. Each later run has the next."""
    data: _Path | None = None
    """A folder of published benchmark cases."""
    settings: dict[str, Any] = {}
    save: _Save | None = None
    treatments: dict[Name, Treatment] = Field({"default": Treatment()}, min_length=1)


def study_from(tables: Mapping[str, Any], source: str = "the study") -> Study:
    try:
        for key in tables:
            if key not in Study.model_fields:
                raise InputError(f"{unknown_name('key', str(key), Study.model_fields)} (settings go under [settings])")
        return Study.model_validate(dict(tables))
    except (ValidationError, InputError) as error:
        raise InputError(f"{source}: {explain(error) if isinstance(error, ValidationError) else error}") from None


def read_study(path: Path) -> Study:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read the study in {path}: {getattr(error, 'strerror', None) or error}") from None
    return study_from(tables, str(path))
