"""Input/output examples in, a short checked Python function out."""
