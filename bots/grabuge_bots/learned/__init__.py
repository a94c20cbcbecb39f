"""The judge that `expert` learned: features, network and weights. Not part of the public kit."""
