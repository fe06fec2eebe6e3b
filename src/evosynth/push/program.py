"""A program that is ready to run."""

from typing import Any

from evosynth.push.encoding import Heap
from evosynth.push.reader import read_item
from evosynth.push.tree import Item, item_text, points


class Program:
    """`tree` is its plain form, and `str()` gives Clojush's text."""

    __slots__ = ("_heap", "tree", "word")

    def __init__(self, tree: Item) -> None:
        self.tree = tree
        self._heap = Heap()
        self.word = self._heap.item(tree)

    @property
    def points(self) -> int:
        return points(self.tree)

    def __str__(self) -> str:
        return item_text(self.tree)

    def __repr__(self) -> str:
        return f"parse({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """`word` holds an address, which must not travel."""
        return parse, (str(self),)


def parse(text: str | Program) -> Program:
    """Read Clojush's program text. A mistake is an `InputError` that gives its line and column."""
    return text if isinstance(text, Program) else Program(read_item(text))
