"""The rules: cards, settings, the seeded deal, the state and a seat's view of it."""
