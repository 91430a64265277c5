"""What an incident starts from: terrain, fuels, weather and scenarios, given or generated."""
