"""The page of `tune`: each option's value over time, and its effect."""

from collections.abc import Iterable
from typing import NamedTuple

from grabuge_arena.modes.tune.findings import Finding
from grabuge_arena.modes.tune.result import TuneResult
from grabuge_arena.web.page import render_page, write_page

_SIZE = 1000  # of a plot's view box, in both directions
_ELO_SCALES = (25, 50, 100, 200, 400, 800)


class _Plots(NamedTuple):
    """An option's two plots, which have its range as their height. Shapes are SVG paths."""

    finding: Finding
    start: str
    history: str
    tried: str
    failed: str
    curve: str
    band: str


def write_tuning_page(result: TuneResult) -> None:
    """Write it to `result.page`. Raises GrabugeError."""
    # One scale for all the options, so that those which matter most stand out.
    worst = max(-elo for finding in result.findings for _, elo, _ in finding.curve)
    scale = next((scale for scale in _ELO_SCALES if worst <= scale), _ELO_SCALES[-1])
    page = render_page(
        "tuning.html",
        ("page.css", "league.css", "tuning.css"),
        (),
        title=f"Tuning {result.bot}",
        result=result,
        scale=scale,
        plots=[_plots(finding, result.deals, scale) for finding in result.findings],
    )
    write_page(page, result.page)


def _plots(finding: Finding, deals: int, scale: int) -> _Plots:
    def path(points: Iterable[tuple[float, float]], between: str = "L", end: str = "") -> str:
        """Each point is a fraction of the width, and a value."""
        places = ((x, 1 - finding.parameter.fraction(value)) for x, value in points)
        joined = between.join(f"{_SIZE * x:.0f} {_SIZE * y:.0f}{end}" for x, y in places)
        return f"M{joined}" if joined else ""

    def dots(failed: bool) -> str:
        chosen = ((x / deals, value) for x, value, kind in finding.tried if kind == failed)
        return path(chosen, "M", "h0")

    def curve(side: int) -> list[tuple[float, float]]:
        """The Elo runs from -scale to half of scale."""
        return [((elo + side * reach + scale) / scale / 1.5, x) for x, elo, reach in finding.curve]

    return _Plots(
        finding,
        path((x, finding.parameter.origin) for x in (0, 1)),
        path((x / deals, value) for x, value in finding.history),
        dots(False),
        dots(True),
        path(curve(0)),
        path(curve(-1) + curve(1)[::-1]),
    )
