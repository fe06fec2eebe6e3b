"""The interpreter, written out as LLVM code from the table of instructions.

Numba compiles each distinct native spelling as a small function. The loop, the dispatch and all popping and pushing
are emitted directly, which compiles many times faster than one huge Python function would.
"""

import functools
import hashlib
import math
import re
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from evosynth.core.callbacks import call_at
from evosynth.core.intrinsics import WORD, Pointer, as_float, as_word, intrinsic, pointer_at
from evosynth.core.kernel import inlined, kernel
from evosynth.push.instructions.definition import ARGUMENTS, Clause, Instruction, rule
from evosynth.push.instructions.table import BUILT_IN, FIRST_OWN, MOST_OWN, OPCODES
from evosynth.push.native import code, memory, numerals, printing, sequences, stacks, text
from evosynth.push.native.memory import BASE, EXEC, FULL, LOW, REGIONS, SLICE, STACKS, STEPS, STOP, has_room
from evosynth.push.plain import COMPILED_AS_WRITTEN

_STATE = types.CPointer(types.int64)
_SIGNATURE = (types.int64, types.int64)
_BY_OPCODE = (
    *(rule("literal", f"-> {stack}", "unbox(item)") for stack in STACKS[:EXEC]),
    rule("block", "->", then="open_block(m, item)"),
    rule("empty vector", "->", then="push_empty_vectors(m)"),
    *BUILT_IN,
)
_OWN = rule("own", "->", then="call_at(pointer_at(m[OWN_STEPS], np.int64)[low(item)], address(m), 0)")


@functools.cache
def _vocabulary() -> dict[str, Any]:
    """The names that native spellings may use."""
    names: dict[str, Any] = {name.upper().replace("*", "_"): opcode for name, opcode in OPCODES.items()}
    for module in (memory, numerals, sequences, text, code, stacks, printing):
        names.update(vars(module))
    names.update(__name__=__name__, math=math, np=np, as_float=as_float, as_word=as_word, call_at=call_at)
    names.update({helper.__name__: inlined(FunctionType(helper.__code__, names)) for helper in COMPILED_AS_WRITTEN})
    return names


@functools.cache
def _function(body: str) -> tuple[Any, list[str]]:
    """A native statement as a compiled function, and its parameters."""
    parameters = [name for name in ("m", "stack", "item", *ARGUMENTS) if re.search(rf"\b{name}\b", body)]
    name = f"spelling_{hashlib.sha256(body.encode()).hexdigest()[:12]}"
    exec(f"def {name}({', '.join(parameters)}): {body.replace('len(', 'low(')}", _vocabulary())
    return inlined(_vocabulary()[name]), parameters


