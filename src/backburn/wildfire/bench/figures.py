"""What a benchmark found, and on which machine."""

import contextlib
import os
import platform
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Figure:
    name: str
    measure: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    behind: Mapping[str, float] = field(default_factory=dict)  # what the value was worked out from

    @property
    def met(self) -> bool | None:
        if self.at_least is not None:
            return self.value >= self.at_least
        return None if self.at_most is None else self.value <= self.at_most

    def cells(self) -> tuple[str, ...]:
        """A row under `HEADINGS`."""
        unit = self.unit if self.unit == "×" else f" {self.unit}"
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        target = "".join(f"{sign} {bound:g}{unit}" for sign, bound in bounds if bound is not None)
        verdict = {True: "yes", False: "no", None: ""}[self.met]
        behind = "; ".join(f"{_rounded(value)} {what}" for what, value in self.behind.items())
        return self.measure, _rounded(self.value) + unit, target, verdict, behind


HEADINGS = ("measure", "result", "target", "met", "from")


@dataclass(frozen=True)
class Report:
    figures: tuple[Figure, ...]
    machine: str = field(default_factory=lambda: describe_machine())

    def to_json(self) -> dict[str, Any]:
        figures = [asdict(figure) | {"met": figure.met} for figure in self.figures]
        return {"machine": self.machine, "figures": figures}

    def to_markdown(self) -> str:
        rows = [HEADINGS, ("---",) * len(HEADINGS), *(figure.cells() for figure in self.figures)]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows) + f"\n\n{self.machine}."


def describe_machine() -> str:
    processor = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line.split(":")[1].strip() for line in lines if "model name" in line)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    packages = ", ".join(f"{name} {version(name)}" for name in ("gymnasium", "numpy", "numba"))
    python = f"Python {platform.python_version()}"
    return f"{processor}, {cores} cores, {platform.system()}, {python}, {packages}"


def _rounded(value: float) -> str:
    """Three significant digits, with no exponent."""
    short = float(f"{value:.3g}")
    return f"{short:,.0f}" if short >= 100 else f"{short:g}"
