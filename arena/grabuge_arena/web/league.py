"""A league's report."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from grabuge_arena.config.dates import iso_date
from grabuge_arena.ratings.skill import MU
from grabuge_arena.results.notes import EFFECT_MEANING, RANKING_RULE
from grabuge_arena.results.results import Results
from grabuge_arena.results.standings import Standings
from grabuge_arena.web.axis import Axis
from grabuge_arena.web.choice import Choice, choose_games
from grabuge_arena.web.page import render_page, script_json, write_page
from grabuge_arena.web.replay import VIEWER_SCRIPTS, VIEWER_STYLES
from grabuge_arena.web.settings import (
    bot_settings,
    export_command,
    league_settings,
    scheduled_games,
)
from grabuge_protocol.wire.messages import FAULTS

MOST_IN_GRID = 20  # bots. A larger league's head to head is shown for one bot at a time.
MOST_OPPONENTS = 60
MOST_IN_FULL = 200  # partnerships, as of 20 bots in pairs. A larger league shows the notable ones.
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
    rows = standings.rows
    ranks = {row.name: rank for rank, row in enumerate(rows)}
    choice = choose_games(results, ranks)
    in_full = len(standings.side_records) <= MOST_IN_FULL
    sides = standings.notable_sides(MOST_IN_FULL if in_full else MOST_PARTNERSHIPS)
    conduct = _conduct(results, standings, choice)
    values = standings_values(standings)
    data = {
        "bots": list(ranks),
        "places": [row.rank for row in rows],
        "opponents": _opponents(standings, ranks) if len(values["played"]) > MOST_IN_GRID else None,
        "games": [
            [game.id, [ranks[name] for name in game.seats], *game[3:-1]] for game in choice.games
        ],
        "played": standings.games,
        "totals": {
            "any": [row.games for row in rows],
            "won": [row.wins for row in rows],
            "lost": [row.losses for row in rows],
            "drawn": [row.draws for row in rows],
            "forfeit": [row.faults for row in rows],
        },
        "evidence": choice.evidence,
        "timeouts": {
            game_id: {"date": iso_date(facts.date), "clocks": facts.clocks, "cpus": facts.cpus}
            for game_id, facts in choice.timeouts.items()
        },
        "command": export_command(results),
    }
    return render_page(
        "report.html",
        (*VIEWER_STYLES, "report.css"),
        (*VIEWER_SCRIPTS, "opponents.js", "links.js", "games.js", "report.js"),
        title=results.title,
        players=results.settings.rules.players,
        matches=len(results.matches),
        scheduled=scheduled_games(results),
        **values,
        in_grid=data["opponents"] is None,
        most_opponents=MOST_OPPONENTS,
        sides=sides,
        most_sides=MOST_PARTNERSHIPS,
        best_partner=standings.best_partner,
        effect_meaning=EFFECT_MEANING,
        effect_axis=Axis(
            [0, *(end for _, _, each in sides if each for end in (each.low, each.high))]
        ),
        conduct=conduct,
        slowest=max((time or 0 for bot in conduct for time in (bot.clock, bot.cpu)), default=0),
        choice=choice,
        fault_kinds=FAULTS,
        command=data["command"],
        settings=league_settings(results),
        options=[(name, text) for name in results.names if (text := bot_settings(results, name))],
        data=script_json(data),
    )


def standings_values(standings: Standings) -> dict[str, Any]:
    """What templates/standings.html needs."""
    rows = standings.rows
    ends = [end for row in rows for end in (row.skill_low, row.skill_high) if end is not None]
    return {
        "standings": standings,
        "played": [row for row in rows if row.games],
        "ranking_rule": RANKING_RULE,
        "unsettled": {above for above, _ in standings.unsettled},
        "mean": MU,
        "skill_axis": Axis([MU, *ends]),
    }


def _opponents(standings: Standings, ranks: Mapping[str, int]) -> list[list[list[int]]]:
    """For each bot, its score against the opponents that are nearest in rank."""
    met = defaultdict(list)
    for (name, other), score in standings.head_to_head.items():
        met[name].append([ranks[other], *score])
    return [
        sorted(sorted(met[name], key=lambda row: abs(row[0] - rank))[:MOST_OPPONENTS])
        for name, rank in ranks.items()
    ]


def _conduct(results: Results, standings: Standings, choice: Choice) -> list[Conduct]:
    uses, conduct = results.time_use(), []
    for row in standings.rows:
        faults = [(kind, count) for kind in FAULTS if (count := choice.faults[row.name, kind])]
        if (use := uses.get(row.name)) and use.turns:
            scale = 1000 / use.turns
            conduct.append(Conduct(row.name, use.clock * scale, use.cpu * scale, faults))
        else:
            conduct.append(Conduct(row.name, None, None, faults))
    return conduct
