"""The Push language as Clojush runs it, and PushGP."""

from evosynth.push.matrix import errors
from evosynth.push.program import Program, parse
from evosynth.push.running import State, Step, run, trace

__all__ = ["Program", "State", "Step", "errors", "parse", "run", "trace"]
