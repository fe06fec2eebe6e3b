"""Populations as JSON. Atoms are written as Clojush's text, so a file outlives changes to the opcodes."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from evosynth.core.errors import InputError
from evosynth.core.population import Genomes
from evosynth.push.gp.genes import (
    CLOSES,
    HEAD,
    MOST_OPENS,
    ONE_CLOSE,
    OPENS_SHIFT,
    SILENT,
    Gene,
    blank_genomes,
    gene_rows,
    words_of,
)
from evosynth.push.gp.pool import Pool
from evosynth.push.gp.translation import to_programs
from evosynth.push.program import Program
from evosynth.push.reader import read_item
from evosynth.push.tree import item_text


class _Gene(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    atom: str | None = None
    close: int = 0
    silent: bool = False
    bare: bool = False


class _Population(BaseModel):
    """Each genome lists its genes by their places in `genes`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    plushy: bool
    genes: list[_Gene]
    genomes: list[list[Annotated[int, Field(ge=0)]]] = Field(min_length=1)


def population_to_json(genomes: Genomes, pool: Pool) -> dict[str, Any]:
    used = words_of(genomes)[np.arange(genomes.genes.shape[1]) < genomes.lengths[:, None]]
    rows, places = np.unique(used, axis=0, return_inverse=True)
    alone = blank_genomes(len(rows), 1, rows.shape[1])
    alone.lengths[:], words_of(alone)[:, 0] = 1, rows
    words_of(alone)[:, 0, HEAD] &= ~(SILENT | MOST_OPENS << OPENS_SHIFT)
    described = list(map(_described, to_programs(alone, 2), rows[:, HEAD].tolist()))
    # Rows that differ only in unused bytes are one gene.
    numbers: dict[tuple[str | None, int, bool, bool], int] = {}
    listed = [
        [numbers.setdefault(described[place], len(numbers)) for place in genome.tolist()]
        for genome in np.split(places.ravel(), genomes.lengths.cumsum()[:-1])
    ]
    genes = [_Gene(atom=atom, close=close, silent=silent, bare=bare) for atom, close, silent, bare in numbers]
    return _Population(plushy=pool.tables.plushy, genes=genes, genomes=listed).model_dump(exclude_defaults=True)


def _described(alone: Program, head: int) -> tuple[str | None, int, bool, bool]:
    atom = next(iter(alone.tree), None) if isinstance(alone.tree, tuple) else alone.tree
    assert not isinstance(atom, tuple)
    is_bare = head >> OPENS_SHIFT & MOST_OPENS != Gene(atom).opens
    return item_text(alone.tree)[1:-1] or None, (head & CLOSES) // ONE_CLOSE, bool(head & SILENT), is_bare


def population_from_json(content: Any, pool: Pool) -> Genomes:
    """Widens the pool's genes, if a saved constant needs more room than they have."""
    saved = _Population.model_validate(content)
    if saved.plushy != pool.tables.plushy:
        raise InputError(f"its genomes need the setting genome = {'plushy' if saved.plushy else 'plush'!r}")
    if (longest := max(map(len, saved.genomes))) > pool.max_size:
        raise InputError(f"it has a genome of {longest} genes, and max_genome_size is {pool.max_size}")
    if max(max(genome, default=-1) for genome in saved.genomes) >= len(saved.genes):
        raise InputError("a genome names a gene that is not listed")
    rows = gene_rows(list(map(_gene, saved.genes)))
    pool.widen(rows.shape[1])
    genomes = blank_genomes(len(saved.genomes), pool.max_size, pool.width)
    words = words_of(genomes)
    words[:] = 0
    for index, genome in enumerate(saved.genomes):
        genomes.lengths[index], words[index, : len(genome), : rows.shape[1]] = len(genome), rows[genome]
    return genomes


def _gene(saved: _Gene) -> Gene:
    atom = None if saved.atom is None else read_item(saved.atom)
    if isinstance(atom, tuple):
        raise InputError(f"a gene holds one instruction or constant, not the block {saved.atom!r:.60}")
    return Gene(atom, saved.close, saved.silent, saved.bare)
