"""The wildfire incident-command environment."""
