"""Every setting and its default, and how layers of them are resolved."""

import dataclasses
import itertools
import secrets
import tomllib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PlainSerializer,
    PlainValidator,
    StrictInt,
    TypeAdapter,
    ValidationError,
)

from evosynth.api.broods import Broods
from evosynth.api.own_code import Own, as_own, gather_code
from evosynth.api.presets import PRESETS
from evosynth.core.errors import InputError, explain, unknown_name
from evosynth.core.links import as_links, link_texts, located
from evosynth.core.types import Type, Value, is_value
from evosynth.problem.tolerance import RELATIVE_TOLERANCE
from evosynth.search.attempts import Restarts
from evosynth.search.cases import Sampled, Schedule
from evosynth.search.catalogue import SCHEDULES, SELECTIONS, method_at, place_of
from evosynth.search.metrics import METRICS, USUAL_METRICS
from evosynth.search.selection import Lexicase, Selection

DEFAULT_SECONDS = 60.0
MAX_POPULATION = 2_000_000
_MOST_CONSTANTS, _LONGEST_CONSTANT = 100, 1000


def _built(kind: type, options: Mapping[str, Any], what: str) -> Any:
    _refuse_unknown(options, [field.name for field in dataclasses.fields(kind)], f"option of {what}")
    try:
        return TypeAdapter(kind).validate_python(options)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def _method(choices: Mapping[str, str], what: str) -> tuple[PlainValidator, PlainSerializer]:
    """A method is written as its name, or as a table of its name and options."""

    def read(given: Any) -> Any:
        if place_of(type(given)) in choices.values():
            return given
        if own := as_own(given):
            return own
        options = dict(given) if isinstance(given, Mapping) else {"name": given}
        name = str(options.pop("name", ""))
        if name not in choices:
            raise unknown_name(what, name, choices)
        return _built(method_at(choices[name]), options, name)

    def write(method: Any) -> dict[str, Any]:
        if isinstance(method, Own):
            return method.written()
        name = next(name for name, place in choices.items() if place == place_of(type(method)))
        return {"name": name, **dataclasses.asdict(method)}

    return PlainValidator(read), PlainSerializer(write)


def _restarts(given: Any) -> Restarts | None:
    if isinstance(given, Mapping):
        return _built(Restarts, given, "restarts")
    if given is None or isinstance(given, bool):
        return Restarts() if given else None
    if isinstance(given, Restarts):
        return given
    raise InputError("write true, false, or a table such as {generations = 40}")


def _write_restarts(restarts: Restarts | None) -> Any:
    return dataclasses.asdict(restarts) if restarts else False


def _code(what: str, known: Collection[str] = ()) -> tuple[PlainValidator, PlainSerializer]:
    """A researcher's own code, or one of the known names."""

    def read(given: Any) -> Any:
        if own := as_own(given):
            return own
        if not known:
            raise InputError(f"name your {what} as file.py:name or module:name, not {given!r:.60}")
        _refuse_unknown({str(given): None}, known, what)
        return given

    return PlainValidator(read), PlainSerializer(lambda given: given.written() if isinstance(given, Own) else given)


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str | Mapping | Own) or callable(given) else given


def _constants(given: Any) -> tuple[Value, ...]:
    values = tuple(given) if isinstance(given, list | tuple) else (given,)
    if len(values) > _MOST_CONSTANTS:
        raise InputError(f"give at most {_MOST_CONSTANTS}")
    for value in values:
        if not any(_typed(value)) or len(repr(value)) > _LONGEST_CONSTANT:
            raise InputError(
                f"{value!r:.60} is not a number of 64 bits, a boolean, a short text or a short list of those"
            )
    return values


def _typed(value: Value) -> Iterator[tuple[Type, Value]]:
    """Each type that it can serve as: 2 is also 2.0, and "a" is also a character."""
    spellings = [value]
    items = value if isinstance(value, list) else [value]
    if items and all(is_value(item, Type.INT) or is_value(item, Type.FLOAT) for item in items):
        for number in (float, int):
            if (converted := list(map(number, items))) == items:
                spellings.append(converted if isinstance(value, list) else converted[0])
    for kind in Type:
        yield from itertools.islice(((kind, each) for each in spellings if is_value(each, kind)), 1)


