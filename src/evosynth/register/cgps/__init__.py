"""Straight-line numeric programs whose genomes are machine code (Nordin and Banzhaf, 1995)."""
