"""What the user asks for: the league file, its entries, and a bot's spec.

docs/league-file.md is the reference.
"""
