"""What a search may use beyond the default language, or instead of it."""

from collections.abc import Iterable
from dataclasses import dataclass

from evosynth.core.errors import unknown_name
from evosynth.core.population import Indices
from evosynth.primitives.catalogue import GROUPS, OPERATIONS
from evosynth.primitives.operation import Operation
from evosynth.register.variants import Form, Variant

MAX_SUBFUNCTIONS = 7
CALL_FUEL = 8
UNLIMITED = 2**62
_LAST_RESORT = 1e-6


@dataclass(frozen=True, slots=True)
class Features:
    operations: frozenset[Operation] = frozenset(GROUPS["default"])
    externals: tuple[Operation, ...] = ()
    loops: bool = True
    jumps: bool = False
    memory: int = 0
    """The number of cells."""
    recursion: bool = False
    """Whether any function may call any. Otherwise each calls only those after it."""
    call_budget: int = UNLIMITED
    """The most calls that one call by the main function may lead to, itself included."""

    def fuel(self, usual: Indices) -> Indices:
        """More than usual where each write copies the memory, or where calls recur."""
        calls = self.call_budget * self.recursion if self.call_budget < UNLIMITED else 0
        return usual + usual * self.memory // 16 + CALL_FUEL * calls

    def may_call(self, caller: int, callee: int) -> bool:
        return self.recursion or callee > caller

    def emphasis(self, variant: Variant, caller: int) -> float:
        """What a variant's usual weight is multiplied by, in one of a program's functions."""
        operation = variant.operation
        if variant.form > Form.IF and not self.loops:
            return _LAST_RESORT * (operation.name == "copy")
        if operation.callee is not None:
            return self.may_call(caller, operation.callee)
        # With `copy`, there is an instruction for every type and every kind of block.
        return operation in self.operations or operation in self.externals or operation.name == "copy"


def operations_named(names: Iterable[str]) -> frozenset[Operation]:
    """Each name is that of an operation or of a group."""
    known = {name: (operation,) for name, operation in OPERATIONS.items()} | GROUPS
    chosen: set[Operation] = set()
    for name in names:
        if name not in known:
            raise unknown_name("operation or group", name, known)
        chosen.update(known[name])
    return frozenset(chosen)
