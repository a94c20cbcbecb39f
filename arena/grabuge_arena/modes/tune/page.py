"""The page of `tune`: each option's value over time, and its effect."""

from collections.abc import Iterable
from typing import NamedTuple

from grabuge_arena.modes.tune.parameters import ChoiceParameter, origin_index
from grabuge_arena.modes.tune.result import FAILS, Finding, TuneResult
from grabuge_arena.web.page import write_plots
from grabuge_protocol.wire.options import format_value

_SIZE = 1000  # of a plot's view box, in both directions
_ELO_SCALES = (25, 50, 100, 200, 400, 800)
_MOST_LABELS = 9  # beside a plot

_AT_BOUND = "It matters, and its best value may lie beyond the range that was searched."
_TAGS = {  # the style and the meaning of each
    "matters": ("better", "The results are better explained with an effect, by over 3 to 1."),
    "unclear": ("plain", "The games can't yet tell whether it has an effect. More deals would."),
    "seems not to matter": ("plain", "No effect shows. The plot says how large one may be."),
    "ran into its lower bound": ("bound", _AT_BOUND),
    "ran into its upper bound": ("bound", _AT_BOUND),
    FAILS: ("worse", "The bot forfeited or didn't start there, so the search kept away from them."),
}


class _Plots(NamedTuple):
    """An option's two plots, which have its range as their height. Shapes are SVG paths."""

    finding: Finding
    labels: list[str]  # from the top
    shapes: dict[str, str]  # of the plot over time, by their classes
    effect: dict[str, str]


def write_tuning_page(result: TuneResult) -> None:
    """Write it to `result.page`. Raises GrabugeError."""
    # One scale for all the options, so that those which matter most stand out.
    curves = [(elo, reach) for finding in result.findings for _, elo, reach in finding.curve]
    widest = max(max(-elo, 2 * (elo + reach)) for elo, reach in curves)
    scale = next((scale for scale in _ELO_SCALES if widest <= scale), _ELO_SCALES[-1])
    used = {tag for finding in result.findings for tag in finding.tags}
    write_plots(
        result.page,
        "tuning.html",
        title=f"Tuning {result.bot}",
        result=result,
        scale=scale,
        plots=[_plots(finding, result.deals, scale) for finding in result.findings],
        tags={tag: meaning for tag, meaning in _TAGS.items() if tag in used},
        spelt=format_value,
    )


def _plots(finding: Finding, deals: int, scale: int) -> _Plots:
    parameter = finding.parameter
    places = parameter.places

    def path(points: Iterable[tuple[float, int]], between: str = "L", end: str = "") -> str:
        """Each point is a fraction of the width, and the index of a value."""
        steps = (f"{_SIZE * x:.0f} {_SIZE * (1 - places[index]):.0f}{end}" for x, index in points)
        return f"M{joined}" if (joined := between.join(steps)) else ""

    def dots(failed: bool) -> str:
        return path(((x / deals, y) for x, y, kind in finding.tried if kind == failed), "M", "h0")

    def curve(side: int) -> list[tuple[float, int]]:
        """The Elo runs from -scale to half of scale."""
        return [((elo + side * reach + scale) / scale / 1.5, x) for x, elo, reach in finding.curve]

    shapes = {
        "zero": path((x, origin_index(parameter)) for x in (0, 1)),
        "tried": dots(False),
        "tried failed": dots(True),
        "trace": path((x / deals, index) for x, index in finding.history),
    }
    labels = list(map(format_value, parameter.values))[::-1]
    if isinstance(parameter, ChoiceParameter):  # There is nothing between two values.
        bars = "".join(map(path, zip(curve(-1), curve(1), strict=True)))
        effect = {"reach": bars, "dots": path(curve(0), "M", "h0")}
        if len(labels) <= _MOST_LABELS:
            return _Plots(finding, labels, shapes, effect)
    else:
        effect = {"band": path(curve(-1) + curve(1)[::-1]), "trace": path(curve(0))}
    return _Plots(finding, [labels[0], labels[-1]], shapes, effect)
