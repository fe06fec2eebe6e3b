"""How Push's variation is written in settings. It is apart from the engine, so that settings need not import Push."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _named(given: Any) -> Any:
    return {"name": given} if isinstance(given, str) else given


def _only_brood(given: Any) -> Any:
    return [{"operators": [given]}] if isinstance(given, str | Mapping) else given


class Brood(BaseModel):
    """A share of the children, and the operators that make each in turn. An operator is a name, or a table with one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    weight: float = Field(default=1.0, gt=0)
    operators: tuple[Annotated[dict[str, str | float], BeforeValidator(_named)], ...] = Field(min_length=1)


Broods: TypeAlias = Annotated[tuple[Brood, ...], BeforeValidator(_only_brood), Field(min_length=1)]
"""A single operator may stand for the whole list."""
