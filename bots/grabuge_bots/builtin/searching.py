"""What `planner` and `expert` have in common: all but the judging of an outcome."""

from time import monotonic

from grabuge_bots import Bot, Option, Request
from grabuge_bots.search.plan import DRAW, MAGAZINE, WON, Judge, Plan, find_plan
from grabuge_bots.search.plays import team_piles
from grabuge_bots.search.reach import BIT, dig, ranks, wanted, way_to
from grabuge_protocol import RANKS, Rules, View

_CLOCK_SHARE = 20  # One request may take this fraction of the clock.


class SearchingBot(Bot):
    """Searches its turn up to the next hidden card, and sends the best plan as one reply."""

    options = (Option.spin("Nodes", 200, 1, 100_000),)

    def judge(self, view: View, rules: Rules) -> Judge:
        """The judge of the outcomes that `view` can lead to."""
        raise NotImplementedError

    def choose(self, request: Request) -> tuple[str, ...]:
        deadline = monotonic() + request.time / 1000 / _CLOCK_SHARE
        nodes = int(request.options["Nodes"])
        plan = find_plan(
            request.view, request.rules, self.judge, nodes, lambda: monotonic() >= deadline
        )
        request.info(_explain(plan, request.view))
        return plan.moves


def _explain(plan: Plan, view: View) -> str:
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
