"""What an incident starts from: terrain, fuels, weather and scenarios, read or generated."""
