"""What `analyse` found, for a terminal."""

from collections.abc import Sequence

import click

from grabuge_arena.analysis.league import MEANS, SHARES, BotAnalysis
from grabuge_arena.analysis.rates import Rate
from grabuge_arena.analysis.review import KINDS, Moment
from grabuge_arena.analysis.wording import CAVEAT, LEGEND, TITLES, describe_moment
from grabuge_cli.draw.colour import show, wrapped
from grabuge_cli.draw.columns import table
from grabuge_protocol.text import counted, printable


def show_figures(bots: Sequence[BotAnalysis]) -> None:
    """Tables with a line for each bot, in the order given, and what they mean."""
    for title, names, form in (
        ("In a turn, with 95% intervals; the best bot first", MEANS, (1, ".2f", "")),
        ("Chances", SHARES, (100, ".1f", "%")),
    ):
        rates = [[_with_interval(bot.rates[name], *form) for name in names] for bot in bots]
        _show_table(title, bots, [name.replace("_", " ") for name in names], rates)
    amounts = [
        [f"{bot.counts[name]:,}" for name in ("games", "turns", "routes")]
        + [_milliseconds(bot.clock), _milliseconds(bot.cpu)]
        for bot in bots
    ]
    headings = ["games", "turns", "routes", "clock ms a turn", "CPU ms a turn"]
    _show_table("Play and time", bots, headings, amounts)
    if metrics := [(bot, *item) for bot in bots for item in sorted(bot.metrics.items())]:
        cells = [
            [printable(name), _figure(each.mean), _figure(each.max), f"{each.requests:,}"]
            for _, name, each in metrics
        ]
        owners = [bot for bot, _, _ in metrics]
        _show_table("Metrics", owners, ["metric", "mean", "max", "requests"], cells)
    show(click.style(wrapped(LEGEND), dim=True))
    if undecided := sum(bot.counts["turns_undecided"] for bot in bots):
        turns = counted(undecided, "turn")
        show(wrapped(f"In {turns} a search had too many lines to try, and claims nothing."))


def show_moments(bots: Sequence[BotAnalysis], export: str, *, one_bot: bool) -> None:
    """One bot's moments, or each bot's gravest. `export` starts the command that gives a game."""
    moments = [each for bot in bots for each in (bot.moments if one_bot else bot.moments[:1])]
    if not any(bot.counts["games"] for bot in bots):
        show("\nThere is no game to look at yet: `grabuge-arena run` plays them.")
        return
    if not moments:
        show("\nNo moment was found: no route missed, and none left needlessly.")
        return
    total = sum(bot.counts["routes_missed"] + bot.counts["routes_left"] for bot in bots)
    show(click.style(f"\nMoments worth a look: {len(moments):,} of {total:,}", bold=True))
    show(wrapped(CAVEAT))
    for moment in sorted(moments, key=lambda moment: KINDS.index(moment.kind)):
        _show_moment(moment, export)
    if len(moments) < total:
        show(f"\n{'' if one_bot else '--bot NAME shows more of one bot. '}--json lists them all.")


def _show_moment(moment: Moment, export: str) -> None:
    heading = click.style(f"{TITLES[moment.kind]} by {printable(moment.bot)}", bold=True)
    show(f"\n{heading}, in game {moment.game} after move {moment.move}")
    show(wrapped(describe_moment(moment), "  "))
    show(f"  {moment.position}")
    replay = f"grabuge replay - --move {moment.move} --seat {moment.seat}"
    show(f"  {export} --game {moment.game} | {replay}")


def _show_table(
    title: str, bots: Sequence[BotAnalysis], headings: Sequence[str], cells: Sequence[Sequence[str]]
) -> None:
    lines = [
        {"bot": printable(bot.name), **dict(zip(headings, line, strict=True))}
        for bot, line in zip(bots, cells, strict=True)
    ]
    show(click.style(title, bold=True))
    print(*table(lines, ["bot", "metric"]) if lines else (), "", sep="\n")


def _with_interval(rate: Rate, scale: int, form: str, unit: str) -> str:
    if rate.value is None:
        return "-"
    text = f"{scale * rate.value:{form}}{unit}"
    if rate.low is None or rate.high is None:
        return text
    return f"{text} ({scale * rate.low:{form}}-{scale * rate.high:{form}})"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _milliseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{1000 * seconds:,.2f}"
