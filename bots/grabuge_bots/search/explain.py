"""A plan in words, for `info`."""

from grabuge_bots.search.outcome import DRAW, MAGAZINE, Plan
from grabuge_bots.search.plan import WON
from grabuge_bots.search.plays import team_piles
from grabuge_bots.search.reach import BIT, dig, ranks, wanted, way_to
from grabuge_protocol import RANKS, View


def explain(plan: Plan, view: View) -> str:
    """What the plan achieves, and what it leaves the opponents."""
    kind, kept, centre, _, _ = plan.outcome
    if plan.value == WON:
        return "plays the last magazine card"
    if kind == MAGAZINE:
        aim = f"reaches the magazine's {view.magazines[view.team].top}"
    elif kind == DRAW:
        aim = "empties the hand for new cards"
    else:
        theirs = plan.moves[0][1] if view.phase == "penalty" else view.magazines[1 - view.team].top
        cards = _lacking(theirs, centre, team_piles(view, view.seat + 1))
        aim = f"keeps {kept}" if kept else "ends the turn"
        aim += f"; the opponents need {cards or 'no hidden card'} to reach their {theirs}"
    return f"{aim}; value {plan.value:+.2f}, nodes {plan.nodes}"


def _lacking(card: str, centre: str, piles: tuple[str, ...]) -> str:
    """The ranks that a hand must supply for `piles` to reach `card`."""
    takes, cards = wanted(centre), ""
    way = way_to(BIT[card], takes)
    for rank in RANKS:
        if BIT[rank] & way & ~dig(takes, ranks(cards), piles):
            cards += rank
    return cards
