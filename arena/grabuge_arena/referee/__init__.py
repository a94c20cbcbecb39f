"""One game among players: seating them, their clocks, and its record."""
