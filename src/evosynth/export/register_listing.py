"""The assembly listing of a register program, with each slot under the instruction that it was copied for."""

from collections.abc import Sequence

import numpy as np

from evosynth.export.disassembly import listing
from evosynth.export.names import identifier
from evosynth.primitives.catalogue import addresses
from evosynth.primitives.operation import Operation
from evosynth.register.assembly import Function, machine_code
from evosynth.register.calls import with_addresses
from evosynth.register.language import Language
from evosynth.register.processor import Processor
from evosynth.register.program import Constant, Input, Program
from evosynth.register.steps import JUMP, NEXT, OPCODE, REPEAT, TARGET, A, B, C
from evosynth.register.templates import HEADER, SLOT_HOLES, assemble, holes_of, sources, table_for
from evosynth.register.variants import Form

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
    language = Language(program)
    slots = table_for(processor, addresses() | dict(with_addresses(language.added)), language.variants)
    parts = zip(language.functions, program.functions, strict=True)
    genes = [np.array(own.words(part.instructions), np.int64) for own, part in parts]
    code, functions = machine_code(language, genes, processor, slots)
    sections = [
        f"; {name} on {processor.TITLE}. A function is given its frame of registers, inputs and constants.\n",
        listing(processor, assemble(processor, processor.FAULT_EXIT), 0, {0: "fault: give 1"}, {}),
    ]
    for place, (own, function) in enumerate(zip(language.functions, functions, strict=True)):
        headings, remarks = _notes(function, own, processor, slots["size"].tolist())
        headings[function.start] = f"header of {f'helper_{place}' if place else name}"
        sections.append(listing(processor, code[function.start : function.stop], function.start, headings, remarks))
    return "".join(sections)


def _notes(
    function: Function, language: Language, processor: Processor, sizes: Sequence[int]
) -> tuple[dict[int, str], dict[int, str]]:
    """By offset, what each slot does and what fills each hole."""
    headings, assembly = {}, sources(processor, language.variants)
    remarks: dict[int, str] = {}
    offset = function.start + sizes[HEADER]
    for step in function.steps.tolist():
        headings[offset] = _described(step, language)
        named = {hole: _slot_name(step[column], language) for hole, column in SLOT_HOLES.items()} | {"fault": "fault"}
        if step[OPCODE] not in _CONTROL:
            operation, item = language.variants[step[OPCODE]][:2]
            named |= {"address": f"the operation {operation.name}", "item": f"the item type, {item.name.lower()}"}
            if operation.callee is not None:
                named |= {"address": "the routine that calls through the table", "item": _called(operation)}
        holes = holes_of(processor, assembly[step[OPCODE]])
        remarks |= {offset + place: named[hole] for place, hole in holes.items() if hole in named}
        offset += sizes[step[OPCODE]]
    results = language.tables[0]["results"][: len(language.signature.outputs)]
    headings[offset] = f"footer: give 0, with the output in {', '.join(_slot_name(slot, language) for slot in results)}"
    return headings, remarks


def _called(operation: Operation) -> str:
    if operation.callee is None:
        return operation.name
    return f"helper_{operation.callee}" if operation.callee else "main"


def _described(step: Sequence[int], language: Language) -> str:
    a, b, c, target = (_slot_name(step[column], language) for column in (A, B, C, TARGET))
    if step[OPCODE] in _CONTROL:
        return _CONTROL[step[OPCODE]].format(a=a, target=target)
    variant = language.variants[step[OPCODE]]
    operands = ("each of " * (index in variant.lifted) + (a, b, c)[index] for index in range(len(variant.operands)))
    return _FORMS[variant.form].format(target=target, call=f"{_called(variant.operation)}({', '.join(operands)})")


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
