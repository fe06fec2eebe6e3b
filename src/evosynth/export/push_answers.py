"""How an exported Push program reads its outputs. Exports copy from here: use only the standard library."""

import json
import re
from typing import Any

from evosynth.push.tree import Literal


def from_stack(stack: list[Any], depth: int) -> Any:
    if depth >= len(stack):
        raise LookupError("the program left no output")
    return stack[-1 - depth]


def from_slot(item: Literal | None, stack: str) -> Any:
    if item is None or not stack.startswith(item.stack):
        raise LookupError("the program left no output")
    return item.value


def read_boolean(text: str) -> bool:
    if text not in ("true", "false"):
        raise ValueError(f"the program printed {text!r}, which is not a boolean")
    return text == "true"


def read_vector(text: str) -> list[Any]:
    if not (text.startswith("[") and text.endswith("]")):
        raise ValueError(f"the program printed {text!r}, which is not a vector")
    return [json.loads(item, strict=False) for item in re.findall(r'"(?:\\.|[^"\\])*"|[^ ]+', text[1:-1])]


READERS = {"integer": "int({})", "float": "float({})", "boolean": "read_boolean({})", "char": "{}", "string": "{}"}


def reading(stack: str) -> str:
    """A spelling, with `{}` for printed text, of the value of that stack's type which prints so."""
    return READERS.get(stack, "read_vector({})")
