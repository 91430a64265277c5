"""Driving the environment, and keeping what came of it."""
