"""Copy into an export the definitions that its text needs from the modules of Push's plain helpers."""

import ast
import functools
import inspect
from collections.abc import Collection, Iterable

from evosynth.export import push_answers
from evosynth.export.names import MODULES
from evosynth.push import plain, tree
from evosynth.push.instructions.table import OWN_SOURCES


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}


def with_helpers(source: str, name: str) -> str:
    """The source, after the definitions that it uses. `name` is kept free for the exported function."""
    module = ast.parse(source)
    own = [node for node in module.body if not isinstance(node, ast.Import)]
    module.body = _helpers_for(set().union(*map(_globals_of, own))) + own
    return ast.unparse(_renamed(module, name)) + "\n"


def _helpers_for(names: Collection[str]) -> list[ast.stmt]:
    """Imports first, and each definition after those that it needs at once."""
    known, needed, pending = _definitions() | OWN_SOURCES, set(), list(names)
    while pending:
        name = pending.pop()
        if name in known and name not in needed:
            needed.add(name)
            pending += _globals_of(ast.parse(known[name]))
    found = [ast.parse(text).body[0] for name, text in known.items() if name in needed]
    imports = [node for node in found if isinstance(node, ast.Import | ast.ImportFrom)]
    imports.sort(key=lambda node: (isinstance(node, ast.ImportFrom), ast.unparse(node)))
    return [*imports, *(node for node in found if node not in imports)]


def _globals_of(node: ast.AST) -> set[str]:
    local = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
    local |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    return names_in([node]) - local


@functools.cache
def _definitions() -> dict[str, str]:
    found = {module: f"import {module}" for module in MODULES}
    for module in (tree, plain, push_answers):
        for node in ast.parse(inspect.getsource(module)).body:
            match node:
                case ast.Import(names=aliases):
                    found |= {alias.name: f"import {alias.name}" for alias in aliases}
                case ast.ImportFrom(str(origin), aliases) if not origin.startswith("evosynth"):
                    found |= {alias.name: f"from {origin} import {alias.name}" for alias in aliases}
                case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)]):
                    found[name] = ast.unparse(node)
                case ast.AnnAssign(ast.Name(name)):
                    found[name] = ast.unparse(node)
    return found


def _renamed(module: ast.Module, name: str) -> ast.Module:
    defined = {getattr(node, "name", None) for node in module.body} | set(_definitions())
    defined |= names_in(target for node in module.body if isinstance(node, ast.Assign) for target in node.targets)
    if name not in defined:
        return module
    for node in ast.walk(module):
        if isinstance(node, ast.Name) and node.id == name:
            node.id += "_"
        elif isinstance(node, ast.arg) and node.arg == name:
            node.arg += "_"
        elif isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            node.name += "_"
        elif isinstance(node, ast.alias) and node.name == name:
            node.asname = f"{name}_"
    return module
