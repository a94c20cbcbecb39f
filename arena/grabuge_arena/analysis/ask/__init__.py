"""Putting single positions to a bot, outside any game."""
