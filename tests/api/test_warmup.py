import subprocess
import sys

import pytest

from evosynth import InputError, synthesize
from evosynth.api import rehearsals, warmup
from evosynth.core.kernel_cache import cache_folder
from evosynth.register import mutation


def test_the_second_core_compiles_the_kernel_that_the_search_calls():
    synthesize([(1, 2), (3, 6)], generations=2, population=20, threads=1)
    searched = set(mutation._mutate.signatures)
    rehearsals.REHEARSALS["mutation"]()
    assert set(mutation._mutate.signatures) == searched


def test_after_a_warmup_nothing_is_compiled(tmp_path):
    def evosynth(*arguments):
        return subprocess.run([sys.executable, "-m", "evosynth", *arguments], capture_output=True, text=True)

    warmed = evosynth("warmup", "register")
    assert (warmed.returncode, warmed.stdout) == (0, f"{cache_folder()}\n")
    (tmp_path / "words.csv").write_text("text,output\nab,AB\ncde,CDE\n")
    solved = evosynth("solve", tmp_path / "words.csv", "--seed", "1", "--threads", "1")
    assert solved.returncode == 0
    assert "Compiling" not in solved.stderr


def test_a_warmup_that_cannot_work_says_why(monkeypatch):
    with pytest.raises(InputError, match="did you mean 'push'"):
        warmup.warm_up(["psh"])
    monkeypatch.setattr(warmup, "_rehearse", lambda _: subprocess.CompletedProcess([], 1, "", "Cannot keep it\n"))
    with pytest.raises(InputError, match=r"could not prepare .*: Cannot keep it"):
        warmup.warm_up(["push"])
