"""A step as a decision: the outlook, places, the facts of each order, and who is asked about."""
