"""Building a bot, and telling whether it is still the one that played."""
