"""From settings and an engine to what the search loop needs."""

from evosynth.api.engine import Engine
from evosynth.api.settings import Settings
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.population import Genomes, Machine
from evosynth.core.workers import Workers
from evosynth.search.loop import Plan


def plan_for(settings: Settings, engine: Engine) -> Plan:
    return Plan(settings.population, settings.cases, settings.selection, engine.variation, engine.tolerance)


def check_start(start: Genomes | None, machine: Machine) -> None:
    """Kernels trust the shape of a population."""
    if start is None:
        return
    model, genes, lengths = machine.create(1, Key(0), Workers()), start.genes, start.lengths
    capacity = model.genes.shape[1]
    if (genes.dtype, genes.shape, lengths.dtype) != (model.genes.dtype, (len(start), capacity), model.lengths.dtype):
        raise InputError(f"the first population must come from the same engine, with room for {capacity} genes")
    if len(start) == 0 or not 0 <= lengths.min() <= lengths.max() <= capacity:
        raise InputError(f"the first population needs at least one genome, and lengths from 0 to {capacity}")
    if not (genes.flags.c_contiguous and lengths.flags.c_contiguous):
        raise InputError("the arrays of the first population must be contiguous")
