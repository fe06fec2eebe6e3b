"""Register programs as self-contained C modules."""
