"""The errors that the project raises on purpose. Any other exception is a bug."""


class GrabugeError(Exception):
    """Bad input or a failed resource. The message names the cause and is fit to show a user."""


class IllegalMoveError(GrabugeError):
    """A move that the rules don't allow in this position."""


class NotAMoveError(IllegalMoveError):
    """A token that is no move in any position."""


class FaultError(GrabugeError):
    """A bot broke the protocol. `reason` is the word that `gameover` gives for it."""

    def __init__(self, reason: str, cause: str) -> None:
        super().__init__(reason, cause)
        self.reason = reason
        self.cause = cause

    def __str__(self) -> str:
        return self.cause


class RecordError(GrabugeError):
    """A record that can't be read, or whose game doesn't follow the rules."""
