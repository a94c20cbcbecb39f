"""`sweep`: a grid of option values and clocks, against the same opponents on the same cards."""
