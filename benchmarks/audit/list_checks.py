"""Write docs/reference/audit-checks.md from the registry: python -m benchmarks.audit.list_checks"""

import textwrap
from itertools import groupby
from pathlib import Path

from backburn.kit.audit.catalogue import CHECKS
from backburn.kit.core.files import write_text

PATH = Path(__file__).parents[2] / "docs/reference/audit-checks.md"
INTRODUCTION = """\
# The audit's checks

<!-- Made by `python -m benchmarks.audit.list_checks`. Edit the check, not this page. -->

An **error** breaks the Gymnasium contract or corrupts training, and its replay proves it. A
**warning** is probably a fault of design, and may be intended. Leave one out with `--ignore NAME`.
[The guide](../guide/audit.md) says how to run them.
"""


def _filled(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 100, subsequent_indent=indent, break_on_hyphens=False)


def checks_page() -> str:
    levels = ("error", "warning", "note")
    checks = sorted(CHECKS.values(), key=lambda check: (levels.index(check.severity), check.name))
    parts = [INTRODUCTION.strip()]
    for level, alike in groupby(checks, lambda check: check.severity):
        parts.append(f"## {level.capitalize()}s")
        for check in alike:
            points = {"Test": check.method, "Harm": check.why, "Fix": check.fix}
            lines = [_filled(f"- **{label}:** {text}", "  ") for label, text in points.items()]
            parts += [f"### {check.name}", _filled(check.fault), "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    write_text(PATH, checks_page())
