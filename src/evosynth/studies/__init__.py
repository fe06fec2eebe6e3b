"""Experiments: problems, treatments and seeds."""
