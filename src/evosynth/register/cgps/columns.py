"""Which examples straight-line programs can take, and in which numbers."""

import numpy as np

from evosynth.core.errors import InputError
from evosynth.core.types import Signature, Type
from evosynth.problem.examples import Examples
from evosynth.register.cgps.dialect import Numbers

_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)
_LIMITS = {"int32": (-(2**31), 2**31 - 1), "float32": (-_LARGEST_FLOAT32, _LARGEST_FLOAT32)}


def check_columns(signature: Signature, numbers: Numbers) -> None:
    outputs = [column.type for column in signature.outputs]
    if outputs not in ([Type.INT], [Type.FLOAT]):
        raise InputError(f"the cgps engine gives one number, but the examples are {signature}")
    for column in (*signature.inputs, *signature.outputs):
        if column.type > Type.BOOL:
            raise InputError(f"the cgps engine takes only numbers, but {column.name!r} is {column.type.hint}")
        if column.type is Type.FLOAT and numbers == "int32":
            raise InputError(f"{column.name!r} holds floats, so set numbers to float32 or float64")


def numbers_for(examples: Examples, chosen: Numbers | None) -> Numbers:
    """Unless chosen, words where no column holds floats."""
    columns = (*examples.signature.inputs, *examples.signature.outputs)
    numbers = chosen or ("float64" if any(column.type is Type.FLOAT for column in columns) else "int32")
    check_columns(examples.signature, numbers)
    if numbers in _LIMITS:
        lowest, highest = _LIMITS[numbers]
        for index, (inputs, outputs) in enumerate(examples.rows):
            for value in (*inputs, *outputs):
                if not lowest <= value <= highest:
                    raise InputError(f"{examples.place(index)}: {value} does not fit {numbers}; set numbers to float64")
    return numbers
