"""From settings and an engine to what the search loop needs."""

from typing import cast

from evosynth.api.engine import Engine
from evosynth.api.own_code import Own, adapters
from evosynth.api.settings import Settings
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.population import Genomes, Machine, Regressor
from evosynth.core.workers import Workers
from evosynth.search.cases import AllCases, Schedule
from evosynth.search.loop import Plan
from evosynth.search.metrics import METRICS, Metric, needs_behaviours
from evosynth.search.regression import Totals
from evosynth.search.selection import Selection, Tournament


def plan_for(settings: Settings, engine: Engine, watched: bool) -> Plan:
    """`watched` says whether anyone will see the generations or their metrics."""
    selection, cases = methods = settings.selection, settings.cases
    measure = None
    if isinstance(selection, Own):
        selection = adapters().own_selection(selection)
    if isinstance(cases, Own):
        cases = adapters().own_schedule(cases)
    if settings.measure:
        measure = adapters().own_function(settings.measure, "actual", "expected")
    reads_only_totals = type(cases) is AllCases and type(selection) is Tournament
    if reads_only_totals and isinstance(engine.machine, Regressor) and not (measure or settings.fit_constants):
        cases = Totals()
    behaviours = any(map(needs_behaviours, [selection, *(metrics_for(settings).values() if watched else ())]))
    return Plan(
        settings.population,
        cast(Schedule, cases),
        cast(Selection, selection),
        engine.variation,
        engine.tolerance,
        behaviours=behaviours,
        measure=measure,
        resumable=all(adapters().is_resumable(own) for own in methods if isinstance(own, Own)),
    )


def metrics_for(settings: Settings) -> dict[str, Metric]:
    metrics = {}
    for metric in settings.metrics:
        name = metric if isinstance(metric, str) else metric.short_name
        if name in metrics or name in ("generation", "attempt", "executions"):
            raise InputError(f"two metrics are called {name!r}")
        metrics[name] = METRICS[metric] if isinstance(metric, str) else adapters().own_function(metric, "generation")
    return metrics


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
