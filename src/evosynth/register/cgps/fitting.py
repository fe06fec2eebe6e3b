"""Judges a formula of floats as its export would run, fits its constants, and makes it shorter."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evosynth.core.population import Verdict
from evosynth.register.cgps.formula import CONSTANT, Formula, Node, Nodes, evaluate, pruned, size_of, without_uncalled

Floats: TypeAlias = NDArray[np.float64]

_SEARCH_ROWS, _FINAL_ROWS = 128, 2048
"""Constants are fitted on at most so many examples."""
_SUMS, _PRODUCTS = ("float_add", "float_subtract"), ("float_multiply", "float_divide")
_ITERATIONS = 12
_RELATIVE_STEP = 1e-7
_CONVERGED = 1e-3
_SLACK = 1.005
"""A plainer formula may have this many times the squared error."""


class Fitter:
    def __init__(self, table: Floats, tolerance: float, floor: float, rounds: bool) -> None:
        """A row of `table` is the inputs and the output. If `rounds`, outputs are integers and must be met exactly."""
        self._columns, self._rounds = np.ascontiguousarray(table.T), rounds
        self._allowed = 0.0 if rounds else np.maximum(floor, tolerance * np.abs(self._columns[-1]))
        self._shuffled = np.random.default_rng(0).permutation(len(table))

    @np.errstate(all="ignore")
    def verdict(self, formula: Formula) -> Verdict:
        outputs = evaluate(formula, list(self._columns), {})[-1]
        misses = np.abs((np.rint(outputs) if self._rounds else outputs) - self._columns[-1])
        error = float(np.square(misses).sum())
        failures = len(misses) - int(np.count_nonzero(misses <= self._allowed))
        return Verdict(failures, math.inf if math.isnan(error) else error, size_of(formula))

    @np.errstate(all="ignore")
    def scaled_and_fitted(self, formula: Formula) -> Formula:
        columns = self._columns[:, self._shuffled[:_SEARCH_ROWS]]
        outputs, expected = evaluate(formula, list(columns), {})[-1] + np.zeros(columns.shape[1]), columns[-1]
        slope = float(((outputs - outputs.mean()) * (expected - expected.mean())).mean() / outputs.var())
        slope = slope if math.isfinite(slope) else 0.0
        intercept = float(expected.mean() - slope * outputs.mean())
        if not math.isfinite(intercept):
            return formula
        nodes = _weighted(formula[0])
        last = len(nodes) - 1
        line = (
            Node(CONSTANT, (), slope),
            Node("float_multiply", (last + 1, last)),
            Node(CONSTANT, (), intercept),
            Node("float_add", (last + 2, last + 3)),
        )
        return self._fitted(((*nodes, *line), *formula[1:]), _SEARCH_ROWS)

    @np.errstate(all="ignore")
    def polished(self, formula: Formula) -> Formula:
        """With as few operations, and then as few digits, as leave it nearly as good."""
        formula = min(formula, self._fitted(formula, _FINAL_ROWS), key=lambda each: self.verdict(each).rank)
        standard = self.verdict(formula)

        def is_good(candidate: Formula) -> bool:
            verdict = self.verdict(candidate)
            is_close = standard.failures > 0 and verdict.error <= _SLACK * standard.error < math.inf
            return verdict.failures == 0 or is_close

        index = len(formula[0]) - 1
        while index >= 0:
            refitted = (self._fitted(shorter, _FINAL_ROWS) for shorter in self._without(formula, index))
            shorter = next(filter(is_good, refitted), None)
            formula = shorter or formula
            index = min(index, len(formula[0])) - 1
        for index in _constants(formula):
            value = formula[0][index].value
            rounded = (_with(formula, {index: float(f"{value:.{digits}g}")}) for digits in range(1, 16))
            formula = next(filter(is_good, rounded), formula)
        return (_with_plain_signs(formula[0]), *formula[1:])

    def _without(self, formula: Formula, index: int) -> Iterator[Formula]:
        """The formula with one operation replaced by its mean, or by one of its operands."""
        nodes, last = formula[0], len(formula[0]) - 1
        if nodes[index].operands:
            columns = self._columns[:, self._shuffled[:_SEARCH_ROWS]]
            mean = Node(CONSTANT, (), float(np.mean(evaluate(formula, list(columns), {})[index])))
            options = [pruned((*nodes[:index], mean, *nodes[index + 1 :]), last)] if math.isfinite(mean.value) else []
            options += [pruned(nodes, last, {index: operand}) for operand in dict.fromkeys(nodes[index].operands)]
            yield from (without_uncalled((option, *formula[1:])) for option in options)

    def _fitted(self, formula: Formula, rows: int) -> Formula:
        """Least squares by Levenberg and Marquardt's method, with slopes from finite differences."""
        places, columns = _constants(formula), list(self._columns[:, self._shuffled[:rows]])
        if not places:
            return formula

        def residuals(points: Floats) -> Any:
            constants = {place: points[:, [column]] for column, place in enumerate(places)}
            return evaluate(formula, columns, constants)[-1] - np.tile(columns[-1], (len(points), 1))

        point = np.array([formula[0][place].value for place in places])
        # Several dampings are tried side by side, which costs NumPy little more than one.
        dampings = np.array([1e-12, 1e-8, 1e-5, 1e-3, 1e-1, 1e1])[:, None, None] * np.eye(len(places))
        for _ in range(_ITERATIONS):
            steps = _RELATIVE_STEP * np.maximum(np.abs(point), 1e-3)
            around = residuals(np.vstack([point, point + np.diag(steps)]))
            slopes, error = around[1:] - around[0], np.square(around[0]).sum()
            norms = np.sqrt(np.square(slopes).sum(axis=1)) + 1e-300
            if not (np.isfinite(norms).all() and np.isfinite(error)):
                break
            slopes /= norms[:, None]
            normal, downhill = np.einsum("ik,jk->ij", slopes, slopes), -(slopes * around[0]).sum(axis=1)
            trials = point + np.linalg.solve(normal + dampings, downhill[:, None])[:, :, 0] * steps / norms
            errors = np.nan_to_num(np.square(residuals(trials)).sum(axis=1), nan=math.inf)
            best = errors.argmin()
            if errors[best] < error and np.isfinite(trials[best]).all():
                point = trials[best]
            if not errors[best] < (1 - _CONVERGED) * error:
                break
        return _with(formula, dict(zip(places, point.tolist(), strict=True)))


