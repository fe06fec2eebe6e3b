"""A genome of several functions: one segment of fixed size for each, the main function first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import Pointer, advance, data, trailing_zeros
from evosynth.core.kernel import inlined, kernel
from evosynth.core.population import Genomes, Indices
from evosynth.register.flow import prune
from evosynth.register.language import Language
from evosynth.register.layout import CAPACITY, SEGMENT, Record, opcode
from evosynth.register.program import Constant, Instruction, Program, call_operation, flattened
from evosynth.register.steps import LINKED


def segment(genomes: Genomes, function: int) -> Genomes:
    """One function of each genome, as plain genomes."""
    start = function * SEGMENT
    lengths = genomes.genes[:, start - 1] if function else genomes.lengths
    return Genomes(np.ascontiguousarray(genomes.genes[:, start : start + CAPACITY]), np.ascontiguousarray(lengths))


def whole_lengths(genomes: Genomes) -> Indices:
    """The genes of all functions, called or not."""
    return genomes.lengths + genomes.genes[:, SEGMENT - 1 :: SEGMENT].sum(axis=1)


def store_segment(genomes: Genomes, rows: Indices | slice, function: int, source: Genomes) -> None:
    start = function * SEGMENT
    genomes.genes[rows, start : start + CAPACITY] = source.genes
    (genomes.genes[:, start - 1] if function else genomes.lengths)[rows] = source.lengths


def from_segments(segments: Sequence[Genomes]) -> Genomes:
    if len(segments) == 1:
        return segments[0]
    count = len(segments[0])
    genomes = Genomes(np.empty((count, len(segments) * SEGMENT - 1), np.int64), np.empty(count, np.int64))
    for function, source in enumerate(segments):
        store_segment(genomes, slice(None), function, source)
    return genomes


def reached(genomes: Genomes, language: Language) -> NDArray[np.bool_]:
    """Genomes by functions: whether live code leads there from the main function."""
    sets = np.ones(len(genomes), np.int64)
    if language.subfunctions:
        _find_reached(genomes.genes, genomes.lengths, language.all_tables, np.empty(1, LINKED), sets)
    return (sets[:, None] >> np.arange(len(language.functions)) & 1).astype(bool)


@inlined
def segment_at(genes: Indices, lengths: Indices, slot: int, function: int) -> tuple[Pointer, int]:
    words = advance(data(genes), slot * genes.shape[1] + function * SEGMENT)
    return words, advance(words, -1)[0] if function else lengths[slot]


@inlined
def called(language: Record, code: int) -> int:
    """The set of the function that an opcode calls; empty for any other opcode."""
    return (1 << language.callee[code]) >> 1


@kernel
def _find_reached(
    genes: Indices, lengths: Indices, tables: NDArray[np.void], scratch: NDArray[np.void], sets: Indices
) -> None:
    flow, live = scratch[0]["flow"], data(scratch[0]["words"])
    for slot in range(len(sets)):
        done = 0
        while sets[slot] != done:
            function = trailing_zeros(sets[slot] & ~done)
            words, count = segment_at(genes, lengths, slot, function)
            for index in range(prune(words, count, tables[function]["outputs"], flow, live)):
                sets[slot] |= called(tables[function], opcode(live[index]))
            done |= 1 << function


def assembled(language: Language, functions: Sequence[Program]) -> Program:
    """The main function with those that it reaches, numbered afresh.

    Crossover can move a call to where the hierarchy forbids it. There it gives zero, so it gets a function that does.
    """
    order = [(0, True)]
    for caller, is_real in order:  # which grows
        for step in flattened(functions[caller].instructions if is_real else ()):
            callee = step.variant.operation.callee
            if callee is not None and (entry := (callee, language.features.may_call(caller, callee))) not in order:
                order.append(entry)
    order.sort(key=lambda entry: (not entry[1], entry[0]))

    def renumbered(step: Instruction, caller: int) -> Instruction:
        variant, callee = step.variant, step.variant.operation.callee
        if callee is not None:
            place = order.index((callee, language.features.may_call(caller, callee)))
            variant = variant._replace(operation=call_operation(place, functions[callee].signature))
        body, otherwise = (tuple(renumbered(inner, caller) for inner in part) for part in (step.body, step.otherwise))
        return replace(step, variant=variant, body=body, otherwise=otherwise)

    main, *others = (
        replace(functions[index], instructions=tuple(renumbered(step, index) for step in functions[index].instructions))
        if is_real
        else _zero_function(functions[index])
        for index, is_real in order
    )
    return replace(main, subfunctions=tuple(others))


def _zero_function(model: Program) -> Program:
    (result,) = model.results
    return Program(model.signature, {result: Constant(result.type, result.type.zero)}, model.results, {})
