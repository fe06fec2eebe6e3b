"""Two-point crossover of runs of genes, whatever their width."""

from evosynth.core.intrinsics import Pointer, advance, move
from evosynth.core.kernel import inlined
from evosynth.core.keys import below


@inlined
def splice(
    stream: Pointer, kept: Pointer, length: int, donor: Pointer, given: int, child: Pointer, capacity: int, width: int
) -> int:
    """Copy `length` genes of `width` bytes, with a random run replaced by one of the donor's. Gives the new length."""
    a, b = below(stream, length + 1), below(stream, length + 1)
    c, d = below(stream, given + 1), below(stream, given + 1)
    head, tail = min(a, b), length - max(a, b)
    run = min(abs(c - d), capacity - head - tail)
    move(child, kept, head * width)
    move(advance(child, head * width), advance(donor, min(c, d) * width), run * width)
    move(advance(child, (head + run) * width), advance(kept, max(a, b) * width), tail * width)
    return head + run + tail
