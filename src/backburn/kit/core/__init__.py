"""What every tool stands on: naming, making, playing and describing an environment."""
