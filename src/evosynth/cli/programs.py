"""`evosynth run` and `evosynth export`: what can be done with a saved program."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from evosynth.cli import options
from evosynth.core.files import check_writable
from evosynth.problem.collector import collector_paused

_ProgramFile = Annotated[Path, Argument(metavar="PROGRAM.json", help="Written by `solve --run-dir`.")]
_FAULTS_SHOWN = 10
_LANGUAGE_HELP = "The language. `faithful` is a Push program in Python, with its stacks and limits."


@collector_paused()
def run(
    program_file: _ProgramFile,
    file: Annotated[Path, Argument(help="A table with the program's input columns; - for standard input.")],
    out: Annotated[Path | None, Option("-o", metavar="FILE", help="Write .xlsx, .csv or .jsonl instead.")] = None,
    dialect: options.Dialect = None,
    link: options.Links = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON Lines instead of CSV.")] = False,
) -> None:
    """Apply a saved program to a file of inputs, and print the inputs with their outputs.

    Where the function raises, the outputs are left empty and the exit status is 1.
    """
    from evosynth.api.program import load_program
    from evosynth.problem.readers import read_inputs
    from evosynth.problem.writers import check_format, write_rows

    if out:
        check_format(out, as_json)
        check_writable(out, (program_file, file))
    program = load_program(program_file, link or ())
    signature, function = program.signature, program.function
    rows, faults = [], []
    for number, inputs in enumerate(read_inputs(file, signature, dialect), 1):
        try:
            given = function(*inputs)
            rows.append((*inputs, *given) if len(signature.outputs) > 1 else (*inputs, given))
        except Exception as error:  # on inputs unlike the examples, `2**-1` may become an index, or a text fill memory
            rows.append((*inputs, *[None] * len(signature.outputs)))
            faults.append(f"input {number}: {type(error).__name__}: {error}")
    names = [column.name for column in (*signature.inputs, *signature.outputs)]
    write_rows(names, rows, out, as_json)
    if program.caveat:
        print(f"This program is partial: {program.caveat}", file=sys.stderr)
    if faults:
        print(f"The function raised on {len(faults):,} inputs:", *faults[:_FAULTS_SHOWN], sep="\n  ", file=sys.stderr)
        raise Exit(1)


def export(
    program_file: _ProgramFile,
    to: Annotated[Literal["python", "c", "asm", "push", "faithful"], Option(help=_LANGUAGE_HELP)] = "python",
    link: options.Links = None,
) -> None:
    """Print a saved program as source code."""
    from evosynth.api.program import load_program

    print(load_program(program_file, link or ()).export(to).rstrip("\n"))
