"""Stand-ins for the world round a house, shared by the tests and the benchmarks."""
