"""A trained policy that needs only numpy, and its file."""

from backburn.kit.network.mlp import Network

__all__ = ["Network"]
