"""The 25 problems of PSB2, the Second Program Synthesis Benchmark Suite (Helmuth and Kelly, 2021)."""
