"""Long literal tables, moved above the function, where they are built once and can be edited."""

import ast
import itertools
from collections.abc import Sequence

_LONGEST_INLINE = 6
_INDENT = "    "


def hoist_tables(definitions: Sequence[ast.stmt], module: ast.Module, width: int) -> str:
    """Replace each by a name that the module does not use, and give the source that defines those names."""
    taken = {getattr(node, field, None) for node in ast.walk(module) for field in ("id", "arg", "name")}
    fresh = (
        name for name in itertools.chain(["TABLE"], map("TABLE_{}".format, itertools.count(2))) if name not in taken
    )
    names: dict[str, str] = {}
    for node in [node for definition in definitions for node in ast.walk(definition)]:
        # These only read a table, so no call can change it or hand it to the caller.
        if isinstance(node, ast.Subscript) or (isinstance(node, ast.Attribute) and node.attr in ("get", "index")):
            if (text := _filled(node.value, width)) and text not in names:
                names[text] = next(fresh)
            node.value = ast.Name(names[text]) if text else node.value
    return "".join(f"{name} = {text}  # fmt: skip\n" for text, name in names.items())


def _filled(table: ast.expr, width: int) -> str | None:
    """With as many entries on a line as fit. The formatter would give each a line of its own."""
    if isinstance(table, ast.Dict):
        pairs = zip(table.keys, table.values, strict=True)
        entries, brackets = [f"{ast.unparse(key)}: {ast.unparse(value)}," for key, value in pairs if key], "{}"
    elif isinstance(table, ast.List):
        entries, brackets = [f"{ast.unparse(each)}," for each in table.elts], "[]"
    else:
        return None
    if len(entries) <= _LONGEST_INLINE or any(isinstance(node, ast.Name) for node in ast.walk(table)):
        return None
    lines = [_INDENT + entries[0]]
    for entry in entries[1:]:
        lines[-1:] = [f"{lines[-1]} {entry}"] if len(lines[-1]) + len(entry) < width else [lines[-1], _INDENT + entry]
    return "\n".join([brackets[0], *lines, brackets[1]])
