"""The search of a turn that `planner` and `expert` share. Not part of the public kit."""
