"""A moment in words, for the terminal and for pages."""

from grabuge_arena.analysis.review import Moment
from grabuge_protocol import parse_position

TITLES = {"win_missed": "Win missed", "route_missed": "Route missed", "route_left": "Route left"}

LEGEND = (
    "A new hand is won by playing the whole hand to the centre, and cards kept are those in hand"
    " after a turn. A route is a line of plays to the magazine's card. Routes and wins missed are"
    " shares of those that the bot had. Routes left are the share of turns in which it let the"
    " opponents reach their card from their table piles, and could have stopped them."
)

CAVEAT = (
    "These are facts, not verdicts. Waiting on a route can be right, as when it would bring the"
    " centre up to the opponents' card. So can leaving them one, to get through the hand."
)


def describe_moment(moment: Moment) -> str:
    """What the seat played, and what it could have."""
    view = parse_position(moment.position)
    card, instead = view.magazines[view.team].top, " ".join(moment.instead)
    played = f"It played {' '.join(moment.played)}"
    if moment.kind == "win_missed":
        return f"{played}. It could have won with {instead}."
    if moment.kind == "route_missed":
        return f"{played}. It could have played its magazine's {card} with {instead}."
    return (
        f"{played}, which lets the opponents reach their magazine card from their table piles"
        f" alone. They could not after {instead}."
    )
