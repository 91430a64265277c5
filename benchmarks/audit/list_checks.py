"""Write docs/audit-checks.md from the registry: python -m benchmarks.audit.list_checks"""

import textwrap
from pathlib import Path

from backburn.kit.audit.catalogue import CHECKS
from backburn.kit.audit.report import LACKS
from backburn.kit.core.files import write_text

PATH = Path(__file__).parents[2] / "docs" / "audit-checks.md"
INTRODUCTION = """\
# The audit's checks

<!-- Made by `python -m benchmarks.audit.list_checks`. Edit the check, not this page. -->

An **error** breaks the Gymnasium contract or corrupts training, and its replay proves it. A
**warning** is probably a fault of design, and may be intended. Leave one out with `--ignore NAME`.
[audit.md](audit.md) says how to run them.
"""


def checks_page() -> str:
    levels = ("error", "warning", "note")
    checks = sorted(CHECKS.values(), key=lambda check: (levels.index(check.severity), check.name))
    rows = [f"| [`{c.name}`](#{c.name}) | {c.severity} | {c.fault} |" for c in checks]
    parts = [
        INTRODUCTION.strip(),
        "\n".join(["| check | level | the fault |", "|---|---|---|", *rows]),
    ]
    for check in checks:
        lacks = f" The agent lacks {LACKS[check.lacks]}." if check.lacks else ""
        points = {
            "How it is found": check.method,
            "Why it hurts": check.why + lacks,
            "Fix": check.fix,
        }
        lines = [
            textwrap.fill(
                f"- **{label}.** {text}", 100, subsequent_indent="  ", break_on_hyphens=False
            )
            for label, text in points.items()
        ]
        parts += [f"## {check.name}", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    write_text(PATH, checks_page())
