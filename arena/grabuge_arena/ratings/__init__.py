"""Ratings and tests, as pure functions of results."""
