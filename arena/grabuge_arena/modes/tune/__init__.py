"""Searching a bot's numeric options. docs/tuning.md describes the method."""
