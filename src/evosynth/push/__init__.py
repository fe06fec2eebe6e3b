"""The Push language as Clojush runs it, and PushGP."""

from evosynth.push.matrix import errors
from evosynth.push.own import Char, define
from evosynth.push.program import Program, parse
from evosynth.push.running import State, Step, run, trace

__all__ = ["Char", "Program", "State", "Step", "define", "errors", "parse", "run", "trace"]
