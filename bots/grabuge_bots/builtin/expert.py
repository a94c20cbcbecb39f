"""The search, with a judge learned by self-play."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from grabuge_bots import NewGame
from grabuge_bots.builtin.searching import SearchingBot
from grabuge_bots.search.plan import END, Judge, Outcome
from grabuge_protocol import Rules, View

if TYPE_CHECKING:
    from grabuge_bots.learned.network import Network

# In magazine cards, for playing on. The network likes to sit on a route that it could take, and two
# bots that both wait make a long game. With this, it waits only if playing on would be ruinous.
_IMPATIENCE = 3


class ExpertBot(SearchingBot):
    """Plays the plan whose outcome its network values most."""

    name = "expert"

    def new_game(self, start: NewGame) -> None:
        _network()  # NumPy is too slow to load for the handshake, or on the clock.

    def judge(self, view: View, rules: Rules) -> Judge:
        learned = _network().judge(view, rules)

        def judge(outcomes: Sequence[Outcome]) -> list[float]:
            values = zip(outcomes, learned(outcomes), strict=True)
            return [
                value if outcome[0] == END else value + _IMPATIENCE for outcome, value in values
            ]

        return judge


@cache
def _network() -> Network:
    from grabuge_bots.learned.network import Network

    return Network.load()
