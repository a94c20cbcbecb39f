"""`python -m grabuge_bots.training` makes the built-in bots' weights. See docs/training.md."""
