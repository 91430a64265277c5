"""The decision problem: starting an incident, orders, observations and reward."""
