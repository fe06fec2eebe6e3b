"""One program's machine code for any processor, written by the copy pass that the search uses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import data
from evosynth.core.kernel import kernel
from evosynth.core.population import Indices
from evosynth.register.language import Language
from evosynth.register.native import MAX_PROGRAM_BYTES, PRELUDE_BYTES, emit, prelude
from evosynth.register.processor import Processor
from evosynth.register.steps import LINKED, link


class Function(NamedTuple):
    start: int
    stop: int
    steps: Indices


def machine_code(
    language: Language, genes: Sequence[Indices], processor: Processor, slots: NDArray[np.void]
) -> tuple[bytes, list[Function]]:
    """The prelude and then each function, given the genes of each."""
    code = np.zeros(PRELUDE_BYTES + len(genes) * MAX_PROGRAM_BYTES, np.uint8)
    functions, stop = [], PRELUDE_BYTES
    for function, words in zip(language.functions, genes, strict=True):
        linked, start = np.zeros(1, LINKED), stop
        stop = _write(words, function.tables, slots, linked, code.ctypes.data, start)
        functions.append(Function(start, stop, linked[0]["steps"][: linked[0]["count"]]))
    return prelude(processor).ljust(PRELUDE_BYTES, b"\0") + code[PRELUDE_BYTES:stop].tobytes(), functions


@kernel
def _write(
    genes: Indices, tables: NDArray[np.void], slots: NDArray[np.void], linked: NDArray[np.void], code: int, start: int
) -> int:
    link(data(genes), len(genes), tables[0], linked[0])
    return emit(linked[0], slots, code, start)
