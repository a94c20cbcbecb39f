"""A person's seat at the terminal: what they are told, and what they type."""
