"""Heavy libraries are extras, imported on use."""

import importlib.util

from backburn.kit.errors import InputError


def require(extra: str, purpose: str, *packages: str) -> None:
    """Say what to install, unless all of an extra's `packages` can be imported."""
    for package in packages:
        if importlib.util.find_spec(package) is None:
            raise InputError(
                f"{purpose} needs {package}, from Backburn's `{extra}` extra: "
                f'in its checkout, run pip install ".[{extra}]"'
            )
