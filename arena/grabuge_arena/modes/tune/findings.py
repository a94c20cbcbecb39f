"""What a finished search has found out about each option."""

from typing import Literal, NamedTuple

from grabuge_arena.modes.tune.parameters import Parameter
from grabuge_arena.modes.tune.search import Search

Effect = Literal["matters", "unclear", "seems not to matter"]

_CLEAR = 1.1  # the log of a likelihood ratio of 3, for or against an effect
_AT_BOUND = 0.02  # of the range
_Z_95 = 1.96


class Finding(NamedTuple):
    """One option."""

    parameter: Parameter
    value: float
    effect: Effect
    bound: float | None  # the end of its range that it ran into
    history: list[tuple[int, float]]  # the best value after so many deals
    tried: list[tuple[int, float, bool]]  # the deals before, the value, and whether the bot failed
    curve: list[tuple[float, float, float]]  # a value, its Elo against `value`, and the 95% reach

    @property
    def note(self) -> str:
        """The effect and the bound, in words."""
        if self.bound is None:
            return self.effect
        return f"ran into its {'lower' if self.bound == self.parameter.low else 'upper'} bound"


def find(search: Search) -> list[Finding]:
    """A finding for each parameter, once all the trials are over."""
    estimate, best = search.conclude()
    deals = [sum(search.sizes[:count]) for count in range(len(search.sizes) + 1)]
    findings = []
    for option, (parameter, index) in enumerate(zip(search.parameters, best, strict=True)):
        values, evidence = parameter.values, estimate.fit.evidence(option, index)
        fails = any(bad.option == option for bad in estimate.bad)
        effect: Effect = "unclear"
        if evidence > _CLEAR or fails:
            effect = "matters"
        elif evidence < -_CLEAR:
            effect = "seems not to matter"
        place = parameter.fraction(values[index])
        bound = None
        if evidence > _CLEAR and min(place, 1 - place) <= _AT_BOUND:
            bound = parameter.low if place < 0.5 else parameter.high
        history = [(deals[count], values[x[option]]) for count, x in search.history.items()]
        tried = [
            (before, values[point[option]], point in trial.failed)
            for before, trial in zip(deals, search.trials, strict=False)
            for point in trial.duel[:2]
            if point
        ]
        played = [values[index], *(value for _, value, failed in tried if not failed)]
        low, high = min(played), max(played)
        elos = (estimate.curves[option] - estimate.curves[option][index]).tolist()
        reaches = (_Z_95 * estimate.fit.errors(option, index)).tolist()
        curve = [x for x in zip(values, elos, reaches, strict=True) if low <= x[0] <= high]
        findings.append(Finding(parameter, values[index], effect, bound, history, tried, curve))
    return findings
