"""What the search gives: plans, and the outcomes that a judge values. Both types are public."""

from typing import NamedTuple

# Why a plan stops: a magazine card is turned up, the mover draws and plays on, or the turn is over.
MAGAZINE, DRAW, END = "magazine", "draw", "end"


class Outcome(NamedTuple):
    """The position at which a plan stops, before any hidden card is seen."""

    kind: str  # "magazine", "draw" or "end"
    hand: str
    centre: str
    piles: tuple[str, ...]  # the team's table piles, the mover's four first
    stock: int


class Plan(NamedTuple):
    """One reply, and what the search expects of it."""

    moves: tuple[str, ...]
    outcome: Outcome
    value: float
    nodes: int  # the outcomes that the search judged
