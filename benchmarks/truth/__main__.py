"""Run the studies, and rewrite the tables and pictures of docs/results/validation.md."""

import argparse
import warnings
from pathlib import Path

from benchmarks.pages import replace_table
from benchmarks.truth import plots, tables

PAGE = plots.IMAGES.parent / "results/validation.md"


def main() -> None:
    studies = {
        "ellipse": tables.of_ellipses,
        "turning": tables.of_turning_winds,
        "halving": lambda: tables.of_halving(given.shared),
        "patches": tables.of_patches,
        "flammap": lambda: tables.of_flammap(given.shared),
        "crown": lambda: tables.of_crown_fire(given.cache),
        "crowning": lambda: tables.of_crowning(given.shared, given.cache),
        "landscapes": lambda: tables.of_landscapes(given.shared, given.cache),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="reference data")
    kept = Path.home() / ".cache/backburn-peers"
    parser.add_argument("--cache", type=Path, default=kept, help="for pyretechnics' fires")
    parser.add_argument("--only", choices=studies, nargs="+", default=list(studies))
    given: argparse.Namespace = parser.parse_args()
    warnings.filterwarnings("ignore", ".*true north")  # both models count from the grid's
    for name in given.only:
        replace_table(PAGE, name, studies[name]())


if __name__ == "__main__":
    main()
