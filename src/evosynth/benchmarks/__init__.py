"""Published benchmark problems, each with a reference solution and a case generator."""

from evosynth.benchmarks.files import cases_of, find_files, published_cases
from evosynth.benchmarks.problem import Cases, Problem
from evosynth.benchmarks.registry import load, select

__all__ = ["Cases", "Problem", "cases_of", "find_files", "load", "published_cases", "select"]
