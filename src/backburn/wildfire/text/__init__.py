"""The text view: a briefing to read, and tool calls to answer it with."""
