"""Finding the lines `NAME = value  # unit[, what]; source` in the model's modules."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WILDFIRE = ROOT / "src/backburn/wildfire"
LAYERS = ("land", "physics", "fleet", "task")

# Layouts of memory, exact conversions, limits on users' files, and scales of observations.
_BOOKKEEPING_MODULES = {
    *("state", "units", "incidents", "features", "planes"),
    *("fuels", "grid", "scenario"),
}
_BOOKKEEPING_NAMES = {"NO_HEAT", "NOWHERE", "NO_UNIT, NO_SUCH_UNIT"}


@dataclass(frozen=True)
class Constant:
    module: str
    name: str
    value: str
    unit: str  # and what it is; empty if the comment is missing or has no source
    source: str


def constants_in(module: str, text: str) -> Iterator[Constant]:
    """Every public number of a module that is not bookkeeping, and every one that has a source."""
    lines = text.splitlines()
    for node in ast.parse(text).body:
        if not isinstance(node, ast.Assign | ast.AnnAssign) or not _is_number(node.value):
            continue
        name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        name = name.strip("()")
        own_lines = lines[node.lineno - 1 : node.end_lineno]
        comment = " ".join(line.partition("#")[2].strip() for line in own_lines)
        unit, _, source = (part.strip() for part in comment.rpartition(";"))
        bookkeeping = module.split("/")[-1] in _BOOKKEEPING_MODULES or name in _BOOKKEEPING_NAMES
        if (unit and _is_source(source)) or not (bookkeeping or name.startswith("_")):
            assert node.value is not None
            value = ast.unparse(node.value).strip("()").replace("np.pi", "π")
            yield Constant(module, name, value, unit, source if unit else "")


def all_constants() -> list[Constant]:
    return [
        constant
        for layer in LAYERS
        for path in sorted((WILDFIRE / layer).glob("*.py"))
        for constant in constants_in(f"{layer}/{path.stem}", path.read_text(encoding="utf-8"))
    ]


def is_documented(constant: Constant) -> bool:
    return bool(constant.unit) and _is_source(constant.source)


def _is_source(words: str) -> bool:
    """A name or a year, or one of the labels that the page explains."""
    labels = ("our assumption", "numerical", "geometry", "definition", "standard", "as in ")
    return any(label in words for label in labels) or words[:1].isupper()


def _is_number(value: ast.expr | None) -> bool:
    """A number or a flat tuple of them. A value derived from other names is no constant."""
    match value:
        case ast.Constant(value=int() | float()) | ast.Attribute(attr="pi"):
            return True
        case ast.UnaryOp(operand=operand):
            return _is_number(operand)
        case ast.BinOp(left=left, right=right):
            return _is_number(left) and _is_number(right)
        case ast.Tuple(elts=parts):
            return all(_is_number(part) and not isinstance(part, ast.Tuple) for part in parts)
    return False
