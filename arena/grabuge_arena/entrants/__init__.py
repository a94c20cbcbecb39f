"""Building a bot, and telling whether it is still the one that played. See docs/versions.md.

`scan` finds the files that make a bot, `generated` learns which of them its build or the bot itself
writes, `fingerprint` compares what is left, and `numbering` says which version that makes it.
"""
