"""A table, and its spellings. Whatever a user named stays text in each."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

_LATEX = str.maketrans(
    {
        **{symbol: f"\\{symbol}" for symbol in "&%$#_{}"},
        # In braces, so that no row's first cell reads as an option of the `\\` before it.
        **{symbol: f"{{{symbol}}}" for symbol in "[]*`"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
    }
)
_FORMULA_STARTS = ("=", "+", "-", "@")


class Column(NamedTuple):
    heading: str
    spell: Callable[[Any], str] | None = None
    """For a column of numbers."""


@dataclass(frozen=True, slots=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]

    def spelt(self) -> list[list[str]]:
        spellings = [column.spell or str for column in self.columns]
        return [
            ["" if value is None else spell(value) for spell, value in zip(spellings, row, strict=True)]
            for row in self.rows
        ]

    def csv(self) -> str:
        """Numbers keep all their digits."""
        text = io.StringIO()
        rows = [[column.heading for column in self.columns], *self.rows]
        csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
        return text.getvalue()

    def latex(self) -> str:
        """A `tabular` that needs no package."""
        heading, *rows = (
            " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
            for row in ([column.heading for column in self.columns], *self.spelt())
        )
        sides = "".join("r" if column.spell else "l" for column in self.columns)
        lines = [rf"\begin{{tabular}}{{{sides}}}", r"\hline", heading, r"\hline", *rows, r"\hline", r"\end{tabular}"]
        return "\n".join(lines) + "\n"


def _inert(value: Any) -> Any:
    """A spreadsheet would take such text for a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value


def whole(number: float) -> str:
    return f"{number:,.0f}"


def hundredths(number: float) -> str:
    return f"{number:,.2f}"


def probability(p: float) -> str:
    return "<0.0001" if p < 1e-4 else f"{p:.4f}" if p < 0.01 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def setting_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
