"""A Grabuge bot that searches. The kit lists the ways to play a turn, and `judge` chooses one.

docs/python-kit.md, in Grabuge's manual, describes `best_plans`, `View` and `Outcome`.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise

from grabuge_bots import Bot, Option, Outcome, Request, best_plans, serve
from grabuge_protocol import RANKS, View

# A plan plays the magazine card, or empties the hand and draws, or ends the turn.
GAINS = {"magazine": 1.5, "draw": 1.0, "end": 0.0}


def judge(view: View, outcomes: Sequence[Outcome], threat: float) -> list[float]:
    """What each outcome is worth to the team, in magazine cards. Improve this."""
    their_card = view.magazines[1 - view.team].top
    return [
        GAINS[outcome.kind]
        - 0.2 * len(outcome.hand)
        - 0.08 * sum(map(breaks, outcome.piles))
        - threat * 0.5 ** distance(outcome.centre, their_card)
        for outcome in outcomes
    ]


@lru_cache(maxsize=10_000)
def breaks(pile: str) -> int:
    """How many cards lie on one that they neither match nor lead to, as a 7 does a 7 or an 8."""
    return sum(
        RANKS.index(under) - RANKS.index(card) not in (0, 1) for under, card in pairwise(pile)
    )


@lru_cache(maxsize=10_000)
def distance(centre: str, card: str) -> int:
    """How many cards must go to the centre before it takes `card`."""
    rank = RANKS.index(card)
    return min(rank - 1 - top for top in (-1, *map(RANKS.index, centre)) if top < rank)


class Mine(Bot):
    name = "mine"
    # Try --option Threat=0, or let `grabuge-arena tune` find a value.
    options = (Option.spin("Threat", 60, 0, 300), Option.spin("Nodes", 100, 1, 100_000))

    def choose(self, request: Request) -> Sequence[str]:
        threat, nodes = int(request.options["Threat"]) / 100, int(request.options["Nodes"])
        [plan] = best_plans(request, 1, judge=partial(judge, threat=threat), nodes=nodes)
        request.info(f"value {plan.value:+.2f}")  # A replay shows this beside the moves.
        return plan.moves


if __name__ == "__main__":
    serve(Mine())
