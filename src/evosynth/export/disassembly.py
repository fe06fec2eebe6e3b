"""Machine code as text."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from evosynth.core.errors import InputError
from evosynth.register.processor import Processor
from evosynth.register.templates import HOST


class Line(NamedTuple):
    offset: int
    code: bytes
    text: str


def host() -> Processor:
    if HOST is None:
        raise InputError("there is no assembly listing, because programs do not run as machine code on this processor")
    return HOST


def disassemble(processor: Processor, code: bytes, offset: int = 0) -> Iterator[Line]:
    """`offset` is where the code lies, which jumps are shown relative to."""
    import capstone

    disassembler = capstone.Cs(*(getattr(capstone, name) for name in processor.CAPSTONE))
    disassembler.skipdata = True  # show what it cannot read as bytes, rather than stop there
    for place, size, mnemonic, operands in disassembler.disasm_lite(code, offset):
        yield Line(place, code[place - offset : place - offset + size], f"{mnemonic} {operands}".strip())


def listing(
    processor: Processor, code: bytes, offset: int, headings: Mapping[int, str], remarks: Mapping[int, str]
) -> str:
    """A line for each instruction. By offset, a heading goes above an instruction and a remark beside it."""
    lines, written = list(disassemble(processor, code, offset)), []
    width = max(len(line.code.hex(" ")) for line in lines)
    for line in lines:
        if line.offset in headings:
            written += ["", f"; {headings[line.offset]}"]
        remark = f"; {remarks[line.offset]}" if line.offset in remarks else ""
        written.append(f"{line.offset:6x}  {line.code.hex(' '):{width}}  {line.text:38} {remark}".rstrip())
    return "\n".join(written) + "\n"
