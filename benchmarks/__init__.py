"""Measurements that run outside CI. See README.md."""
