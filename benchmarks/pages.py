"""Rewriting a table of a page in docs, which a comment there marks."""

import re
from collections.abc import Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"

Table = list[Sequence[str]]  # its headings, and then its rows


def replace_table(page: Path, name: str, rows: Table) -> None:
    lines = (rows[0], ("---",) * len(rows[0]), *rows[1:])
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    print(table, flush=True)
    marker = f"<!-- table: {name} -->\n\n"
    before, after = page.read_text(encoding="utf-8").split(marker)
    page.write_text(before + marker + table + re.sub(r"\A(\|.*\n)*", "", after), encoding="utf-8")
