"""How variation is written in settings, and put together. Each engine has its own built-in operators."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, PlainValidator, TypeAdapter

from evosynth.api.own_code import Own, as_own
from evosynth.core.errors import InputError
from evosynth.core.population import Variation
from evosynth.search.variation import Pipeline

Written: TypeAlias = dict[str, str | float] | Own
_TABLE = TypeAdapter(dict[str, str | float], config=ConfigDict(allow_inf_nan=False))


def _read(given: Any) -> Written:
    return as_own(given) or _TABLE.validate_python({"name": given} if isinstance(given, str) else given)


def _write(operator: Written) -> Any:
    return operator.written() if isinstance(operator, Own) else operator


def _only_brood(given: Any) -> Any:
    return [{"operators": [given]}] if isinstance(given, str | Mapping | Own) or callable(given) else given


class Brood(BaseModel):
    """A share of the children, and the operators that make each in turn. An operator is a name, or a table with one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    weight: float = Field(default=1.0, gt=0)
    operators: tuple[Annotated[Written, PlainValidator(_read), PlainSerializer(_write)], ...] = Field(min_length=1)


Broods: TypeAlias = Annotated[tuple[Brood, ...], BeforeValidator(_only_brood), Field(min_length=1)]
"""A single operator may stand for the whole list."""


def pipelines(
    broods: Sequence[Brood], built_in: Callable[[Mapping[str, Any]], Variation], own: Callable[[Own], Variation]
) -> list[tuple[float, Variation]]:
    made: list[tuple[float, Variation]] = []
    for brood in broods:
        stages = [own(written) if isinstance(written, Own) else built_in(written) for written in brood.operators]
        if any(stage.parents > 1 for stage in stages[1:]):
            raise InputError("an operator with two parents, such as alternation, must come first in its pipeline")
        made.append((brood.weight, Pipeline(stages)))
    return made
