"""Finding the table in rows of text cells: titles, the header, empty rows and empty columns."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from evosynth.core.errors import InputError
from evosynth.problem.cells import DIGITS, evident_list, is_scalar
from evosynth.problem.headers import positional_names, seems_example
from evosynth.problem.limits import limited
from evosynth.problem.table import Quoted, Record, Spelling, Table, Unreadable, log, no_rows, shown
from evosynth.problem.totals import without_totals

SAMPLE_ROWS = 50


def is_empty(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def split_header(
    source: str, records: Iterator[Record], expected: Sequence[str], headerless: bool
) -> tuple[Record, Iterator[Record]]:
    """The row of column names, and the rows below it."""
    sample = list(itertools.islice(itertools.dropwhile(lambda row: is_empty(row[1]), records), SAMPLE_ROWS))
    if not sample:
        raise no_rows(source)
    if headerless:
        sample = _below_titles(sample)
        width = max(column for _, cells in sample for column, cell in enumerate(cells, 1) if cell or column == 1)
        return (sample[0][0] - 1, positional_names(width, expected)), itertools.chain(sample, records)
    rows = [[cell.strip() for cell in cells if cell.strip()] for _, cells in sample]
    named = (index for index, row in enumerate(rows) if expected and set(expected) <= set(row))
    untitled = (index for index in range(len(rows)) if not _is_title(rows[index], rows[index + 1 :]))
    index = next(itertools.chain(named, untitled), 0)
    if index and rows[index - 1] and not expected and not any(_is_value(cell) for row in rows[index:] for cell in row):
        # In a table of text alone, a header that lacks a name looks just like a title.
        log.warning(
            "%s: row %d is taken for the column names, and what is above for a title.", source, sample[index][0]
        )
    return sample[index], itertools.chain(sample[index + 1 :], records)


def _below_titles(sample: list[Record]) -> list[Record]:
    """Where there is no header, a title must be set apart: lone cells, an empty row, and then several cells."""
    counts = "".join(str(min(2, sum(bool(cell.strip()) for cell in cells))) for _, cells in sample)
    titles = re.match("[01]*0(?=2)", counts)
    return sample[titles.end() :] if titles else sample


def _is_title(row: list[str], below: list[list[str]]) -> bool:
    if len(row) < 2:
        return True
    following = next(filter(None, below), [])
    if not following or any(map(_is_value, following)):
        return False
    is_comment = row[0].startswith("# ") and not row[0].startswith("# of ")
    if is_comment or (row[0].endswith(":") and not row[1].endswith(":")):
        return True
    is_set_apart = not below[0]
    return is_set_apart and (len(row) < len(following) or any(map(_is_value, row)))


def _is_value(cell: str) -> bool:
    return is_scalar(cell) or bool(DIGITS.fullmatch(cell)) or evident_list(cell) is not None


def grid_table(source: str, header: Record, records: Iterable[Record], spelling: Spelling, most: int) -> Table:
    names = [name.strip() for name in header[1]]
    for name in header[1]:
        if isinstance(name, Unreadable):
            raise InputError(f"{source}, row {header[0]}: {name}")
        if type(name) is not Quoted and _is_value(name):
            raise InputError(
                f"{source}, row {header[0]}: {shown(name)} is a value, not a column name; "
                "add a first row that names the columns, such as input,output, or give --dialect no-header"
            )
    while not names[-1]:
        names.pop()
    rows = limited(_even_rows(source, records, len(names)), most, source)
    blank = {number for number, cells in rows if not any(cells) and Quoted not in map(type, cells)}
    if spelling is Spelling.PSB:
        blank.clear()
    filled = [index for index, (number, _) in enumerate(rows) if number not in blank] if blank else range(len(rows))
    if not filled:
        raise no_rows(source)
    rows = rows[filled[0] : filled[-1] + 1]
    if spelling is Spelling.TEXT:
        rows = without_totals(source, rows)
    numbers = [number for number, _ in rows]
    empty_rows = frozenset(itertools.compress(itertools.count(), map(blank.__contains__, numbers)))
    columns = [[cells[index] for _, cells in rows] for index in range(len(names))]
    for index, (name, cells) in enumerate(zip(names, columns, strict=True)):
        if not name and not is_empty(cells) and not (index == 0 and _is_row_index(cells)):
            raise InputError(f"{source}, row {header[0]}: column {index + 1} has no name; name it, or delete it")
    kept = [cells for name, cells in zip(names, columns, strict=True) if name]
    names = list(filter(None, names))
    doubt = (
        header[0] if seems_example(names, list(zip(*(cells[:SAMPLE_ROWS] for cells in kept), strict=True))) else None
    )
    return Table(source, names, kept, numbers, spelling, empty_rows=empty_rows, doubtful_header=doubt)


def _is_row_index(cells: Sequence[str]) -> bool:
    """The row labels that pandas and R write under an empty name."""
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)


def _even_rows(source: str, records: Iterable[Record], width: int) -> Iterator[Record]:
    for record in records:
        number, cells = record
        if len(cells) == width:
            yield record
        elif len(cells) > width and is_empty(cells[width:]):
            yield number, cells[:width]
        elif unreadable := next((cell for cell in cells if isinstance(cell, Unreadable)), None):
            raise InputError(f"{source}, row {number}: {unreadable}")
        elif not is_empty(cells):
            fix = "fill in the row, or delete it"
            if len(cells) > width:
                fix = "name every column, and put double quotes around a value that holds the separator"
            count = f"{len(cells)} cell{'s' * (len(cells) > 1)}"
            raise InputError(f"{source}, row {number}: {count} where the header has {width}; {fix}")
