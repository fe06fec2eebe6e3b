"""The assembly listing of a straight-line program: its genome, and the routines that call it."""

from evosynth.export.disassembly import listing
from evosynth.register.cgps.codec import codec_for
from evosynth.register.cgps.saving import Evolved, step_text
from evosynth.register.cgps.targets import INTERPRETER, TARGETS, host_target
from evosynth.register.templates import PROCESSORS


def write_listing(evolved: Evolved, name: str) -> str:
    was_interpreted, dialect = evolved.target == INTERPRETER, evolved.dialect
    codec = codec_for(dialect, host_target() if was_interpreted else evolved.target)
    assert codec.assembler is not None
    processor, lanes = PROCESSORS[TARGETS[codec.target].processor], codec.assembler.lanes
    notes = [
        f"{name} as {codec.target} code, on {lanes} x {dialect.numbers} at a time, in slots of {codec.width} bytes.",
        "The registers r0, r1, ... start as the inputs x0, x1, ... by turns, and the output is r0.",
        *["It evolved in the interpreter; these are the slots that it would have."] * was_interpreted,
        *["The other exports scale its output, fit its constants and shorten it."] * bool(evolved.fitted),
    ]
    parts = ["".join(f"; {note}\n" for note in notes)]
    genes = codec.encode([evolved.functions]).genes.tobytes()
    for place, steps in enumerate(evolved.functions):
        start = place * codec.share
        body = genes[start : start + len(steps) * codec.width + len(codec.footer)]
        remarks = {start + index * codec.width: step_text(step, dialect) for index, step in enumerate(steps)}
        parts.append(listing(processor, body, start, {start: f"subfunction {place}" if place else "genome"}, remarks))
    routines = codec.assembler.routines()
    titles = {routines.sum_errors: "shared: call the genome on each case, and sum the squared errors"}
    titles |= {entry: f"shared: the header of call {number}" for number, entry in enumerate(routines.headers, 1)}
    for entry, title in titles.items():
        parts.append(listing(processor, routines.code[entry : routines.ends[entry]], entry, {entry: title}, {}))
    return "".join(parts)
