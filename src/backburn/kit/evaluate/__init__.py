"""Judge policies on fixed seeds, and say which differences are real."""
