"""How settings name a researcher's own code: "file.py:name", "module:name", or from Python the object itself."""

import functools
import hashlib
import importlib
import inspect
import linecache
import sys
import types
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from evosynth.core.errors import InputError, unknown_name

_SETTINGS = ("selection", "cases", "variation", "measure", "metrics", "instructions")
_PLACES = ("name", "operators")
"""The keys, in the tables of those settings, under which code may be named."""


@dataclass(frozen=True)
class Own:
    """A file's text and an object travel with this, so that a worker needs no shared disk. A module does not."""

    name: str
    sha256: str = ""
    """The start of the digest of the text, by which a stored run notices an edit."""
    options: Mapping[str, Any] = field(default_factory=dict)
    text: str | None = field(default=None, repr=False)
    target: Any = field(default=None, repr=False)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(":")[2].rpartition(".")[2]

    def written(self) -> dict[str, Any]:
        return {"name": self.name, **({"sha256": self.sha256} if self.sha256 else {}), **self.options}

    def load(self) -> Any:
        """The only place where named code is run."""
        if self.target is not None:
            return self.target
        origin, _, path = self.name.rpartition(":")
        try:
            found = importlib.import_module(origin) if self.text is None else _module(origin, self.text)
        except Exception as error:
            raise InputError(f"cannot load {self.name}: {type(error).__name__}: {error}") from error
        for attribute in path.split("."):
            if not hasattr(found, attribute):
                raise unknown_name(f"name in {origin}:", attribute, (name for name in dir(found) if name[0] != "_"))
            found = getattr(found, attribute)
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        return _unpickled, (cloudpickle.dumps(vars(self)),)


def _unpickled(content: bytes) -> Own:
    import cloudpickle

    return Own(**cloudpickle.loads(content))


@functools.cache
def _module(origin: str, text: str) -> types.ModuleType:
    module = types.ModuleType(f"evosynth_own_{digest(text)}")
    label = f"{origin}@{digest(text)}"
    linecache.cache[label] = (len(text), None, text.splitlines(keepends=True), label)  # for tracebacks and exports
    module.__file__ = str(named_file(f"{origin}:"))
    sys.modules[module.__name__] = module  # dataclasses look their module up
    exec(compile(text, label, "exec"), vars(module))
    return module


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def as_own(given: Any, base: Path = Path()) -> Own | None:
    """None if this names a built-in method. Files are read, relative to `base`, but nothing is run."""
    if isinstance(given, Mapping):
        options = dict(given)
        own = as_own(options.pop("name", ""), base)
        if own and options.pop("sha256", own.sha256) != own.sha256:
            raise InputError(f"{own.name} has changed since these settings were written; remove its sha256 to go on")
        return own and replace(own, options={**own.options, **options})
    if isinstance(given, str):
        return _named(given, base) if ":" in given else None
    if isinstance(given, Own):
        return given
    return _given(given) if callable(given) or hasattr(given, "start") else None


def named_file(name: str, base: Path = Path()) -> Path:
    """Where the code is, unless it is in an installed module."""
    return base / f"{name.rpartition(':')[0].removesuffix('.py')}.py"


def imported_files() -> list[Path]:
    """Of every module so far: named code may lie in a package, or import its neighbours."""
    files = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    return [Path(file) for file in files if isinstance(file, str)]


def _named(name: str, base: Path) -> Own:
    origin, _, attribute = name.rpartition(":")
    if not origin or not all(map(str.isidentifier, attribute.split("."))):
        raise InputError(f"{name!r} is not of the form file.py:name or module:name")
    path = named_file(name, base)
    if not origin.endswith(".py") and not path.is_file():
        return Own(name)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    return Own(name, digest(text), text=text)


def _given(target: Any) -> Own:
    if type(target).__module__.startswith("evosynth."):
        raise InputError(f"{target!r:.60} does not belong in this setting")
    if isinstance(target, functools.partial) and not target.args:
        return replace(_given(target.func), options=target.keywords)
    described = inspect.unwrap(target) if hasattr(target, "__qualname__") else type(target)
    try:
        text = inspect.getsource(described)
    except (OSError, TypeError):
        text = ""
    if type(target) is described and is_dataclass(target):
        text += repr(target)
    return Own(f"{described.__module__}:{described.__qualname__}", text and digest(text), target=target)


def gather_code(settings: Mapping[str, Any], base: Path) -> dict[str, Any]:
    """The settings of a file in the folder `base`, with the code that they name read in, and known to load."""

    def gathered(given: Any) -> Any:
        if isinstance(given, list | tuple):
            return list(map(gathered, given))
        if isinstance(given, Mapping):
            return {key: gathered(value) if key in _PLACES else value for key, value in given.items()}
        own = None if type(given).__module__.startswith("evosynth.") else as_own(given, base)
        if own:
            own.load()
        return own or given

    return {name: gathered(value) if name in _SETTINGS else value for name, value in settings.items()}


def own_code_in(settings: Any) -> Iterator[Own]:
    """Wherever it is in these settings, or in this part of them."""
    if isinstance(settings, Own):
        yield settings
    elif isinstance(settings, BaseModel | tuple):
        for part in settings:
            yield from own_code_in(part)


def fingerprint(code: Any) -> str:
    """Of a named file or module, or of a function's source. It is empty where there is no source to read."""
    if isinstance(code, Own) and (code.sha256 or code.target is not None):
        return code.sha256
    if isinstance(code, functools.partial):
        return digest(f"{fingerprint(code.func)}{code.args}{code.keywords}")
    described = inspect.getmodule(code.load()) if isinstance(code, Own) else getattr(code, "py_func", code)
    try:
        return digest(inspect.getsource(described if hasattr(described, "__name__") else type(described)))  # type: ignore[arg-type]
    except (OSError, TypeError):
        return ""


def adapters() -> types.ModuleType:
    """`own_operators`, which a search with only built-in methods never imports."""
    return importlib.import_module("evosynth.api.own_operators")
