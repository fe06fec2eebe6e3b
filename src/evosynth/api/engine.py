"""What a machine must offer for `solve` to search with it. Each is imported, and so compiled, only when it is used."""

import importlib
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from evosynth.api.settings import Settings
from evosynth.core.keys import Key
from evosynth.core.links import Link
from evosynth.core.population import Genomes, Machine, Variation
from evosynth.core.types import Signature
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Hints
from evosynth.search.judge import Judge

_ENGINES = {
    "register": ("evosynth.api.register_engine", "RegisterEngine"),
    "push": ("evosynth.api.push_engine", "PushEngine"),
    "cgps": ("evosynth.api.cgps_engine", "CgpsEngine"),
}


class Code(Protocol):
    """An evolved program in its machine's own terms."""

    def to_json(self) -> Any: ...

    def export(self, language: str, name: str) -> str:
        """Source in "python", which defines the function `name`, or in another language. Raises `InputError`."""

    def halts(self, examples: Examples) -> Sequence[bool]:
        """For each example, whether the Python export is known to end on it in bounded time and memory."""


class Engine(Protocol):
    machine: Machine
    variation: Sequence[tuple[float, Variation]]
    tolerance: float
    """The largest error that counts as a pass."""
    operation_size: int
    """What one common operation adds to a program's size."""
    execution_cost: float
    """Beside the register machine's, roughly."""

    def __init__(self, examples: Examples, settings: Settings, hints: Hints | None) -> None: ...

    def simplify(self, judge: Judge, genome: Genomes, key: Key, brief: bool) -> Iterator[Genomes]:
        """Ever smaller genomes. A `brief` call does almost nothing but load the kernels that it needs."""

    def code(self, genome: Genomes) -> Code: ...

    def genome(self, code: Code) -> Genomes:
        """The inverse of `code`. Call it before the search. Raises `InputError` if this search cannot hold it."""

    def machine_for(self, examples: Examples) -> Machine:
        """One that runs the same genomes on other examples."""

    def save_population(self, genomes: Genomes) -> Any:
        """As JSON that names every part, so that a later release can read it."""

    def load_population(self, content: Any) -> Genomes:
        """Call it before the search. Raises `InputError` or pydantic's `ValidationError` unless all is valid."""

    @staticmethod
    def load(content: Any, signature: Signature, link: Sequence[Link] = ()) -> Code:
        """The inverse of `Code.to_json`. Raises `InputError` or pydantic's `ValidationError`."""


def engine_named(name: str) -> type[Engine]:
    module, attribute = _ENGINES[name]
    return getattr(importlib.import_module(module), attribute)
