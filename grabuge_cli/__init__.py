"""The commands and what they draw in a terminal."""
