"""The two lowest rungs of the ladder."""

from grabuge_bots.kit.bot import Bot
from grabuge_bots.kit.request import Request
from grabuge_protocol.game.cards import PILES


class RandomBot(Bot):
    """Any legal move."""

    name = "random"

    def choose(self, request: Request) -> str:
        # Of Random's methods, only `random` promises the same numbers in every Python version.
        return request.legal[int(request.rng.random() * len(request.legal))]


class GreedyBot(Bot):
    """The first legal move to the centre; else the whole hand, high cards first, on short piles."""

    name = "greedy"

    def choose(self, request: Request) -> str | list[str]:
        first, view = request.legal[0], request.view
        if not first.startswith("d"):
            return first
        heights = [len(pile) for pile in view.tables[view.seat]]
        moves = []
        for card in reversed(view.hand):
            pile = heights.index(min(heights))
            heights[pile] += 1
            moves.append(f"d{card}{PILES[pile]}")
        return moves
