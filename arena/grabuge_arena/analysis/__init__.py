"""Facts about how bots play, each provable from what the seat saw. Nothing here draws."""
