"""`planner`, `expert` and `master`: one search, with a judge written by hand or a learned one.

The search, and NumPy, are too slow to load for the handshake or on the clock. So they are imported
where they are used, and `new_game` is the first to use them.
"""

from __future__ import annotations

from functools import cache, partial

from grabuge_bots import Bot, NewGame, Option, Request
from grabuge_bots.search.outcome import END, Outcome
from grabuge_protocol import Game, Rules, View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from grabuge_bots.learned.network import Network
    from grabuge_bots.search.plan import Judge, MakeJudge
    from grabuge_protocol.wire.options import OptionValue

    Options = Mapping[str, OptionValue]

# In magazine cards, for playing on. `expert` waits on a route only if taking it would be ruinous,
# and `master` whenever its network sees a clear gain: see "Waiting" in docs/training.md.
IMPATIENCE = {"expert": 3, "master": 0.25}


class SearchingBot(Bot):
    """Searches its turn up to the next hidden card, and sends the best plan as one reply."""

    options: Sequence[Option] = (Option.spin("Nodes", 200, 1, 100_000),)

    def judge(self, options: Options, view: View, rules: Rules) -> Judge:
        """The judge of the outcomes that `view` can lead to."""
        raise NotImplementedError

    def default_judge(self, view: View, rules: Rules) -> Judge:
        """The judge with every option at its default."""
        return self.judge({option.name: option.default for option in self.options}, view, rules)

    def new_game(self, start: NewGame) -> None:
        self._plan(_any_view(), Rules(), self.default_judge, 1, 0)

    def choose(self, request: Request) -> tuple[str, ...]:
        judge, nodes = partial(self.judge, request.options), int(request.options["Nodes"])
        moves, reason = self._plan(request.view, request.rules, judge, nodes, request.time)
        request.info(reason)
        return moves

    def _plan(
        self, view: View, rules: Rules, judge: MakeJudge, nodes: int, time: int
    ) -> tuple[tuple[str, ...], str]:
        from grabuge_bots.search.explain import explain
        from grabuge_bots.search.plan import clock_share_used, find_plans

        [plan] = find_plans(view, rules, judge, nodes, clock_share_used(time))
        return plan.moves, explain(plan, view)


class PlannerBot(SearchingBot):
    """Plays the plan that a few rules of thumb value most."""

    name = "planner"
    options = (
        *SearchingBot.options,
        # The judge's weights, in hundredths of a magazine card. docs/bots.md explains each.
        Option.spin("Threat", 100, 0, 300),
        Option.spin("Prospect", 33, 0, 120),
        Option.spin("NewHand", 60, 0, 200),
        Option.spin("KeptHand", 50, 0, 200),
        Option.spin("HandCard", 12, 0, 40),
        Option.spin("HeldRank", 3, 0, 12),
        Option.spin("PlayableRank", 6, 0, 20),
        Option.spin("Disorder", 100, 0, 300),
    )

    def judge(self, options: Options, view: View, rules: Rules) -> Judge:
        from grabuge_bots.search.handmade import make_judge

        return make_judge(options, view, rules)


class ExpertBot(SearchingBot):
    """Plays the plan that its network values most."""

    name = "expert"

    def judge(self, options: Options, view: View, rules: Rules) -> Judge:
        return _learned_judge(self.name, view, rules)


class MasterBot(SearchingBot):
    """Plays the plan that a larger, better trained network values most."""

    name = "master"

    def judge(self, options: Options, view: View, rules: Rules) -> Judge:
        return _learned_judge(self.name, view, rules)


def _learned_judge(name: str, view: View, rules: Rules) -> Judge:
    learned, impatience = shipped_network(name).judge(view, rules), IMPATIENCE[name]

    def judge(outcomes: Sequence[Outcome]) -> list[float]:
        values = zip(outcomes, learned(outcomes), strict=True)
        return [value + impatience * (outcome[0] != END) for outcome, value in values]

    return judge


@cache
def _any_view() -> View:
    return Game(Rules(), 0).view()


@cache
def shipped_network(name: str) -> Network:
    """The network of the built-in called `name`."""
    from grabuge_bots.learned.network import SHIPPED, Network

    return Network.load(SHIPPED[name])
