"""One program's machine code for any processor, written by the copy pass that the search uses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import address, data
from evosynth.core.kernel import kernel
from evosynth.core.population import Indices
from evosynth.register.language import Language
from evosynth.register.native import MAX_PROGRAM_BYTES, PRELUDE_BYTES, emit, prelude
from evosynth.register.processor import Processor
from evosynth.register.steps import LINKED, link


class MachineCode(NamedTuple):
    code: bytes
    """The prelude, and from `PRELUDE_BYTES` on the program."""
    steps: Indices


def machine_code(language: Language, genes: Indices, processor: Processor, slots: NDArray[np.void]) -> MachineCode:
    linked, code = np.zeros(1, LINKED), np.zeros(PRELUDE_BYTES + MAX_PROGRAM_BYTES, np.uint8)
    stop = _write(genes, language.tables, slots, linked, code)
    written = prelude(processor).ljust(PRELUDE_BYTES, b"\0") + code[PRELUDE_BYTES:stop].tobytes()
    return MachineCode(written, linked[0]["steps"][: linked[0]["count"]])


@kernel
def _write(
    genes: Indices, tables: NDArray[np.void], slots: NDArray[np.void], linked: NDArray[np.void], code: NDArray[np.uint8]
) -> int:
    link(data(genes), len(genes), tables[0], linked[0])
    return emit(linked[0], slots, address(data(code)), PRELUDE_BYTES)
