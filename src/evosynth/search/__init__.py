"""The one search loop. It sees genomes as arrays and an error matrix, never a particular machine."""
