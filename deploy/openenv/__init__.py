"""The Backburn wildfire, as an OpenEnv environment."""

from .client import WildfireClient

__all__ = ["WildfireClient"]
