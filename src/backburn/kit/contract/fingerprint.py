"""A fingerprint of source that ignores comments, docstrings, layout and Python's version."""

import ast
from pathlib import Path
from typing import Any

from backburn.kit.contract.records import Module
from backburn.kit.contract.views import short_hash

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_UNREAD_FIELDS = ("kind", "type_comment", "type_ignores", "ctx")


def fingerprint(path: Path, in_detail: bool = False) -> Module:
    """`in_detail` adds one for each definition, so that a change can be named."""
    content = path.read_bytes()
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):  # a compiled module
        return Module(fingerprint=short_hash(content))
    definitions = _definitions(tree.body, "") if in_detail else {}
    return Module(fingerprint=short_hash(_canonical(tree)), definitions=definitions)


def _definitions(body: list[ast.stmt], prefix: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for node in body:
        if isinstance(node, ast.ClassDef):
            found |= _definitions(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, _DEFINITIONS):
            found[prefix + node.name] = short_hash(_canonical(node))[:8]
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                found[prefix + target.id] = short_hash(_canonical(node.value))[:8]
    return found


def _canonical(node: Any) -> str:
    """Unlike `ast.dump`, this leaves out empty fields, which each Python adds to."""
    if isinstance(node, list):
        return f"[{','.join(_canonical(item) for item in node if not _says_nothing(item))}]"
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):
        return _canonical_format(node)
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [
        f"{name}={text}"
        for name, value in sorted(ast.iter_fields(node), key=lambda field: field[0])
        if name not in _UNREAD_FIELDS and value is not None and (text := _canonical(value)) != "[]"
    ]
    return f"{type(node).__name__}({','.join(fields)})"


def _canonical_format(node: ast.JoinedStr) -> str:
    # Python 3.12 cuts the literal text of an f-string into other pieces than 3.11 does.
    pieces = [
        str(part.value).replace("{", "{{")
        if isinstance(part, ast.Constant)
        else f"{{{_canonical(part)}}}"
        for part in node.values
    ]
    return "f" + ascii("".join(pieces))


def _says_nothing(node: Any) -> bool:
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )
