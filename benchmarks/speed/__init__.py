"""Speed beside other simulators. Run `python -m benchmarks.speed`."""
