"""The fire model beside independent answers. Run `python -m benchmarks.truth`."""
