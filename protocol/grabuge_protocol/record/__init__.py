"""One game as data, as versioned text, and played back."""
