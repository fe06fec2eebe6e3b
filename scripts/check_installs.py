"""Install the last commit as a user would, and run the main job from each install.

python scripts/check_installs.py python3.11 python3.12 python3.13
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CHECK = """
import importlib.resources, shutil, sys
import evosynth, solution

assert solution.solution([1969, 12]) == 656
assert evosynth.__file__.startswith(sys.prefix) and not any(map(shutil.which, ["cc", "gcc", "clang"]))
assert (importlib.resources.files("evosynth") / "py.typed").is_file()
try:
    import evosynth.estimators
except ImportError as error:
    assert "pip install" in str(error)
else:
    sys.exit("scikit-learn was installed without its extra")
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def main_job(environment, work):
    """With only the environment's own commands on the path, and a home that starts empty."""
    work.mkdir()
    shutil.copy(ROOT / "examples/fuel.csv", work)
    bare = {"cwd": work, "env": {"PATH": str(environment / "bin"), "HOME": str(environment / "home")}}
    run("evosynth", "solve", "fuel.csv", "--seed", "1", "-o", "solution.py", "--run-dir", "run", **bare)
    assert run("evosynth", "run", "run/program.json", "fuel.csv", **bare).splitlines()[1].endswith(",966")
    assert "solution(" in run("evosynth", "export", "run/program.json", "--to", "c", **bare)
    run("python", "-c", CHECK, **bare)


def main(pythons):
    os.environ.pop("PYTHONPATH", None)
    url = f"git+{ROOT.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=ROOT).strip()}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, url)
        (wheel,) = folder.glob("*.whl")
        for number, python in enumerate(pythons):
            environment = folder / f"environment-{number}"
            run(python, "-m", "venv", environment)
            pip = (environment / "bin/python", "-m", "pip", "--quiet")
            for kind, source in (("wheel", wheel), ("git", url)):
                run(*pip, "install", "--no-compile", "--only-binary", ":all:", source)
                main_job(environment, folder / f"work-{number}-{kind}")
                run(*pip, "uninstall", "--yes", "evosynth")
                print(f"{run(python, '--version').strip()}, from {kind}: passed", flush=True)
            shutil.rmtree(environment)


if __name__ == "__main__":
    main(sys.argv[1:] or [sys.executable])
