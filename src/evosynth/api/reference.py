"""Writes the page of settings: `python -m evosynth.api.reference > docs/settings.md`."""

import json
from collections.abc import Mapping
from typing import Any

from evosynth.api.presets import PRESETS
from evosynth.api.settings import Settings, resolve_settings

_PREFACE = """\
# Settings

Generated from the definitions by `python -m evosynth.api.reference`.

Give settings as keywords of `synthesize`, in a TOML file named by `--config`, or by `--set KEY=VALUE`, where the value
is TOML or a bare word. The command's own options override `--set`, which overrides the file, which overrides the
preset. An unknown setting is refused with the nearest known name.

A run ends at the first budget that it reaches. With none given, `time_limit` is 60. [methods.md](methods.md) lists
the choices for `selection`, `cases` and `metrics`.

| Setting | Default | Meaning |
|---|---|---|\
"""


def reference_page() -> str:
    lines = [_PREFACE]
    for name, default in resolve_settings().model_dump(mode="json").items():
        shown = "" if default is None else f"`{_toml(default)}`"
        lines.append(f"| `{name}` | {shown} | {Settings.model_fields[name].description} |")
    for name, changes in PRESETS.items():
        if changes:
            assignments = (f"{setting} = {_toml(value)}" for setting, value in changes.items())
            lines += ["", f"## Preset `{name}`", "", "```toml", *assignments, "```"]
    return "\n".join(lines)


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name} = {_toml(inner)}" for name, inner in value.items()) + "}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list | tuple) else json.dumps(value)


if __name__ == "__main__":
    print(reference_page())
