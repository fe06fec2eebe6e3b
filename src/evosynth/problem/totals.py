"""The rows in which a spreadsheet adds up the others. They are not examples."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from evosynth.core.types import Type
from evosynth.problem.cells import is_scalar, read_cell
from evosynth.problem.table import Record, log

_LABEL = re.compile(
    r"(?![\W\d]*+\Z)"  # only to pass over numbers quickly
    r"\W*(?:(?P<part>sub-? ?totals?|zwischensumme|sous-total|(?!grand\b)\w.{0,40} total)"
    r"|(?P<mean>average|avg|mean|mittelwert|durchschnitt|moyenne|promedio)"
    r"|(?:grand )?totals?|totaa?le?|sum(?:m?[ae])?|somme|gesamt(?:summe|ergebnis)?|ergebnis|итого|合计|合計|Σ)\W*",
    re.IGNORECASE,
)
_SYMBOLS = " $€£¥%"
_MOST_TOTALS = 100


def without_totals(source: str, rows: list[Record]) -> list[Record]:
    """A label is not enough, since "total" may be an example's text: the numbers must add up too. Rows are even."""
    totals = _labelled_totals(rows) or _bare_total(rows)
    for index in totals:
        log.warning("%s, row %d: it adds up other rows, so it is left out.", source, rows[index][0])
    if totals:
        rows = [row for index, row in enumerate(rows) if index not in totals]
        while not any(rows[-1][1]):  # it set the total apart
            rows.pop()
    return rows


def _labelled_totals(rows: Sequence[Record]) -> list[int]:
    firsts = (cells[0] or next(filter(None, cells), "") for _, cells in rows)
    labels = {index: match for index, cell in enumerate(firsts) if len(cell) < 50 and (match := _LABEL.fullmatch(cell))}
    if not labels or len(labels) > _MOST_TOTALS:
        return []
    counts = Counter(label[0].casefold() for label in labels.values())
    plain = [index for index, (_, cells) in enumerate(rows) if index not in labels and any(cells)]
    found, previous = [], -1
    for index, label in labels.items():
        if label["part"] and index < len(rows) - 1:
            groups: list[Sequence[int]] = [range(previous + 1, index)]
        elif plain and not plain[0] < index < plain[-1] and (label["part"] or counts[label[0].casefold()] == 1):
            groups = [plain, range(previous + 1, index)]
        else:
            groups = []
        for group in groups:
            verdicts = _verdicts(rows[index][1], [rows[other][1] for other in group], bool(label["mean"]))
            if len(group) > (not label["part"]) and verdicts and 2 * sum(verdicts) >= len(verdicts):
                found.append(index)
                break
        previous = index
    return found


def _bare_total(rows: Sequence[Record]) -> list[int]:
    """A last row that has nothing but sums, and a gap where the others have a value."""
    last = rows[-1][1]
    if len(rows) < 4 or all(last):
        return []
    others = [cells for _, cells in rows[:-1] if any(cells)]
    has_gap = any(not cell and all(cells[column] for cells in others) for column, cell in enumerate(last))
    verdicts = _verdicts(last, others, is_mean=False) if has_gap and len(others) > 2 else []
    return [len(rows) - 1] if verdicts and sum(verdicts) == sum(map(bool, last)) else []


def _verdicts(cells: Sequence[str], others: Sequence[Sequence[str]], is_mean: bool) -> list[bool]:
    """For each number in the row, whether it sums its column up."""
    return [
        any(_sums_up(cell, [row[column] for row in others if any(row)], mark, is_mean) for mark in ".,")
        for column, cell in enumerate(cells)
        if cell.strip(_SYMBOLS + "-−")[:1].isdigit()
    ]


def _sums_up(cell: str, column: Sequence[str], mark: str, is_mean: bool) -> bool:
    try:
        stated, *numbers = (read_cell(each.strip(_SYMBOLS), Type.FLOAT, mark) for each in (cell, *column))
        total = math.fsum(numbers) / (max(len(numbers), 1) if is_mean else 1)
    except (ValueError, OverflowError):
        return cell.strip() == str(len(column)) and not any(map(is_scalar, column))  # text is counted
    # A spreadsheet saves each number as it shows it, rounded.
    places = len(cell.strip(_SYMBOLS).partition(mark)[2])
    slack = 10.0**-places * (1 if is_mean else math.sqrt(len(numbers))) if places else 0.0
    return total != 0 and math.isclose(stated, total, abs_tol=slack)
