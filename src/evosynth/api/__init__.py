"""Settings, the search from examples to a checked function, and saved programs."""
