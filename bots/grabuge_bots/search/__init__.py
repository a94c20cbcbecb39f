"""The search of a turn that the searching bots share. `best_plans` is its public face."""
