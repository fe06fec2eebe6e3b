"""The register language that the settings ask for."""

import re
from dataclasses import replace

from evosynth.api.settings import Settings
from evosynth.core.errors import InputError, unknown_name
from evosynth.core.types import Signature, Type
from evosynth.primitives.linked.links import link_all
from evosynth.primitives.operation import MAX_ARGUMENTS, Role
from evosynth.problem.examples import Examples
from evosynth.register.constants import infer_constants, infer_decimals
from evosynth.register.features import MAX_SUBFUNCTIONS, Features, operations_named
from evosynth.register.language import Candidate, Language, empty_program
from evosynth.register.program import Constant, is_callable, subfunction_signature

_TYPES = {"char" if kind is Type.CHAR else kind.hint: kind for kind in Type}
_BLANK_MEMORY_WEIGHT = 100.0
_GIVEN_WEIGHT = 40.0
_MOST_CANDIDATES = 800


def language_for(examples: Examples, settings: Settings) -> Language:
    signature = examples.signature
    signatures = _subfunction_signatures(settings.subfunctions, signature)
    if settings.recursion and not signatures and not is_callable(signature):
        raise InputError(
            f"only a function of one output and at most {MAX_ARGUMENTS} inputs can call itself; add subfunctions"
        )
    features = Features(
        operations=operations_named((*settings.operations, *["memory"] * bool(settings.memory)))
        - operations_named(settings.without),
        externals=link_all(settings.link),
        loops=settings.loops,
        jumps=settings.jumps,
        memory=settings.memory,
        recursion=settings.recursion,
        call_budget=settings.call_budget,
    )
    candidates = _with_given(infer_constants(examples), settings)
    if settings.memory:
        candidates.append(Candidate(Constant(Type.INTS, [0] * settings.memory), {Role.VALUE: _BLANK_MEMORY_WEIGHT}))
    model = empty_program(signature, infer_decimals(examples))
    model = replace(model, subfunctions=tuple(empty_program(each, {}) for each in signatures))
    return Language(model, candidates, features)


def _with_given(inferred: list[Candidate], settings: Settings) -> list[Candidate]:
    """The user's constants are the likeliest. The least likely make room for them."""
    if not settings.constants:
        return inferred
    given = dict.fromkeys(Constant(kind, value) for kind, value in settings.typed_constants)
    others = sorted((each for each in inferred if each.constant not in given), key=lambda c: -max(c.weights.values()))
    candidates = [Candidate(constant, dict.fromkeys(Role, _GIVEN_WEIGHT)) for constant in given] + others
    return sorted(candidates[:_MOST_CANDIDATES], key=lambda each: (each.constant.type, each.constant.value))


def _subfunction_signatures(given: int | tuple[str, ...], main: Signature) -> list[Signature]:
    """Given only their number, they take one or two items of the first input, and give an item of the first output."""
    if not 0 <= (given if isinstance(given, int) else len(given)) <= MAX_SUBFUNCTIONS:
        raise InputError(f"setting subfunctions: there can be 0 to {MAX_SUBFUNCTIONS}")
    if not isinstance(given, int):
        return list(map(_parsed, given))
    taken, result = (_item(columns[0].type) for columns in (main.inputs, main.outputs))
    return [subfunction_signature([taken] * (1 + index % 2), result) for index in range(given)]


def _item(kind: Type) -> Type:
    return kind if kind <= Type.STR or kind.element is None else kind.element


def _parsed(text: str) -> Signature:
    match = re.fullmatch(r"\(?([^()]+?)\)?->(.+)", "".join(text.split()))
    if not match or match[1].count(",") >= MAX_ARGUMENTS:
        raise InputError(f"subfunction {text!r} is not of the form '(int, str) -> bool', with 1 to 3 arguments")
    names = [*match[1].split(","), match[2]]
    for name in names:
        if name not in _TYPES:
            raise unknown_name("type", name, _TYPES)
    return subfunction_signature([_TYPES[name] for name in names[:-1]], _TYPES[names[-1]])
