"""What a finished search has found out about each option."""

from typing import Literal, NamedTuple

from grabuge_arena.modes.tune.parameters import NumberParameter, Parameter
from grabuge_arena.modes.tune.search import Search
from grabuge_protocol.wire.options import OptionValue

Effect = Literal["matters", "unclear", "seems not to matter"]
Bound = Literal["lower", "upper"] | None

FAILS = "fails at some values"

_CLEAR = 1.1  # the log of a likelihood ratio of 3, for or against an effect
_AT_BOUND = 0.02  # of the range
_Z_95 = 1.96


class Finding(NamedTuple):
    """One option. Its values are given by their indexes in `parameter.values`."""

    parameter: Parameter
    best: int
    effect: Effect  # among the values at which the bot plays
    fails: bool  # whether the bot fails at some of them
    bound: Bound  # the end of its range that it ran into
    history: list[tuple[int, int]]  # the best value after so many deals
    tried: list[tuple[int, int, bool]]  # the deals before, the value, and whether the bot failed
    curve: list[tuple[int, float, float]]  # a value, its Elo against `best`, and the 95% reach

    @property
    def value(self) -> OptionValue:
        """The one to keep."""
        return self.parameter.values[self.best]

    @property
    def tags(self) -> list[str]:
        """The effect or the bound, and any failures, in words."""
        effect = f"ran into its {self.bound} bound" if self.bound else self.effect
        return [effect, *[FAILS] * self.fails]


def find(search: Search) -> list[Finding]:
    """A finding for each parameter, once all the trials are over."""
    estimate, point = search.conclude()
    deals = [sum(search.sizes[:count]) for count in range(len(search.sizes) + 1)]
    findings = []
    for option, (parameter, best) in enumerate(zip(search.parameters, point, strict=True)):
        evidence = estimate.fit.evidence(option, best)
        effect: Effect = "matters" if evidence > 0 else "seems not to matter"
        effect = effect if abs(evidence) > _CLEAR else "unclear"
        failing = [bad.failed for bad in estimate.bad if bad.option == option]
        place = parameter.places[best]
        bound: Bound = None
        at_an_end = isinstance(parameter, NumberParameter) and min(place, 1 - place) <= _AT_BOUND
        if effect == "matters" and at_an_end:
            bound = "lower" if place < 0.5 else "upper"
        history = [(deals[count], x[option]) for count, x in search.history.items()]
        tried = [
            (before, side[option], side in trial.failed)
            for before, trial in zip(deals, search.trials, strict=False)
            for side in trial.duel[:2]
            if side
        ]
        played = [best, *(index for _, index, failed in tried if not failed)]
        elos = (estimate.curves[option] - estimate.curves[option][best]).tolist()
        reaches = (_Z_95 * estimate.fit.errors(option, best)).tolist()
        curve = [
            (index, elos[index], reaches[index])
            for index in range(min(played), max(played) + 1)
            if index == best or not any(index in indexes for indexes in failing)
        ]
        findings.append(
            Finding(parameter, best, effect, bool(failing), bound, history, tried, curve)
        )
    return findings
