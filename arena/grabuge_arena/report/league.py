"""A league's report."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from grabuge_arena.ratings.partnerships import Partnership
from grabuge_arena.ratings.ranks import RANKING_RULES
from grabuge_arena.ratings.skill import MU
from grabuge_arena.ratings.standings import Standings
from grabuge_arena.report.axis import Axis
from grabuge_arena.report.choice import Choice, choose_games
from grabuge_arena.report.page import render_page, script_json, write_page
from grabuge_arena.report.replay import VIEWER_SCRIPTS, VIEWER_STYLES
from grabuge_arena.report.settings import (
    bot_settings,
    export_command,
    league_settings,
    scheduled_games,
)
from grabuge_arena.results import Results
from grabuge_protocol.wire.messages import FAULTS

MOST_IN_GRID = 20  # bots. A larger league's head to head is shown for one bot at a time.
MOST_OPPONENTS = 60
MOST_PARTNERSHIPS = 40


class Conduct(NamedTuple):
    """A bot's milliseconds a turn, if they are known yet, and its forfeits by kind."""

    name: str
    clock: float | None
    cpu: float | None
    faults: list[tuple[str, int]]


def write_report(results: Results, standings: Standings) -> None:
    """Replace the folder's report."""
    write_page(_report_page(results, standings), results.folder.report)


def _report_page(results: Results, standings: Standings) -> bytes:
    rows = standings.ranked
    ranks = {row.name: rank for rank, row in enumerate(rows)}
    choice = choose_games(results, ranks)
    partnerships = _notable(standings.partnerships)
    conduct = _conduct(results, standings, choice)
    values = standings_values(standings)
    data = {
        "bots": list(ranks),
        "places": [row.rank for row in rows],
        "history": _history(standings),
        "opponents": _opponents(standings, ranks) if len(values["played"]) > MOST_IN_GRID else None,
        "games": [
            [game.id, [ranks[name] for name in game.seats], *game[3:-1]] for game in choice.games
        ],
        "evidence": choice.evidence,
        "command": export_command(results),
    }
    return render_page(
        "report.html",
        (*VIEWER_STYLES, "report.css"),
        (*VIEWER_SCRIPTS, "history.js", "opponents.js", "games.js", "report.js"),
        title=results.title,
        players=results.settings.rules.players,
        matches=len(results.matches),
        scheduled=scheduled_games(results),
        **values,
        in_grid=data["opponents"] is None,
        most_opponents=MOST_OPPONENTS,
        partnerships=partnerships,
        effect_axis=Axis([0, *(end for each in partnerships for end in (each.low, each.high))]),
        conduct=conduct,
        slowest=max((time or 0 for bot in conduct for time in (bot.clock, bot.cpu)), default=0),
        choice=choice,
        command=data["command"],
        settings=league_settings(results),
        options=[(name, text) for name in results.names if (text := bot_settings(results, name))],
        data=script_json(data),
    )


def standings_values(standings: Standings) -> dict[str, Any]:
    """What templates/standings.html needs."""
    rows = standings.ranked
    ends = [end for row in rows for end in (row.skill_low, row.skill_high) if end is not None]
    return {
        "standings": standings,
        "played": [row for row in rows if row.games],
        "ranking_rule": RANKING_RULES[standings.ranked_by],
        "unsettled": {pair.above for pair in standings.unsettled},
        "mean": MU,
        "skill_axis": Axis([MU, *ends]),
    }


def _history(standings: Standings) -> dict[str, Any]:
    """Ratings in hundredths, which are shorter to write."""
    history = standings.history
    pairs = (zip(history.mu[x.name], history.sigma[x.name], strict=True) for x in standings.ranked)
    ratings = [[round(100 * (mu - 3 * sigma)) for mu, sigma in points] for points in pairs]
    return {"games": history.games, "ratings": ratings}


def _opponents(standings: Standings, ranks: Mapping[str, int]) -> list[list[list[int]]]:
    """For each bot, its score against the opponents that are nearest in rank."""
    met = defaultdict(list)
    for (name, other), score in standings.head_to_head.items():
        met[name].append([ranks[other], *score])
    return [
        sorted(sorted(met[name], key=lambda row: abs(row[0] - rank))[:MOST_OPPONENTS])
        for name, rank in ranks.items()
    ]


def _notable(partnerships: tuple[Partnership, ...]) -> list[Partnership]:
    """Those furthest from zero for their intervals, best first."""
    surest = sorted(partnerships, key=lambda x: -abs(x.effect) / max(x.high - x.low, 1e-9))
    return sorted(surest[:MOST_PARTNERSHIPS], key=lambda each: -each.effect)


def _conduct(results: Results, standings: Standings, choice: Choice) -> list[Conduct]:
    uses, conduct = results.time_use(), []
    for row in standings.ranked:
        faults = [(kind, count) for kind in FAULTS if (count := choice.faults[row.name, kind])]
        if (use := uses.get(row.name)) and use.turns:
            scale = 1000 / use.turns
            conduct.append(Conduct(row.name, use.clock * scale, use.cpu * scale, faults))
        else:
            conduct.append(Conduct(row.name, None, None, faults))
    return conduct
