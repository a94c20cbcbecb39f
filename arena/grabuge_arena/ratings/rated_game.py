"""What ratings need to know of a game."""

from typing import NamedTuple


class RatedGame(NamedTuple):
    """One game. Even seats are team 0."""

    deal: str  # shared by the two games of one deal, and by no others
    seats: tuple[str, ...]  # the name of the bot in each seat
    winner: int | None  # a team, or None for a draw
    offender: int | None  # the seat that forfeited
