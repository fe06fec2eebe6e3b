"""Writes the reference page: `python -m evosynth.register.reference > docs/register-operations.md`."""

from evosynth.primitives.catalogue import GROUPS
from evosynth.primitives.operation import Generic, Operation
from evosynth.register import x86_64

_PREFACE = """\
# Register operations

Generated from the definitions by `python -m evosynth.register.reference`. [register.md](register.md) describes the
machine, and the forms that each operation also comes in.

`T` is any of the types under *For T*, and `T[]` is a list of it; a string is the list of characters. *Weight* is how
often mutation tries the operation. † marks inline code; the others are called. The setting `operations` takes these
names and the headings. Its default, `default`, is every group but {others}.\
"""


def reference_page() -> str:
    groups = {name: group for name, group in GROUPS.items() if name != "default"}
    others = ", ".join(f"`{name}`" for name, group in groups.items() if group[0] not in GROUPS["default"])
    lines = [_PREFACE.format(others=others)]
    for name, group in groups.items():
        lines += ["", f"## {name}", "", "| Operation | Python | Types | For T | Weight |", "|---|---|---|---|---|"]
        lines += map(_row, group)
    return "\n".join(lines)


def _row(operation: Operation) -> str:
    declared = [*(parameter.type for parameter in operation.parameters), operation.result]
    *operands, result = ({Generic.ITEM: "T", Generic.ITEMS: "T[]"}.get(kind, kind.name.lower()) for kind in declared)  # type: ignore[arg-type]
    is_generic = any(isinstance(kind, Generic) for kind in declared)
    cells = (
        f"`{operation.name}`{' †' * (operation.name in x86_64.INLINE)}",
        f"`{operation.python}`".replace("|", "\\|"),
        f"{', '.join(operands)} → {result}",
        ", ".join(kind.name.lower() for kind in operation.over) * is_generic,
        f"{operation.weight:g}",
    )
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print(reference_page())
