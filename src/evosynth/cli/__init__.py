"""The `evosynth` command."""
