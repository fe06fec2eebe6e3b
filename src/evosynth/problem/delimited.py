"""Text with separators, as spreadsheets save it and people type it.

The csv module cannot say which cells were quoted, and that is what tells the text "5" from the number.
"""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from evosynth.problem.grid import SAMPLE_ROWS, grid_table, is_empty, split_header
from evosynth.problem.table import Quoted, Record, Spelling, Table, Unreadable, log

_SEPARATORS = "\t;,|"  # a tie goes to the one that is rarer in text
_ANNOUNCEMENT = re.compile(r'"?sep=([\t;,|])"?[\t;,|]*(?:\r\n?|\n)')
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_NO_SEPARATOR = "\n"
_UNCLOSED = Unreadable('a quotation mark is not closed; inside quotes, write one as ""')


def delimited_table(
    source: str, text: str, spelling: Spelling, most: int, expected: Sequence[str], headerless: bool
) -> Table:
    """`expected` holds the names of the columns that are wanted, if they are known."""
    if (announced := _ANNOUNCEMENT.match(text)) and f"sep={announced[1]}" not in expected:
        separator, text = announced[1], text[announced.end() :]
    else:
        separator = "," if spelling is Spelling.PSB else _find_separator(text, () if headerless else expected)
    header, _ = split_header(source, _records(text, separator), expected, headerless)
    names = header[1]
    rows: Iterator[Record] = itertools.islice(_records(text, separator, len(names)), header[0], None)
    if separator == "|":  # the rule under a Markdown table's header
        rows = (row for row in rows if row[0] > header[0] + 1 or not re.fullmatch(r"[ :]*---[-: ]*", "".join(row[1])))
    later = [name for name in names[1:] if name and type(name) is not Quoted]
    if spelling is Spelling.TEXT and later and all(map(_follows_space, later)):
        is_aligned = any(name.endswith(" ") for name in names[:-1])
        rows = ((number, _unpadded(cells, is_aligned)) for number, cells in rows)
    table = replace(grid_table(source, header, rows, spelling, most), separator=separator)
    if spelling is Spelling.PSB:
        return table
    if not expected and all(type(cell) is Quoted for cells in (names, *table.columns) for cell in cells if cell):
        # Where everything is quoted, quotes say nothing.
        records = ((number, list(map(str, cells))) for number, cells in _records(text, separator) if number > header[0])
        plain = grid_table(source, (header[0], list(map(str, names))), records, spelling, most)
        return replace(plain, separator=separator)
    for column, cells in enumerate(table.columns[1:], 1):
        if all(map(_follows_space, cells)) and any(character.isalpha() for character in cells[0]):
            log.warning(
                "%s: every cell of this column starts with a space, which text keeps. "
                "To drop it, put a space after each separator in the header too.",
                table.locate(0, column),
            )
    return table


def _follows_space(cell: str) -> bool:
    return type(cell) is not Quoted and cell.startswith(" ")


def _unpadded(cells: Sequence[str], is_aligned: bool) -> list[str]:
    return [
        cell if type(cell) is not str else cell.strip(" ") if is_aligned else cell.lstrip(" ") if index else cell
        for index, cell in enumerate(cells)
    ]


def _find_separator(text: str, expected: Sequence[str]) -> str:
    """The one that gives the expected names, or else divides most rows, and most evenly."""

    def sample(separator: str) -> list[Sequence[str]]:
        return [cells for _, cells in itertools.islice(_records(text, separator), SAMPLE_ROWS) if not is_empty(cells)]

    def merit(separator: str) -> tuple[bool, int]:
        rows = [cells for cells in sample(separator) if len(cells) > 1]
        widths = Counter(len(cells) for cells in rows)
        is_named = any(set(expected) <= set(map(str.strip, cells)) for cells in rows if _UNCLOSED not in cells)
        return is_named, widths.total() + max(widths.values(), default=0)

    if len(expected) == 1 and [cells[0].strip() for cells in sample(_NO_SEPARATOR)[:1]] == list(expected):
        return _NO_SEPARATOR
    best = max(_SEPARATORS, key=merit)
    return best if any(merit(best)) else _NO_SEPARATOR


def _records(text: str, separator: str, width: int | None = None) -> Iterator[Record]:
    """Where the width is known, a row that is too wide may hold lists whose commas nobody quoted."""
    position, cell = 0, _cell_pattern(separator, lists=False)
    for number in itertools.count(1):
        if position >= len(text):
            return
        start, line = position, _LINE.match(text, position)
        assert line
        if '"' in (content := line[1]):
            cells, position = _scan(text, start, cell, separator)
        else:
            cells, position = content.split(separator), line.end()
        if width is not None and len(cells) > width and "[" in content:
            cells, position = _scan(text, start, _cell_pattern(separator, lists=True), separator)
        yield number, tuple(cells)  # the garbage collector stops visiting a tuple of strings


@functools.cache
def _cell_pattern(separator: str, lists: bool) -> re.Pattern[str]:
    mark = re.escape(separator)
    bracketed = r" *+\[[^\[\]\r\n]*+\] *+|" if lists else ""
    return re.compile(rf'(?: *+"((?:[^"]++|"")*+)" *+|({bracketed}[^{mark}\r\n]*+))(\r\n?|\n|\Z|{mark})')


def _scan(text: str, position: int, pattern: re.Pattern[str], separator: str) -> tuple[list[str], int]:
    cells: list[str] = []
    for match in pattern.finditer(text, position):  # it matches anywhere, so it skips nothing
        quoted, bare, ending = match.groups()
        if quoted is not None:
            cells.append(Quoted(quoted.replace('""', '"')))
        else:
            # Many programs write tabs with no quoting at all.
            cells.append(_UNCLOSED if bare.startswith('"') and bare.count('"') % 2 and separator != "\t" else bare)
        if ending != separator or ending == _NO_SEPARATOR:
            break
    return cells, match.end()
