"""Ways to look at an incident."""
