"""Training a policy from a log alone."""
