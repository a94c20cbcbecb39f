"""`python -m grabuge_bots.training` makes the weights of `expert`. See docs/training.md."""
