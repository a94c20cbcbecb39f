"""The line protocol: messages to and from text, and the referee's side of a conversation."""
