"""Serving any Gymnasium environment over OpenEnv and MCP. Its interface is `backburn serve`."""

__all__: list[str] = []
