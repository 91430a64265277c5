"""Rewrite the tables and pictures of docs/results/real-fires.md. Run it on an idle machine."""

import argparse
import tempfile
import warnings
from pathlib import Path

from backburn.kit.errors import InputWarning
from benchmarks.pages import DOCS, replace_table
from benchmarks.real_fires import fires, fuel_break, rates, wind

STUDIES = {
    "wind": wind.masts,
    "windninja": wind.windninja,
    "rates": rates.measured,
    "crowning": rates.partly_crowning,
    "maria": fires.maria,
    "tubbs": fires.tubbs,
    "europe": fires.europe,
    "dogrib": fires.dogrib,
    "break": fuel_break.effect,
    "runs": fuel_break.overhead,
    "memory": fuel_break.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="reference data")
    parser.add_argument("--only", choices=STUDIES, nargs="+", default=list(STUDIES))
    given = parser.parse_args()
    warnings.simplefilter("ignore", InputWarning)
    for name in given.only:
        with tempfile.TemporaryDirectory() as scratch:
            replace_table(
                DOCS / "results/real-fires.md", name, STUDIES[name](given.shared, Path(scratch))
            )


if __name__ == "__main__":
    main()
