"""From evolved programs to source code, through one small structured form."""
