import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import evosynth

KERNEL = """
from evosynth.core.answer import ANSWER
from evosynth.core.kernel import kernel

@kernel
def answer():
    return ANSWER
"""
ASK = "from evosynth.asking import answer; print(answer())"
READ_ONLY = """
import errno, pathlib
def refuse(path, mode="r", *rest, open=pathlib.Path.open, **named):
    if "r" not in mode:
        raise OSError(errno.EROFS, "Read-only file system")
    return open(path, mode, *rest, **named)
pathlib.Path.open = refuse
"""
FORK_IN_COMPILATION = """
import os, signal, threading, time
from numba.core.compiler_lock import global_compiler_lock
from evosynth.asking import answer
busy = threading.Event()
def compile_slowly():
    with global_compiler_lock:
        busy.set()
        time.sleep(0.2)
threading.Thread(target=compile_slowly).start()
busy.wait()
if os.fork():
    os.wait()
else:
    signal.alarm(60)
    print(answer())
"""


class Install:
    """A copy of the core with one kernel. Each run gives its answer, whether it compiled, and whether it complained."""

    def __init__(self, folder, answer):
        self.folder, package = folder, folder / "evosynth"
        shutil.copytree(Path(evosynth.__file__).parent / "core", package / "core")
        (package / "asking.py").write_text(KERNEL)
        (package / "core/answer.py").write_text(f"ANSWER = {answer}\n")
        (package / "__init__.py").touch()

    def start(self, cache, code=ASK):
        environment = os.environ | {"PYTHONPATH": str(self.folder), "EVOSYNTH_CACHE_DIR": str(cache)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-B", "-c", code], env=environment, cwd=self.folder, **pipes)

    def run(self, cache, code=ASK):
        return outcome(self.start(cache, code))


def outcome(process):
    out, errors = process.communicate()
    assert process.returncode == 0, errors
    return int(out), b"Compiling" in errors, b"Cannot keep" in errors


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path / "first", 1)


def test_one_of_many_processes_compiles_and_only_an_upgrade_compiles_again(install, tmp_path):
    cache = tmp_path / "cache"
    started = [install.start(cache) for _ in range(3)]
    assert sorted(map(outcome, started)) == [(1, False, False), (1, False, False), (1, True, False)]
    assert Install(tmp_path / "upgraded", 2).run(cache) == (2, True, False)
    assert Install(tmp_path / "elsewhere", 1).run(cache) == (1, False, False)


def test_a_damaged_file_is_replaced_and_a_read_only_cache_is_used(install, tmp_path):
    cache = tmp_path / "cache"
    assert install.run(cache, READ_ONLY + ASK) == (1, True, True)
    install.run(cache)
    (stored,) = cache.glob("*/*.kernel")
    stored.write_bytes(stored.read_bytes()[:-100])
    assert install.run(cache) == (1, True, False)
    assert install.run(cache, READ_ONLY + ASK) == (1, False, False)


def test_there_may_be_no_cache_at_all(install):
    assert install.run(install.folder / "evosynth/asking.py/no-folder") == (1, True, True)


def test_a_child_that_is_forked_while_a_thread_compiles_can_compile(install, tmp_path):
    assert install.run(tmp_path / "cache", FORK_IN_COMPILATION) == (1, True, False)
