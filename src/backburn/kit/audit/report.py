"""What an audit found, as objects, text and JSON."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from backburn.kit.audit.messages import Claim
from backburn.kit.audit.plots import Chart
from backburn.kit.audit.registry import Check, Severity
from backburn.kit.core.pages import render
from backburn.kit.errors import printable

FORMAT = 1
LACKS = {
    "state": "the information to know better (state)",
    "action": "the means to act better (action)",
    "reward": "a reason to do better (reward)",
}


@dataclass(frozen=True)
class Finding:
    """One fault. `message` is what was seen, and `replay` the source of a script that shows it."""

    check: str
    severity: Severity
    message: str
    why: str
    fix: str
    lacks: str | None
    evidence: dict[str, Any]
    replay: str = field(repr=False)

    def __str__(self) -> str:
        return "\n".join([f"{self.severity}[{self.check}]: {self.message}", *advice(self)])


@dataclass(frozen=True)
class Report:
    """Each check is in just one of `findings`, `passed`, `skipped` (with why) and `ignored`."""

    env: str
    findings: list[Finding]
    passed: list[str]
    skipped: dict[str, str]
    ignored: list[str]
    steps: int
    episodes: int
    seconds: float
    seeds: int = 0
    compared_seeds: int = 0  # on a used instance and on a new one
    depth: int = 0  # the most steps in an episode
    thin: str | None = None  # why play got nowhere, if it did
    _plots: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def to_dict(self) -> dict[str, Any]:
        """What `backburn audit --json` prints."""
        fields = {key: value for key, value in asdict(self).items() if key != "_plots"}
        return {"format": FORMAT, **fields}

    def to_html(self) -> str:
        """One page that needs no other file."""
        return render(
            Path(__file__).with_name("report.html.jinja"),
            title=f"Audit of {self.env}",
            report=self,
            summary=summary(self).removeprefix(f"{plain(self.env)}: ").splitlines(),
            charts={title: Chart(rows) for title, rows in self._plots.items() if rows},
            lacks=LACKS,
            format=FORMAT,
        )

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.findings), "\n".join([*skips(self), summary(self)])])


def finding_of(check: Check, claim: Claim) -> Finding:
    proof = claim.proofs[0]
    evidence = json.loads(json.dumps(claim.evidence, default=float), parse_constant=str)
    message = plain(proof.message)
    return Finding(
        check.name,
        claim.severity,
        message,
        check.why,
        check.fix,
        check.lacks,
        evidence,
        proof.replay,
    )


def plain(text: str) -> str:
    """An environment's words on one line, with nothing that a terminal would obey."""
    return printable(" ".join(text.split()))


def advice(finding: Finding, width: int = 100) -> Iterator[str]:
    lacks = f" The agent lacks {LACKS[finding.lacks]}." if finding.lacks else ""
    for label, text in (("why", finding.why + lacks), ("fix", finding.fix)):
        yield textwrap.fill(text, width, initial_indent=f"  {label}: ", subsequent_indent=" " * 7)


def skips(report: Report) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in report.skipped.items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        yield f"skipped {', '.join(names)}: {reason}"


def summary(report: Report) -> str:
    levels = [finding.severity for finding in report.findings]
    counts = [(levels.count(level), level) for level in ("error", "warning", "note")]
    found = ", ".join(f"{count} {level}{'s' * (count != 1)}" for count, level in counts)
    ignored = f", {len(report.ignored)} ignored" if report.ignored else ""
    return (
        f"{plain(report.env)}: {found}. {len(report.passed)} checks passed, {len(report.skipped)} "
        f"skipped{ignored}. {report.steps:,} steps in {report.episodes:,} episodes, "
        f"{report.seconds:.0f} s.\nIt tried {report.seeds:,} seeds ({report.compared_seeds:,} on "
        f"both a used and a new instance), and went {report.depth:,} "
        f"step{'s' * (report.depth != 1)} deep."
    ) + (f"\nThis is a thin pass: {report.thin}." if report.thin else "")
