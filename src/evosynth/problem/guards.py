"""The apostrophe that keeps a spreadsheet from running a CSV file's text as a formula."""

import re

MARK = "\ufeff"
"""Starts a file that has guards. Unlike a spreadsheet's own, such a file also ends its lines without a return."""

_FORMULA = re.compile(r"'*+\s*+(?:[=@]|[-+](?![0-9.]*\Z)).", re.DOTALL)


def needs_guard(text: str) -> bool:
    """Text that starts with a guard needs one more, or it would lose its own."""
    return bool(_FORMULA.match(text))


def has_guards(data: bytes) -> bool:
    return data.startswith(MARK.encode()) and data.endswith(b"\n") and not data.endswith(b"\r\n")


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and needs_guard(text) else text
