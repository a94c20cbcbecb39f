"""The search, with a judge learned by self-play."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from grabuge_bots import NewGame
from grabuge_bots.builtin.searching import SearchingBot
from grabuge_bots.search.plan import Judge
from grabuge_protocol import Rules, View

if TYPE_CHECKING:
    from grabuge_bots.learned.network import Network


class ExpertBot(SearchingBot):
    """Plays the plan whose outcome its network values most."""

    name = "expert"

    def new_game(self, start: NewGame) -> None:
        _network()  # NumPy is too slow to load for the handshake, or on the clock.

    def judge(self, view: View, rules: Rules) -> Judge:
        return _network().judge(view, rules)


@cache
def _network() -> Network:
    from grabuge_bots.learned.network import Network

    return Network.load()
