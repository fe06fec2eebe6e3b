"""`evosynth warmup`."""

import sys
from typing import Annotated

from typer import Argument, Option

_PARTS_HELP = "Any of register, push, cgps and methods (of selection); all if not given."


def warmup(
    parts: Annotated[list[str] | None, Argument(metavar="[PART]...", help=_PARTS_HELP)] = None,
    threads: Annotated[int | None, Option(metavar="N", min=1, help="All cores if not given.")] = None,
) -> None:
    """Compile for this processor now, so that no later run has to, and print the cache's folder."""
    from evosynth.api.warmup import warm_up
    from evosynth.core.kernel_cache import cache_folder

    print("Compiling whatever the cache lacks. It takes about a minute on one core.", file=sys.stderr)
    warm_up(parts or (), threads)
    print(cache_folder())
