"""Backburn: a wildfire incident-command environment, and a kit for any Gymnasium environment."""

__version__ = "0.1.0"
