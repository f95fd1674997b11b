"""What the system, browser and cluster tests and the benchmarks share."""
