"""Register programs worked out from the examples, by enumerating small terms and fitting them together."""
