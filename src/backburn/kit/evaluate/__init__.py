"""Judge policies on fixed seeds, and say which differences are real."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from backburn.kit.core.failure import RunError

if TYPE_CHECKING:
    from backburn.kit.evaluate.comparing import compare
    from backburn.kit.evaluate.evaluation import evaluate
    from backburn.kit.evaluate.llm.endpoint import LanguageModel

__all__ = ["LanguageModel", "RunError", "compare", "evaluate"]

_HOMES = {
    "LanguageModel": "llm.endpoint",
    "compare": "comparing",
    "evaluate": "evaluation",
}


def __getattr__(name: str) -> Any:
    # Each worker imports this package too.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
