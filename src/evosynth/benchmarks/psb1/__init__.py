"""The 29 problems of the General Program Synthesis Benchmark Suite (Helmuth and Spector, 2015)."""
