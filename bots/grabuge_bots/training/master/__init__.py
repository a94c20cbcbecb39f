"""The recipe of `master`: compiled self-play, with the luck taken out of its targets."""
