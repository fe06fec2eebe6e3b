"""The smallest jobs that call every kernel. `warmup` runs each in a process of its own."""

import sys
from collections.abc import Callable
from typing import Any

_NUMBERS = [(1, 3), (2, 8), (5, 4), (9, 1)]
_FLOATS = [(1.5, 3.25), (2.0, 8.5), (5.5, 4.0), (9.0, 1.75)]
_TEXTS = [("ab", "x"), ("cd", "yz"), ("e", "w")]
_WORDS = [("ab", ["x"]), ("cd", ["y", "z"]), ("e", ["w"])]


def _search(examples: Any, **settings: Any) -> Any:
    from evosynth.api.synthesize import synthesize

    return synthesize(examples, **settings, population=20, generations=3, seed=1, threads=1)


def _operations() -> None:
    from evosynth.primitives.catalogue import addresses

    addresses()


def _mutation() -> None:
    """Without a machine, which would wait for the operations."""
    import numpy as np

    from evosynth.api.language_settings import language_for
    from evosynth.api.settings import resolve_settings
    from evosynth.core.keys import Key
    from evosynth.core.population import Genomes
    from evosynth.core.workers import Workers
    from evosynth.problem.readers import from_python
    from evosynth.register.layout import CAPACITY
    from evosynth.register.mutation import Mutation

    empty = Genomes(np.zeros((1, CAPACITY), np.int64), np.zeros(1, np.int64))
    mutation = Mutation(language_for(from_python(_NUMBERS), resolve_settings()))
    mutation(empty, np.zeros((1, 2), np.int64), empty.blank(1), Key(0), Workers())


def _register() -> None:
    _search(_TEXTS).program.export("asm")
    _search(_NUMBERS, subfunctions=1)


def _push() -> None:
    from evosynth import push

    push.run("(1)")
    for preset in ("default", "helmuth2016"):
        _search(_NUMBERS, engine="push", preset=preset)


def _cgps() -> None:
    _search(_NUMBERS, preset="cgps")
    _search(_FLOATS, preset="cgps")
    _search(_FLOATS, preset="cgps", numbers="float32")
    _search(_FLOATS, preset="regression")


def _methods() -> None:
    from evosynth.search.catalogue import SELECTIONS

    for selection in SELECTIONS:
        _search(_NUMBERS, selection=selection, cases="all")
    for examples in (_TEXTS, _WORDS):
        _search(examples, selection="novelty", cases="all")


REHEARSALS: dict[str, Callable[[], None]] = {
    "operations": _operations,
    "mutation": _mutation,
    "push": _push,
    "register": _register,
    "cgps": _cgps,
    "methods": _methods,
}
"""Those that need no other come first."""

if __name__ == "__main__":
    from evosynth.core.kernel import without_notice
    from evosynth.core.kernel_cache import KernelCache

    with without_notice():
        REHEARSALS[sys.argv[1]]()
    sys.exit(KernelCache.has_failed)