class _Emitter:
    """Writes the loop that takes steps until the exec stack is empty or `m[STOP]` is reached."""

    def __init__(self, context: Any, builder: Any, m: Any) -> None:
        self.context, self.builder, self.m = context, builder, m
        self.exec_floor = builder.inttoptr(builder.load(self.field(BASE + EXEC)), WORD.as_pointer())
        # These two live in registers.
        self.exec_depth = cgutils.alloca_once_value(builder, builder.load(self.field(EXEC)))
        self.steps = cgutils.alloca_once_value(builder, builder.load(self.field(STEPS)))
        self.names: dict[str, tuple[Any, Any]] = {}

    def loop(self) -> None:
        builder = self.builder
        head, impossible, done = (builder.append_basic_block() for _ in range(3))
        builder.branch(head)
        builder.position_at_end(head)
        steps, depth = builder.load(self.steps), self.depth(EXEC)
        self.require(builder.icmp_signed("<", steps, builder.load(self.field(STOP))), done)
        self.require(builder.icmp_signed(">", depth, WORD(0)), done)
        builder.store(builder.add(steps, WORD(1)), self.steps)
        item = builder.load(self.cell(EXEC, depth, -1))
        self.set_depth(EXEC, builder.sub(depth, WORD(1)))
        switch = builder.switch(builder.and_(item, WORD(LOW)), impossible)
        for opcode, instruction in enumerate(_BY_OPCODE):
            builder.position_at_end(builder.append_basic_block())
            switch.add_case(opcode, builder.block)
            self.instruction(instruction, item, head)
        builder.position_at_end(builder.append_basic_block())
        for opcode in range(FIRST_OWN, FIRST_OWN + MOST_OWN):
            switch.add_case(opcode, builder.block)
        self.instruction(_OWN, item, head)
        builder.position_at_end(impossible)
        builder.unreachable()
        builder.position_at_end(done)
        builder.store(builder.load(self.steps), self.field(STEPS))

    def instruction(self, instruction: Instruction, item: Any, head: Any) -> None:
        stack = WORD(STACKS.index(instruction.stack or "exec"))
        self.names = {"m": (_STATE, self.m), "item": (types.int64, item), "stack": (types.int64, stack)}
        for clause in instruction.clauses:
            otherwise = self.builder.append_basic_block()
            self.clause(clause, otherwise, floats_as_words=instruction.stack is not None)
            self.builder.branch(head)
            self.builder.position_at_end(otherwise)
        self.builder.branch(head)

    def clause(self, clause: Clause, otherwise: Any, floats_as_words: bool) -> None:
        builder = self.builder
        takes = [STACKS.index(name) for name in clause.takes]
        gives = [STACKS.index(name) for name in clause.gives if name != "output"]
        depths = {stack: self.depth(stack) for stack in takes + gives}
        offsets = {stack: -takes.count(stack) for stack in depths}
        for stack in dict.fromkeys(takes):
            self.require(builder.icmp_signed(">=", depths[stack], WORD(-offsets[stack])), otherwise)
        for index, stack in enumerate(takes):
            word = builder.load(self.cell(stack, depths[stack], -takes[index:].count(stack)))
            number = stack == memory.FLOAT and not floats_as_words
            typed = (types.float64, builder.bitcast(word, ir.DoubleType())) if number else (types.int64, word)
            self.names[ARGUMENTS[index]] = typed
        if clause.when:
            self.require(builder.icmp_signed("!=", self.word(clause.when.native), WORD(0)), otherwise)
        words = [self.word(value.native) for value in clause.values if value.native]
        for stack, word in zip(gives, words, strict=True):
            builder.store(word, self.cell(stack, depths[stack], offsets[stack]))
            offsets[stack] += 1
        for stack, offset in offsets.items():
            if offset:
                self.set_depth(stack, builder.add(depths[stack], WORD(offset)))
        if clause.then:
            self.call(clause.then.native)
            builder.store(builder.load(self.field(EXEC)), self.exec_depth)

    def word(self, expression: str) -> Any:
        if expression.isidentifier() and expression not in self.names:
            return WORD(_vocabulary()[expression])
        kind, value = self.names.get(expression) or self.call(f"return {expression}")
        if kind == types.float64:
            return self.builder.bitcast(value, WORD)
        return self.context.cast(self.builder, value, kind, types.int64)

    def call(self, body: str) -> tuple[Any, Any]:
        function, parameters = _function(body)
        kinds, values = zip(*(self.names[name] for name in parameters), strict=True)
        function.compile(kinds)
        compiled = function.overloads[kinds]
        self.context.add_linking_libs([compiled.library])
        result = self.context.call_internal(self.builder, compiled.fndesc, compiled.signature, values)
        return compiled.signature.return_type, result

    def require(self, condition: Any, otherwise: Any) -> None:
        onward = self.builder.append_basic_block()
        self.builder.cbranch(condition, onward, otherwise)
        self.builder.position_at_end(onward)

    def field(self, index: int) -> Any:
        return self.builder.gep(self.m, [WORD(index)])

    def depth(self, stack: int) -> Any:
        return self.builder.load(self.exec_depth if stack == EXEC else self.field(stack))

    def set_depth(self, stack: int, depth: Any) -> None:
        self.builder.store(depth, self.field(stack))
        if stack == EXEC:
            self.builder.store(depth, self.exec_depth)

    def cell(self, stack: int, depth: Any, offset: int) -> Any:
        builder, floor = self.builder, self.exec_floor
        if stack != EXEC:
            floor = builder.inttoptr(builder.load(self.field(BASE + stack)), WORD.as_pointer())
        return builder.gep(floor, [builder.add(depth, WORD(offset))])


@intrinsic
def _take_steps(_: Any, m: Any) -> Any:
    return types.void(m), lambda context, builder, _, arguments: _Emitter(context, builder, arguments[0]).loop()


@kernel
def interpret(state: int, step_limit: int) -> None:
    """Run the machine whose state is at this address until it ends, is full, or has taken `step_limit` steps."""
    m: Pointer = pointer_at(state, np.int64)
    while m[EXEC] > 0 and m[STEPS] < step_limit and not m[FULL]:
        m[STOP] = min(step_limit, m[STEPS] + SLICE)
        if m[STEPS]:
            for region in range(REGIONS):
                has_room(m, region, 0)
        _take_steps(m)


@functools.cache
def interpreter_address() -> int:
    """Other kernels reach `interpret` through `interpret_at`, since a direct call would compile it all again."""
    dispatcher: Any = interpret
    dispatcher.compile(_SIGNATURE)
    compiled = dispatcher.overloads[_SIGNATURE]
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


@intrinsic
def interpret_at(_: Any, location: Any, state: Any, step_limit: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        kind = context.call_conv.get_function_type(types.none, _SIGNATURE)
        function = builder.inttoptr(arguments[0], kind.as_pointer())
        context.call_conv.call_function(builder, function, types.none, _SIGNATURE, arguments[1:])

    return types.void(types.int64, *_SIGNATURE), build
