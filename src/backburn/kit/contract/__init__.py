"""Pin an environment in a file, and say later what has drifted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from backburn.kit.contract.locking import lock
    from backburn.kit.contract.verifying import verify

__all__ = ["lock", "verify"]

_HOMES = {"lock": "locking", "verify": "verifying"}


def __getattr__(name: str) -> Any:
    # Pytest imports this package at every start, for the plugin.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
