"""Importing OpenEnv's server with nothing that reports home."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

QUIET = {
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


@contextmanager
def offline_imports() -> Iterator[None]:
    """OpenEnv takes a missing Gradio to mean no web page, which also spares seconds and memory."""
    os.environ.update(QUIET)
    hide = "gradio" not in sys.modules
    if hide:
        sys.modules["gradio"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hide:
            del sys.modules["gradio"]
