"""The worker that holds the environment, and the parent that survives it."""
