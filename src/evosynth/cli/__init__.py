"""The `evosynth` command. Its modules import the search only inside commands, so that `--help` is quick."""

import sys

import typer

from evosynth.cli import bench, programs, solve, study, warmup
from evosynth.core.errors import InputError

app = typer.Typer(
    help="Input/output examples in, a short checked Python function out.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(solve.solve)
app.command()(programs.run)
app.command()(programs.export)
app.command()(bench.bench)
app.command()(bench.cases)
app.command()(study.study)
app.command()(study.report)
app.command()(warmup.warmup)


def main() -> None:
    # Source code and tables are UTF-8 wherever they are sent.
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="evosynth")
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
