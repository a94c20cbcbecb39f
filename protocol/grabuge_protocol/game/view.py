"""What one seat can see."""

from typing import NamedTuple


class Magazine(NamedTuple):
    """A team's magazine: its face-up card ("" once it is empty) and its size with that card."""

    top: str
    size: int


class View(NamedTuple):
    """The `position` line as data. Cards are characters of RANKS, and "" is no cards."""

    seat: int
    turn: int
    phase: str  # "penalty", "play" or "discard"
    hand: str  # ascending
    centre: str  # the top of each pile, ascending
    magazines: tuple[Magazine, Magazine]  # by team
    tables: tuple[tuple[str, ...], ...]  # by seat, then pile a to d, each from bottom to top
    hands: tuple[int, ...]  # how many cards each seat holds
    stock: int
    idle: int

    @property
    def team(self) -> int:
        """This seat's team: its index in `magazines`."""
        return self.seat % 2

    @property
    def players(self) -> int:
        """The number of seats."""
        return len(self.hands)
