"""The examples as a pytest file. Every value and name is written by `repr`, so none can become code."""

import keyword
from collections.abc import Collection

from evosynth.api.program import Program
from evosynth.core.errors import InputError
from evosynth.core.types import Type
from evosynth.export.python import lay_out
from evosynth.problem.examples import Examples
from evosynth.problem.given import as_result
from evosynth.problem.tolerance import absolute_floor

_OWN_NAMES = ("pytest", "EXAMPLES", "test_example", "inputs", "expected")


def check_importable(module: str | None, name: str) -> None:
    if module is not None and not all(
        part.isidentifier() and not keyword.iskeyword(part) for part in module.split(".")
    ):
        raise InputError(f"the tests cannot import a module called {module!r}")
    if name in _OWN_NAMES or name.startswith("test"):
        raise InputError(f"pytest would misread a function called {name!r}; choose another name")


def write_pytest(
    program: Program, examples: Examples, tolerance: float, wrong_rows: Collection[str], module: str | None
) -> str:
    check_importable(module, program.name)
    columns, floor = examples.signature.outputs, absolute_floor(examples)
    wanted = ["expected"] if len(columns) == 1 else [f"expected[{place}]" for place in range(len(columns))]
    for index, column in enumerate(columns):
        if column.type in (Type.FLOAT, Type.FLOATS):
            wanted[index] = f"pytest.approx({wanted[index]}, rel={tolerance!r}, abs={floor!r})"
    lines = ["import pytest", "", f"from {module} import {program.name}" if module else program.source, ""]
    lines.append("EXAMPLES = [")
    for index, (inputs, outputs) in enumerate(examples.rows):
        place = examples.place(index)
        mark = ", marks=pytest.mark.xfail(reason='taken to be a wrong row')" * (place in wrong_rows)
        lines.append(f"    pytest.param({inputs!r}, {as_result(outputs)!r}, id={place!r}{mark}),")
    lines += [
        "]",
        "",
        "@pytest.mark.parametrize(('inputs', 'expected'), EXAMPLES)",
        "def test_example(inputs, expected):",
    ]
    compared = wanted[0] if len(wanted) == 1 else f"({', '.join(wanted)})"
    return lay_out("\n".join([*lines, f"    assert {program.name}(*inputs) == {compared}"]))
