"""Rewrite docs/reference/constants.md."""

from benchmarks.constants.page import PAGE, render

PAGE.write_text(render(), encoding="utf-8")
