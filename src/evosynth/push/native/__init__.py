"""The compiled side of Push: the machine's memory, and the helpers that native spellings call."""
