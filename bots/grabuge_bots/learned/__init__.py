"""The learned judges: their inputs, network and weights. Not part of the public kit."""
