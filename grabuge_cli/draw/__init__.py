"""Drawing for the terminal, and the text formats of results."""
