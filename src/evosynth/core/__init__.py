"""What every other package stands on: kernels, raw memory, values, randomness and threads."""