class Settings(BaseModel):
    """Make them with `resolve_settings`, which applies the preset."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    preset: str = Field("default", description="A named group of settings. Any other setting overrides it.")
    engine: Literal["register", "push", "cgps"] = Field("register", description="The machine that programs run on.")
    time_limit: float | None = Field(None, gt=0, description="Seconds for search and simplification.")
    generations: int | None = Field(None, ge=1, description="The most populations to score, over all attempts.")
    executions: int | None = Field(
        None, ge=1, description="The search ends with the generation that reaches this many programs times cases."
    )
    seed: int | None = Field(None, ge=0, lt=2**63, description="Drawn at random if not given.")
    threads: int | None = Field(None, ge=1, le=1024, description="All cores if not given.")
    population: int = Field(1000, ge=2, le=MAX_POPULATION, description="Programs in a generation.")
    selection: Annotated[Selection | Own, *_method(SELECTIONS, "selection")] = Field(
        Lexicase(parsimony=8), description="How parents are chosen."
    )
    cases: Annotated[Schedule | Own, *_method(SCHEDULES, "case schedule")] = Field(
        Sampled(), description="Which examples each generation is scored on."
    )
    restarts: Annotated[Restarts | None, PlainValidator(_restarts), PlainSerializer(_write_restarts)] = Field(
        Restarts(), description="When to begin again from a random population."
    )
    metrics: Annotated[tuple[Annotated[str | Own, *_code("metric", METRICS)], ...], BeforeValidator(_listed)] = Field(
        tuple(USUAL_METRICS), description="What is recorded of each generation, where a record is kept."
    )
    measure: Annotated[Own, *_code("error measure")] | None = Field(
        None, description="Your own function for how far a wrong output is from the expected one."
    )
    simplify: bool = Field(True, description="Whether the best program is made smaller afterwards.")
    tolerance: float = Field(RELATIVE_TOLERANCE, ge=0, lt=1, description="The relative error that a float may have.")
    wrong_rows: int = Field(0, ge=0, description="How many examples may be wrong, or contradict others.")
    constants: Annotated[Any, PlainValidator(_constants), PlainSerializer(list)] = Field(
        (), description="Numbers, texts and lists that the function is likely to need."
    )
    without: Annotated[tuple[str, ...], BeforeValidator(_listed)] = Field(
        (), description="Operations, groups of them, or Push instructions to leave out."
    )
    rivals: int = Field(3, ge=0, le=20, description="The most other fitting programs to report. At 0, none is sought.")
    alternatives: int = Field(0, ge=0, le=50, description="The most programs to offer that trade error for size.")
    questions: int = Field(12, ge=1, description="The most questions that `--ask` asks.")
    fresh_inputs: int = Field(
        5000, ge=1, le=10**6, description="On how many inputs an oracle, check or loss tests a program."
    )
    backend: Literal["auto", "native", "interpreter"] = Field("auto", description="How register programs are run.")

    # The register machine. The cgps engine also reads operations, subfunctions and link.
    operations: tuple[str, ...] = Field(("default",), description="The operations, or groups of them, to build with.")
    derive: bool = Field(
        True,
        description="Whether derived programs seed some attempts. False if `selection`, `cases` or `variation` is set.",
    )
    loops: bool = Field(True, description="Whether programs may have `for` and `while` loops.")
    jumps: bool = Field(False, description="Whether they may have break, continue, early return and repeat loops.")
    memory: int = Field(0, ge=0, le=1024, description="The cells of indexed memory.")
    subfunctions: StrictInt | tuple[str, ...] = Field(
        0, description="How many functions a program may define, or their signatures, such as '(int, int) -> int'."
    )
    recursion: bool = Field(False, description="Whether functions may call themselves and each other.")
    call_budget: int = Field(
        300, ge=1, le=10**5, description="The most calls that one call by the main function may lead to."
    )
    link: Annotated[Any, PlainValidator(as_links), PlainSerializer(link_texts)] = Field(
        (), description="C files, shared libraries, Python files or Python functions to add to the function set."
    )

    # Push only, but for variation. What is not given comes from published hints, or is guessed from the examples.
    step_limit: int | None = Field(None, ge=1, le=10**6, description="Push: the most steps of one execution.")
    max_points: int | None = Field(None, ge=1, le=10**5, description="Push: the largest program, in points.")
    max_genome_size: int | None = Field(None, ge=1, le=10**4, description="Push: the most genes.")
    max_initial_genome_size: int | None = Field(None, ge=1, description="Push: the most genes of a random genome.")
    genome: Literal["plush", "plushy"] = Field("plush", description="Push: close counts, or `close` genes.")
    instruction_set: Literal["current", "march2016"] = Field("current", description="Push: which Clojush to follow.")
    stacks: tuple[str, ...] | None = Field(None, description="Push: the types whose instructions are used.")
    gene_weights: dict[str, NonNegativeFloat] = Field({}, description="Push: weights of instructions and constants.")
    instructions: Annotated[tuple[Annotated[Own, *_code("instruction")], ...], BeforeValidator(_listed)] = Field(
        (), description="Push: your own functions, to add as instructions."
    )
    printed: tuple[NonNegativeInt, ...] | None = Field(None, description="Push: the outputs to read from printed text.")
    variation: Broods | None = Field(None, description="The pipelines that make children, with their weights.")
    simplifier: Literal["program", "genome"] = Field("program", description="Push: what simplification edits.")
    readable: bool = Field(True, description="Push: whether to try for ordinary Python, without the stacks.")

    # The cgps engine only.
    numbers: Literal["auto", "int32", "float32", "float64"] = Field(
        "auto", description="cgps: what registers hold. Auto is int32, or float64 if a column holds floats."
    )
    vector: Literal["auto", "off", "avx512", "avx2", "neon"] = Field("auto", description="cgps: which vector code.")
    registers: int = Field(4, ge=1, le=8, description="cgps: how many registers a function has.")
    max_length: int = Field(32, ge=1, le=128, description="cgps: the most instructions in a function.")
    crossover_rate: float = Field(0.7, ge=0, le=1, description="cgps: the share of children that have two parents.")
    mutation_rate: float = Field(0.7, ge=0, le=1, description="cgps: the share of children that are mutated.")
    fit_constants: bool = Field(False, description="cgps: whether outputs are scaled and constants fitted.")

    def seeded(self, default: int | None = None) -> "Settings":
        """With a seed: its own, else the default, else a random one."""
        seeds = (seed for seed in (self.seed, default, secrets.randbelow(2**31)) if seed is not None)
        return self.model_copy(update={"seed": next(seeds)})

    @property
    def allows_noise(self) -> bool:
        """Whether examples may contradict each other, as repeated measurements do."""
        return self.engine == "cgps" or self.wrong_rows > 0

    @property
    def typed_constants(self) -> list[tuple[Type, Value]]:
        return [each for value in self.constants for each in _typed(value)]

    @property
    def seconds(self) -> float:
        if self.time_limit is None:
            return float("inf") if self.generations or self.executions else DEFAULT_SECONDS
        return self.time_limit


METHODS_OF_EVOLUTION = {"selection", "cases", "variation"}
"""Who chooses one of these wants to see what it does, and derived programs would hide that."""


def resolve_settings(*layers: Mapping[str, Any]) -> Settings:
    """Later layers override earlier ones, and all override the preset. A value of `None` is not given."""
    given = {name: value for layer in layers for name, value in layer.items() if value is not None}
    _refuse_unknown(given, Settings.model_fields, "setting")
    preset = str(given.get("preset", "default"))
    if preset not in PRESETS:
        raise unknown_name("preset", preset, PRESETS)
    try:
        settings = Settings.model_validate({**PRESETS[preset], **given})
    except ValidationError as error:
        raise InputError(f"setting {explain(error)}") from None
    if settings.link and settings.engine == "push":
        raise InputError("setting link: Push programs cannot call linked functions")
    for name in ("subfunctions", "recursion", "memory", "jumps"):
        if getattr(settings, name) and settings.engine == "push":
            raise InputError(f"setting {name} needs the register engine; Push programs have their own instructions")
    if settings.engine == "register" and "derive" not in given and given.keys() & METHODS_OF_EVOLUTION:
        return settings.model_copy(update={"derive": False})
    return settings


def read_settings(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read the settings in {path}: {error}") from None
    if "link" in settings:
        settings["link"] = [located(each, path.parent) for each in as_links(settings["link"])]
    return gather_code(settings, path.parent)


def parse_assignment(text: str) -> dict[str, Any]:
    """`KEY=VALUE`, where the value is TOML or a bare word."""
    name, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise InputError(f"{text!r} is not of the form KEY=VALUE")
    try:
        return {name.replace("-", "_"): tomllib.loads(f"value = {value}")["value"]}
    except tomllib.TOMLDecodeError:
        return {name.replace("-", "_"): value}


def _refuse_unknown(given: Mapping[str, Any], known: Collection[str], what: str) -> None:
    for name in given:
        if name not in known:
            raise unknown_name(what, str(name), known)
