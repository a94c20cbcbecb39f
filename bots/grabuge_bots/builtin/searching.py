"""`planner`, `expert` and `master`: the core's search, with a judge written by hand or learned."""

from collections.abc import Mapping, Sequence
from operator import itemgetter

from grabuge_bots.core.engine import Player
from grabuge_bots.kit.bot import Bot
from grabuge_bots.kit.judges import PLANNER_WEIGHTS, learned, own_search, planner
from grabuge_bots.kit.request import Request
from grabuge_protocol import Option
from grabuge_protocol.wire.options import OptionValue

_NODES = Option.spin("Nodes", 200, 1, 100_000)
_weights_among = itemgetter(*[option.name for option in PLANNER_WEIGHTS])


class SearchingBot(Bot):
    """Searches its turn up to the next hidden card, and sends the best plan as one reply."""

    options: Sequence[Option] = (_NODES, Option.string("Weights", ""))

    def player(self, options: Mapping[str, OptionValue]) -> Player:
        """The judge and the effort that these options ask for."""
        return learned(self.name, str(options.get("Weights", "")), int(options["Nodes"]))

    def _load_options(self, options: Mapping[str, OptionValue]) -> None:
        self.player(options)

    def choose(self, request: Request) -> tuple[str, ...]:
        player = self.player(request.options)
        moves, reason = own_search().reply(request.position, request.rules, player, request.time)
        request.info(reason)
        return tuple(moves.split())


class PlannerBot(SearchingBot):
    """Plays the plan that a few rules of thumb value most."""

    name = "planner"
    options = (_NODES, *PLANNER_WEIGHTS)

    def player(self, options: Mapping[str, OptionValue]) -> Player:
        return planner(_weights_among(options), int(options["Nodes"]))


class ExpertBot(SearchingBot):
    """Plays the plan that its network values most."""

    name = "expert"


class MasterBot(SearchingBot):
    """Plays the plan that a larger, better trained network values most."""

    name = "master"
