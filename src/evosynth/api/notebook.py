"""How a notebook shows a program and a result. Every name and value is escaped."""

import reprlib
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evosynth.api.program import Program
    from evosynth.api.solve import Result

_FAILURES_SHOWN = 10
_BRIEF = reprlib.Repr()
_BRIEF.maxstring, _BRIEF.maxlist = 60, 12


def program_html(program: "Program") -> str:
    """A Push program comes before its Python, which may be long."""
    if program.listing == program.source:
        return _block(program.source)
    return f"{_block(program.listing)}<details><summary>As Python</summary>{_block(program.source)}</details>"


def result_html(result: "Result") -> str:
    failures = result.train.failures
    rows = [
        (each.place, ", ".join(map(_BRIEF.repr, each.inputs)), _BRIEF.repr(each.expected), each.outcome[:100])
        for each in failures[:_FAILURES_SHOWN]
    ]
    # In <code>, a notebook does not take text between dollar signs for mathematics.
    body = "".join(f"<tr>{''.join(f'<td><code>{escape(cell)}</code></td>' for cell in row)}</tr>" for row in rows)
    table = f"<table><tr><th>Fails</th><th>Inputs</th><th>Expected</th><th>The function</th></tr>{body}</table>"
    more = f"<p>And {len(failures) - len(rows):,} more.</p>" * (len(failures) > len(rows))
    return f"<div><p>{escape(_verdict(result))}</p>{program_html(result.program)}{table * bool(rows)}{more}</div>"


def result_text(result: "Result") -> str:
    return f"{_verdict(result)}\n\n{result.program.listing.rstrip()}"


def _verdict(result: "Result") -> str:
    ending = "Interrupted" if result.interrupted else "Solved" if result.solved else "Not solved"
    effort = f"{result.seconds:.1f} s ({result.generations:,} generations, seed {result.seed})"
    passes = f"{result.train.passed:,} of {result.train.total:,} examples{result.train.error_clause}"
    outcome = f"passes {passes}" if result.train.is_checked else "was not checked"
    return f"{ending} after {effort}: the function {outcome}."


def _block(source: str) -> str:
    return f"<pre><code>{escape(source.rstrip())}</code></pre>"
