import os
import shutil
import subprocess
import sys
from pathlib import Path

import evosynth

KERNEL = """
from evosynth.core.answer import ANSWER
from evosynth.core.kernel import kernel

@kernel
def answer():
    return ANSWER
"""


def test_the_cache_is_used_until_an_imported_file_changes(tmp_path):
    package = tmp_path / "evosynth"
    shutil.copytree(Path(evosynth.__file__).parent / "core", package / "core")
    (package / "asking.py").write_text(KERNEL)
    (package / "__init__.py").touch()

    def ask(answer, cache="cache"):
        (package / "core/answer.py").write_text(f"ANSWER = {answer}\n")
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "EVOSYNTH_CACHE_DIR": str(tmp_path / cache)}
        command = [sys.executable, "-B", "-c", "from evosynth.asking import answer; print(answer())"]
        done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(done.stdout), "Compiling" in done.stderr, "Cannot keep" in done.stderr

    assert ask(1) == (1, True, False)
    assert ask(1) == (1, False, False)
    assert ask(2) == (2, True, False)
    assert ask(2, cache="evosynth/asking.py/no-folder") == (2, True, True)
