"""Tools for any Gymnasium environment. Nothing here imports one, or numba."""
