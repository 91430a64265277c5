"""docs/reference/constants.md, made from the source. Run `python -m benchmarks.constants`."""
