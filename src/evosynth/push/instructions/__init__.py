"""Every Push instruction, as data from which the interpreter, the exports and the reference page derive."""