def _weighted(nodes: Nodes) -> Nodes:
    """With a factor of one, for fitting to change, on a term of each sum that has no constant to do that."""
    grown: list[Node] = []
    places: list[int] = []

    def is_scaled(term: Node) -> bool:
        return term.kind in _PRODUCTS and any(nodes[factor].kind == CONSTANT for factor in term.operands)

    for node in nodes:
        operands, terms = [places[n] for n in node.operands], [nodes[n] for n in node.operands]
        if node.kind in _SUMS and not any(term.kind == CONSTANT for term in terms) and not is_scaled(terms[1]):
            grown += [Node(CONSTANT, (), 1.0), Node("float_multiply", (len(grown), operands[1]))]
            operands[1] = len(grown) - 1
        places.append(len(grown))
        grown.append(node._replace(operands=tuple(operands)))
    return tuple(grown)


def _with_plain_signs(nodes: Nodes) -> Nodes:
    """`a - -2 * b` as `a + 2 * b`, and likewise for a sum."""
    plain, uses = list(nodes), Counter(operand for node in nodes for operand in node.operands)
    for index, (kind, operands, _) in enumerate(nodes):
        if kind in _SUMS and uses[operands[1]] == 1 and nodes[operands[1]].kind in _PRODUCTS:
            for factor in nodes[operands[1]].operands:
                if nodes[factor].kind == CONSTANT and nodes[factor].value < 0 and uses[factor] == 1:
                    plain[factor] = Node(CONSTANT, (), -nodes[factor].value)
                    plain[index] = Node(_SUMS[plain[index].kind == _SUMS[0]], operands)
    return tuple(plain)


def _constants(formula: Formula) -> list[int]:
    return [index for index, node in enumerate(formula[0]) if node.kind == CONSTANT]


def _with(formula: Formula, constants: dict[int, float]) -> Formula:
    main = (node._replace(value=constants.get(index, node.value)) for index, node in enumerate(formula[0]))
    return (tuple(main), *formula[1:])
