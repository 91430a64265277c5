"""Audit the held-out environments through the command line, and run each error's replay.

Give the names of some to run only those.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.audit import held_out

BACKBURN = Path(sys.executable).with_name("backburn")


def findings_of(name):
    seconds = "10" if name == "LateCrash" else "3"
    command = [BACKBURN, "audit", f"{held_out.__file__}:{name}", "--json", "--seconds", seconds]
    return json.loads(subprocess.run(command, capture_output=True).stdout)["findings"]


def replay_fails(finding):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "replay.py")
        script.write_text(finding["replay"], encoding="utf-8")
        return subprocess.run([sys.executable, script], capture_output=True).returncode != 0


def main(names):
    verdicts = Counter()
    for name, env in vars(held_out).items():
        if not hasattr(env, "fault") or (names and name not in names):
            continue
        findings = findings_of(name)
        errors = {f["check"]: replay_fails(f) for f in findings if f["severity"] == "error"}
        if env.fault:
            caught = any(f["check"] in env.fault.split() for f in findings)
            verdict = "caught" if caught else "missed"
        else:
            verdict = "false error" if errors else "clean"
        verdicts[verdict] += 1
        print(f"{name}: {verdict}; errors, and whether their replays fail: {errors}", flush=True)
    print(dict(verdicts))


if __name__ == "__main__":
    main(sys.argv[1:])
