"""The recipe of `expert`: self-play in plain Python, with its lessons kept on disk."""
