"""How a notebook shows a program and a result. Every name and value is escaped."""

from html import escape
from typing import TYPE_CHECKING

from evosynth.api.verdict import FAILURES_SHOWN, brief, evidence_lines, headline, listed

if TYPE_CHECKING:
    from evosynth.api.program import Program
    from evosynth.api.result import Result


def program_html(program: "Program") -> str:
    """A Push program comes before its Python, which may be long."""
    if program.listing == program.source:
        return _block(program.source)
    return f"{_block(program.listing)}<details><summary>As Python</summary>{_block(program.source)}</details>"


def result_html(result: "Result") -> str:
    failures = result.train.failures
    rows = [
        (each.place, listed(each.inputs), "" if each.expected is None else brief(each.expected), each.outcome[:100])
        for each in failures[:FAILURES_SHOWN]
    ]
    # In <code>, a notebook does not take text between dollar signs for mathematics.
    body = "".join(f"<tr>{''.join(f'<td><code>{escape(cell)}</code></td>' for cell in row)}</tr>" for row in rows)
    table = f"<table><tr><th>Fails</th><th>Inputs</th><th>Expected</th><th>The function</th></tr>{body}</table>"
    more = f"<p>And {len(failures) - len(rows):,} more.</p>" * (len(failures) > len(rows))
    evidence = "\n".join(evidence_lines(result))
    below = f"{table * bool(rows)}{more}{_block(evidence) * bool(evidence)}"
    return f"<div><p>{escape(headline(result))}</p>{program_html(result.program)}{below}</div>"


def _block(source: str) -> str:
    return f"<pre><code>{escape(source.rstrip())}</code></pre>"
