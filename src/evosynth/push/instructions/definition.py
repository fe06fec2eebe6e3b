"""What an instruction is: clauses, each a stack effect with spellings of what it computes.

A step applies the first clause whose arguments are present and whose `when` holds, and does nothing if there is none.
It computes `values`, pops `takes`, pushes the values on `gives` from left to right, and last runs `then`.

Arguments are called `a`, `b` and `c` in the order of `takes`. Of two from one stack, the later is nearer the top.

A **Python spelling** works on plain values: a character is a string, a vector is a list that is never changed, and the
exec stack holds the items of `tree`. It may use `math`, what `tree` and `plain` define, and these variables:

- `integer_stack`, `exec_stack` and so on: lists with the top last
- `operand`, the number in the instruction's name, and `max_points`
- `inputs`, a list of `Literal`, and `push_literal`, which does what a step on a `Literal` does
- `tags` and `slots`, dicts of items, and `unread`, the rest of the input file, at first `file_text(inputs)`
- `output`, the printed text. A value given to "output" is appended to it.

A **native spelling** works on words, with the helpers and constants of `native`. It may use `m`, `item` (the
instruction's own) and `stack`, and `len` is the length of a sequence. A family sees floats as words. Where no native
spelling is given, the Python one is compiled.
"""

import ast
import re
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

ARGUMENTS = "abc"
VECTOR_ELEMENTS = {f"vector_{element}": element for element in ("integer", "float", "boolean", "string")}

Spelt: TypeAlias = str | tuple[str, str]
"""One spelling for both, or the Python one and the native one."""


class Spelling(NamedTuple):
    python: str
    native: str


@dataclass(frozen=True, slots=True)
class Clause:
    takes: tuple[str, ...]
    gives: tuple[str, ...]
    values: tuple[Spelling, ...]
    when: Spelling | None
    then: Spelling | None
    """A statement."""


@dataclass(frozen=True, slots=True)
class Instruction:
    name: str
    clauses: tuple[Clause, ...]
    stack: str | None = None
    """What a member of a family works on."""
    opens: int = 0
    """How many blocks its gene opens."""
    numbered: bool = False
    """Whether an operand follows the name."""
    in_2016: bool = True
    """Whether Clojush had it in March 2016."""
    by_type: bool = True
    """Whether choosing its stacks brings it into an instruction set."""
    implies: tuple[str, ...] = ()
    """Stacks that only the code it leaves behind will use."""

    @property
    def stacks(self) -> frozenset[str]:
        """Every stack that it uses, with "output" if it prints."""
        found = {*self.implies, *([self.stack] if self.stack else [])}
        for clause in self.clauses:
            found.update(
                clause.takes, clause.gives, re.findall(r"(\w+)_stack\b", clause.then[0] if clause.then else "")
            )
        return frozenset(found)


def clause(effect: str, values: Spelt = "", when: Spelt = "", then: Spelt = "") -> Clause:
    """`effect` reads "string integer -> char". Several values are separated by commas."""
    takes, gives = (tuple(side.split()) for side in effect.split("->"))
    python, native = (_split(text, len(gives)) for text in _both(values))
    spellings = tuple(Spelling(*pair) for pair in zip(python, native, strict=True))
    return Clause(takes, gives, spellings, _both(when) if when else None, _both(then) if then else None)


def rule(
    name: str,
    effect: str,
    values: Spelt = "",
    when: Spelt = "",
    then: Spelt = "",
    *,
    stack: str | None = None,
    opens: int = 0,
    numbered: bool = False,
    in_2016: bool = True,
    by_type: bool = True,
) -> Instruction:
    """An instruction of one clause."""
    return Instruction(name, (clause(effect, values, when, then),), stack, opens, numbered, in_2016, by_type)


def _both(spelt: Spelt) -> Spelling:
    return Spelling(spelt, spelt) if isinstance(spelt, str) else Spelling(*spelt)


def _split(text: str, count: int) -> list[str]:
    if count < 2:
        return [text] * count
    whole = ast.parse(text, mode="eval").body
    assert isinstance(whole, ast.Tuple)
    return [ast.unparse(value) for value in whole.elts]
