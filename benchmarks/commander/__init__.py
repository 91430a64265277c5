"""Training the commander that ships as `--policy learned`."""
