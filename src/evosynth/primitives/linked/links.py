"""From what the user wrote to linked functions."""

from collections.abc import Iterable

from evosynth.core.errors import InputError
from evosynth.core.kernel import without_notice
from evosynth.core.links import Link, split_link
from evosynth.primitives.linked.c_functions import link_c
from evosynth.primitives.linked.external import External
from evosynth.primitives.linked.python_functions import link_python, link_python_file


def link_all(links: Iterable[Link]) -> tuple[External, ...]:
    with without_notice():
        found = [function for link in links for function in _functions(link)]
    symbols = [function.symbol for function in found]
    for symbol in symbols:
        if symbols.count(symbol) > 1:
            raise InputError(f"two linked functions are named {symbol}")
    return tuple(found)


def _functions(link: Link) -> list[External]:
    if callable(link):
        return [link_python(link)]
    path, declared = split_link(link)
    declarations = tuple(filter(None, map(str.strip, declared.split(";"))))
    return link_python_file(path, declarations) if path.endswith(".py") else link_c(path, declarations)
