"""Judge policies on fixed seeds, and say which differences are real."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from backburn.kit.evaluate.comparing import compare
    from backburn.kit.evaluate.failure import RunError
    from backburn.kit.evaluate.judging import evaluate
    from backburn.kit.evaluate.llm.endpoint import LanguageModel

__all__ = ["LanguageModel", "RunError", "compare", "evaluate"]

_HOMES = {
    "LanguageModel": "llm.endpoint",
    "RunError": "failure",
    "compare": "comparing",
    "evaluate": "judging",
}


def __getattr__(name: str) -> Any:
    # Workers, and all who want only the seeds, import this package too.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
