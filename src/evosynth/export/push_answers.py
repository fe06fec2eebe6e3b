"""How an exported Push program reads its outputs. Exports copy from here: use only the standard library."""

import json
import re
from typing import Any, NoReturn

from evosynth.push.tree import Literal


def no_output(stack: str) -> NoReturn:
    raise LookupError(f"the program left no {stack} as its output")


def from_stack(items: list[Any], depth: int, stack: str) -> Any:
    return items[-1 - depth] if depth < len(items) else no_output(stack)


def from_slot(item: Literal | None, stack: str) -> Any:
    return item.value if item and stack.startswith(item.stack) else no_output(stack)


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
