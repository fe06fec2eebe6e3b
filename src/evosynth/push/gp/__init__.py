"""PushGP: linear genomes, the genes that they are drawn from, and their variation."""
