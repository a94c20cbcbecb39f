"""A league's report: its site in one file, with as many games as fit."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from grabuge_arena.results.results import Results
from grabuge_arena.web.deals import Deal, game_rows
from grabuge_arena.web.output import FORMAT
from grabuge_arena.web.overview import Overview
from grabuge_arena.web.page import packed, write_page
from grabuge_arena.web.replays import Reader, draw_replays, replay_task
from grabuge_arena.web.settings import export_command

MOST_DEALS = 500
MOST_REVIEWED = 50  # the newest deals, whose moments and luck are found
MOST_BYTES = 3_800_000  # of replays
MOST_TURNS = 150_000  # in all. Every run writes a report, and drawing turns is what it costs.
_MOST_FORFEITS = 50  # deals that go first, as examples

_KEPT = re.compile(r'data-file="games/[^"]+">([^<]*) (\S+?)<')


def write_report(results: Results, *, info: bool = False) -> None:
    """Replace the folder's report. With `info` it holds options, `info`, `say` and the wire."""
    info = info or bool(results.league and results.league.report_info)
    reader, kept = Reader(talk=info, wire=info), _kept_replays(results.folder.report)
    with results.store() as store:
        overview = Overview(results, store)
        chosen = _by_priority(overview.deals, {match.key for match in results.matches})[:MOST_DEALS]
        reviewed = sorted(chosen, key=lambda deal: -(deal.date or 0))[:MOST_REVIEWED]
        files, turns, room = {}, MOST_TURNS, MOST_BYTES
        for deal in chosen:
            if (length := sum(game.turns for game in deal.games)) <= turns:
                turns, review = turns - length, deal in reviewed
                key = packed([FORMAT, deal.key, info, review])
                data = (
                    kept.get(key)
                    or (draw_replays(replay_task(store.games, deal, [reader], review)).data[reader])
                )
                if (room := room - len(data)) < 0:
                    break
                files[deal.file] = f"{data} {key}"
    shown = [deal for deal in overview.deals if deal.file in files]
    bots = [(label, "list", overview.bot_part(label)) for label in overview.names]
    files |= {"list": packed(game_rows(shown)), "ladder.js": overview.ladder(bots, list="list")}
    parts = overview.parts(info, len(shown))
    page = overview.page(parts, files, info=info, command=export_command(results))
    write_page(page, results.folder.report)


def _kept_replays(report: Path) -> dict[str, str]:
    """The replays in the last report, by their keys, so that a deal is drawn only once."""
    with suppress(OSError):
        return {key: data for data, key in _KEPT.findall(report.read_text("latin-1"))}
    return {}


def _by_priority(deals: Sequence[Deal], current: set[str]) -> list[Deal]:
    """Examples of each bot's kinds of forfeit, then the deals that count, then the older ones."""

    def faults(deal: Deal) -> list[tuple[str, str]]:
        return [(x.seats[x.offender], x.reason) for x in deal.games if x.offender is not None]

    first = _in_turns(filter(faults, deals), faults)[:_MOST_FORFEITS]
    counting = _in_turns((deal for deal in deals if deal.match in current), lambda x: x.versions)
    return list({deal.file: deal for deal in (*first, *counting, *deals)}.values())


def _in_turns(deals: Iterable[Deal], kinds: Callable[[Deal], Iterable[Hashable]]) -> list[Deal]:
    """A deal of each kind, then a second of each, and so on."""
    seen: Counter[Hashable] = Counter()

    def turn(deal: Deal) -> int:
        seen.update(own := list(kinds(deal)))
        return min(seen[kind] for kind in own)

    return sorted(deals, key=turn)
