"""Typed operations, each defined once with its Python spelling."""
