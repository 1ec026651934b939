"""Times every op that can be imported, alone. `benchmarks/run --sweep` starts it."""
