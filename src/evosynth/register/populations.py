"""Populations as JSON, gene for gene: instructions that have no effect are kept, since crossover can revive them."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from evosynth.core.errors import InputError
from evosynth.core.population import Genomes
from evosynth.primitives.linked.external import External
from evosynth.register import saving
from evosynth.register.language import Language
from evosynth.register.layout import CAPACITY, Fields
from evosynth.register.program import Program, flattened
from evosynth.register.segments import from_segments, segment
from evosynth.register.variants import Form

_Reach = Annotated[int, Field(ge=0, le=CAPACITY)]


class _Gene(BaseModel):
    """`body` and `otherwise` count the following genes that a block governs."""

    model_config = ConfigDict(extra="forbid", strict=True)

    instruction: Any
    body: _Reach = 0
    otherwise: _Reach = 0


class _Population(BaseModel):
    """Each genome lists its genes by their places in `genes`. `registers` is the program with no instructions."""

    model_config = ConfigDict(extra="forbid", strict=True)

    registers: Any
    genes: list[_Gene]
    genomes: list[Annotated[list[Annotated[int, Field(ge=0)]], Field(max_length=CAPACITY)]] = Field(min_length=1)
    subfunctions: list["_Population"] = []


def population_to_json(genomes: Genomes, language: Language) -> dict[str, Any]:
    main, *others = (_saved_segments(segment(genomes, index), each) for index, each in enumerate(language.functions))
    return main.model_copy(update={"subfunctions": others}).model_dump(exclude_defaults=True)


def _saved_segments(genomes: Genomes, language: Language) -> _Population:
    numbers: dict[int, int] = {}
    listed = [
        [numbers.setdefault(word, len(numbers)) for word in row[:length]]
        for row, length in zip(genomes.genes.tolist(), genomes.lengths.tolist(), strict=True)
    ]
    genes = [_saved(Fields.of(word), language) for word in numbers]
    return _Population(registers=saving.to_json(replace(language.model, subfunctions=())), genes=genes, genomes=listed)


def _saved(fields: Fields, language: Language) -> _Gene:
    form = language.variants[fields.opcode].form
    (instruction,) = language.program([fields._replace(body=0, otherwise=0).word(form)]).instructions
    reach = {"body": fields.body, "otherwise": fields.otherwise} if form >= Form.IF else {}
    return _Gene(instruction=saving.instruction_to_json(instruction), **reach)


def population_from_json(content: Any, language: Language) -> Genomes:
    """Adds to the language any constant that it lacks, so call this before the language is first used."""
    saved = _Population.model_validate(content)
    parts = (saved, *saved.subfunctions)
    if len(parts) != len(language.functions) or len({len(part.genomes) for part in parts}) > 1:
        raise InputError("its subfunctions are not those of this search")
    return from_segments(list(map(_loaded_segments, parts, language.functions)))


def adopted(content: Any, language: Language) -> Program:
    """A saved program with all the functions of this language, to which its constants are added."""
    linked = [operation for operation in language.added if isinstance(operation, External)]
    program = saving.from_json(content, language.signature, linked)
    program = replace(
        program, subfunctions=program.subfunctions + language.model.subfunctions[len(program.subfunctions) :]
    )
    if [each.signature for each in program.functions] != [each.signature for each in language.functions]:
        raise InputError("its subfunctions are not those of this search")
    known = {variant[:4] for variant in language.variants}
    for function, own in zip(program.functions, language.functions, strict=True):
        _check_registers(function, own)
        for step in flattened(function.instructions):
            if step.variant[:4] not in known:
                raise InputError("it calls itself, which needs the setting recursion")
        own.admit(function.instructions)
    return program


def _check_registers(theirs: Program, language: Language) -> None:
    ours = language.model
    if theirs.results != ours.results or not theirs.initial.items() <= ours.initial.items():
        raise InputError("its registers are not those that this search starts with")


def _loaded_segments(saved: _Population, language: Language) -> Genomes:
    theirs = saving.from_json(saved.registers, language.signature)
    _check_registers(theirs, language)
    if max(max(genome, default=-1) for genome in saved.genomes) >= len(saved.genes):
        raise InputError("a genome names a gene that is not listed")
    words = np.zeros(len(saved.genes), np.int64)
    for index, gene in enumerate(saved.genes):
        instruction = saving.instruction_from_json(gene.instruction, theirs, language.added)
        form = instruction.variant.form
        if instruction.body or instruction.otherwise or (form < Form.IF and (gene.body or gene.otherwise)):
            raise InputError(f"the blocks of gene {index} do not fit it")
        language.admit([instruction])
        (word,) = language.words([instruction])
        words[index] = Fields.of(word)._replace(body=gene.body, otherwise=gene.otherwise).word(form)
    genomes = Genomes(np.zeros((len(saved.genomes), CAPACITY), np.int64), np.zeros(len(saved.genomes), np.int64))
    for index, genome in enumerate(saved.genomes):
        genomes.lengths[index], genomes.genes[index, : len(genome)] = len(genome), words[genome]
    return genomes
