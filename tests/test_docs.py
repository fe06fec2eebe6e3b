"""The manual's examples run, and its generated pages and links are current."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evosynth.api import reference as settings
from evosynth.register import reference as operations

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(("page", "writer"), [("settings.md", settings), ("register-operations.md", operations)])
def test_generated_pages_are_current(page, writer):
    assert (ROOT / "docs" / page).read_text() == writer.reference_page() + "\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+\.(?:md|py|toml|csv|svg))[#)]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_name_real_headings(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+\.md)?#([\w-]+)\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / (target or page.name)).read_text(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_page_on_trust_runs():
    for code in blocks("docs/trust.md", "python"):
        exec(code, {})


def test_the_python_page_runs():
    pytest.importorskip("sklearn")
    for code in blocks("docs/python.md", "python"):
        exec(code, {})


@pytest.mark.parametrize("page", ["README.md", "docs/solving.md"])
def test_examples_do_what_they_show(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for code in blocks(page, "python"):
        exec(code, {})
    commands = [command.partition("\n") for block in blocks(page, "console") for command in block.split("$ ")[1:]]
    assert commands
    for line, _, shown in commands:
        program, *arguments = shlex.split(line)
        start = [sys.executable, "-m", program] if program == "evosynth" else [program]
        assert subprocess.run([*start, *arguments], cwd=tmp_path, capture_output=True, text=True).stdout == shown
