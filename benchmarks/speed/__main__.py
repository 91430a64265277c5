"""Print the whole table of docs/results/speed.md in Markdown."""

import argparse
from pathlib import Path

from backburn.wildfire import bench
from benchmarks.speed import automaton, evaluation, free_burn, large_map

PARTS = ("own", "eval", "pytorchfire", "pyretechnics", "memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="reference data")
    parser.add_argument("--seconds", type=float, default=25.0, help="of timed loops in each part")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    given = parser.parse_args()
    parts = {
        "own": lambda: list(bench.measure(given.seconds, cold=True).figures),
        "eval": evaluation.measure,
        "pytorchfire": lambda: automaton.measure(given.seconds),
        "pyretechnics": lambda: free_burn.measure(given.shared, given.seconds),
        "memory": lambda: large_map.measure(given.shared),
    }
    figures = [figure for name in given.only for figure in parts[name]()]
    print(bench.Report(tuple(figures)).to_markdown())


if __name__ == "__main__":
    main()
