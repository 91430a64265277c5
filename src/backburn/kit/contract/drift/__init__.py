"""Saying what differs between a lock and its replay, and why."""
