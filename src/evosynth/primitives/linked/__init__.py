"""Functions that the user links into the function set: C from source or a library, and Python that Numba compiles."""
