"""The results folder: one SQLite file, which is a league's only memory, and the bots' logs."""
