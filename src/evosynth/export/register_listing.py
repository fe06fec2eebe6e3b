"""The assembly listing of a register program, with each slot under the instruction that it was copied for."""

from collections.abc import Sequence

import numpy as np

from evosynth.export.disassembly import listing
from evosynth.export.names import identifier
from evosynth.primitives.catalogue import addresses
from evosynth.register.assembly import machine_code
from evosynth.register.language import Language
from evosynth.register.native import PRELUDE_BYTES
from evosynth.register.processor import Processor
from evosynth.register.program import Constant, Input, Program
from evosynth.register.steps import JUMP, NEXT, OPCODE, REPEAT, TARGET, A, B, C
from evosynth.register.templates import HEADER, SLOT_HOLES, assemble, holes_of, sources, table_for
from evosynth.register.variants import VARIANTS, Form

_CONTROL = {JUMP: "jump", REPEAT: "spend fuel and repeat", NEXT: "{target} = the next of {a}, or leave the loop"}
_FORMS = {
    Form.PLAIN: "{target} = {call}",
    Form.LIFT: "{target} = {call}",
    Form.KEEP: "{target} = the items where {call}",
    Form.DROP: "{target} = the items where not {call}",
    Form.IF: "if {call}",
    Form.WHILE: "while {call}",
    Form.FOR: "{target} = {call}",
}
_LONGEST_CONSTANT = 40


def write_listing(program: Program, name: str, processor: Processor) -> str:
    language, slots, assembly = Language(program), table_for(processor, addresses()), sources(processor)
    code, steps = machine_code(language, np.array(language.words(program.instructions), np.int64), processor, slots)
    headings = {PRELUDE_BYTES: "header"}
    remarks: dict[int, str] = {}
    offset = PRELUDE_BYTES + int(slots[HEADER]["size"])
    for step in steps.tolist():
        headings[offset] = _described(step, language)
        named = {hole: _slot_name(step[column], language) for hole, column in SLOT_HOLES.items()} | {"fault": "fault"}
        if step[OPCODE] < len(VARIANTS):
            variant = VARIANTS[step[OPCODE]]
            named |= {"address": f"the operation {variant.operation.name}", "item": variant.item.name.lower()}
        holes = holes_of(processor, assembly[step[OPCODE]])
        remarks |= {offset + place: named[hole] for place, hole in holes.items() if hole in named}
        offset += int(slots[step[OPCODE]]["size"])
    results = ", ".join(_slot_name(slot, language) for slot in language.tables[0]["results"][: len(program.results)])
    headings[offset] = f"footer: give 0, with the output in {results}"
    fault_exit = code[: len(assemble(processor, processor.FAULT_EXIT))]
    return (
        f"; {name} on {processor.TITLE}. Its one argument is the frame that holds registers, inputs and constants.\n"
        + listing(processor, fault_exit, 0, {0: "fault: give 1"}, {})
        + listing(processor, code[PRELUDE_BYTES:], PRELUDE_BYTES, headings, remarks)
    )


def _described(step: Sequence[int], language: Language) -> str:
    a, b, c, target = (_slot_name(step[column], language) for column in (A, B, C, TARGET))
    if step[OPCODE] in _CONTROL:
        return _CONTROL[step[OPCODE]].format(a=a, target=target)
    variant = VARIANTS[step[OPCODE]]
    operands = ("each of " * (index in variant.lifted) + (a, b, c)[index] for index in range(len(variant.operands)))
    return _FORMS[variant.form].format(target=target, call=f"{variant.operation.name}({', '.join(operands)})")


def _slot_name(slot: int, language: Language) -> str:
    match language.operand(slot):
        case None:
            return "the loop's items"
        case Input(position):
            return f"input {identifier(language.signature.inputs[position].name)}"
        case Constant(_, value):
            text = ascii(value)
            return text if len(text) <= _LONGEST_CONSTANT else f"{text[:_LONGEST_CONSTANT]}..."
        case register:
            return f"{register.type.name.lower()}_{register.number}"
