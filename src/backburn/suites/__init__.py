"""Fixed sets of incidents on which to report a score."""
