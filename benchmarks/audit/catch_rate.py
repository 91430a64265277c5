"""How many faulty environments the audit catches, beside Gymnasium's and SB3's checkers.

Run it from the repository's root, on a system that can fork:

    python -m benchmarks.audit.catch_rate --out out/catch-rate

Each specimen gets the budget of calls that it declares, so that the table can be repeated.
"""

import argparse
import json
import multiprocessing
import os
import warnings
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from gymnasium.utils.env_checker import check_env as gymnasium_check
from stable_baselines3.common.env_checker import check_env as sb3_check

from backburn.kit.audit import audit
from backburn.kit.audit.catalogue import CHECKS
from backburn.kit.core.files import write_text
from tests.kit.audit.zoo import SPECIMENS, Specimen

PEERS = {"Gymnasium": gymnasium_check, "Stable-Baselines3": sb3_check}


def complain(peer: str, specimen: Specimen, faulty: bool, pipe: Connection) -> None:
    """Send the start of each warning and exception of a checker, in every render mode."""
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    complaints = set()
    for mode in [None, *specimen.cls.metadata["render_modes"]]:
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                env = specimen.maker(faulty)(**({"render_mode": mode} if mode else {}))
                PEERS[peer](env, skip_render_check=mode is None)
            except BaseException as error:
                complaints.add(f"{type(error).__name__}: {str(error)[:30]}")
        complaints |= {str(warning.message)[:40] for warning in caught}
    pipe.send(complaints)


def complaints(peer: str, specimen: Specimen, faulty: bool) -> set[str]:
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=complain, args=(peer, specimen, faulty, theirs))
    process.start()
    process.join(10)
    process.kill()
    return ours.recv() if ours.poll() else {"it hung or died"}


def measure(specimen: Specimen, seconds: float | None) -> dict[str, Any]:
    budget = {"seconds": seconds} if seconds else {"seconds": 1, "steps": specimen.steps}
    faulty, twin = (
        audit(specimen.maker(side), **budget, **specimen.policies(side)).findings
        for side in (True, False)
    )
    # A checker is given any complaint that it does not also make of the twin, whatever it says.
    caught = {
        peer: bool(complaints(peer, specimen, True) - complaints(peer, specimen, False))
        for peer in PEERS
    }
    return {
        "caught": {"Backburn": any(f.check == specimen.check for f in faulty), **caught},
        "faulty": [[f.check, f.severity, f.message] for f in faulty],
        "twin": [[f.check, f.severity, f.message] for f in twin],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, help="a budget of time instead")
    parser.add_argument("--out", type=Path, required=True, help="results found here are reused")
    options = parser.parse_args()
    results = {}
    for specimen in SPECIMENS:
        if not (path := options.out / f"{specimen.name}.json").exists():
            write_text(path, json.dumps(measure(specimen, options.seconds), indent=1))
        results[specimen] = json.loads(path.read_text(encoding="utf-8"))

    tools = ["Backburn", *PEERS]
    print(f"| check | faulty | {' | '.join(tools)} |\n|---|--:|--:|--:|--:|")
    for check in [*CHECKS, "all"]:
        rows = [result for s, result in results.items() if check in (s.check, "all")]
        counts = [str(sum(row["caught"][tool] for row in rows)) for tool in tools]
        print(f"| {check} | {len(rows)} | {' | '.join(counts)} |")
    print("\nmissed:", [s.name for s, r in results.items() if not r["caught"]["Backburn"]])
    twins = {s: [finding[:2] for finding in r["twin"]] for s, r in results.items()}
    print("twins with an error:", [s.name for s in twins if "error" in dict(twins[s]).values()])
    print("twins with the fault's own check:", [s.name for s in twins if s.check in dict(twins[s])])


if __name__ == "__main__":
    main()
