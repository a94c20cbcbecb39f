"""Searching a bot's options. docs/tuning.md describes the method."""
