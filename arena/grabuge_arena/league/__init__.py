"""A league: its file, its schedule, its store, and playing what is missing."""
