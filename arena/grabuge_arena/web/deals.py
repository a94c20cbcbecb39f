"""The deals that may be shown: those of any versions whose cards no game has yet to use."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from grabuge_arena.referee.summary import Summary
from grabuge_arena.results.results import Results
from grabuge_arena.schedule import LEGS, GameId
from grabuge_arena.store import Store
from grabuge_arena.web.output import digest


class Deal(NamedTuple):
    """Both games of a deal. The bots go by their labels."""

    match: str
    number: int
    games: tuple[Summary, ...]
    versions: Mapping[str, int]  # by bot
    date: float | None
    key: str  # of its records and labels. A deal with new cards keeps its ids, and changes this.

    @property
    def id(self) -> str:
        """As users see it."""
        return self.games[0].deal

    @property
    def game_ids(self) -> list[GameId]:
        """Of both games."""
        return [GameId(self.match, self.number, leg) for leg in LEGS]

    @property
    def file(self) -> str:
        """Where its replays are, from a page. static/league.js finds them by a game's id."""
        return f"games/{self.match}/{self.number}.js"


def open_deals(results: Results, store: Store) -> tuple[list[Deal], int]:
    """Those that may be shown, the newest first, and the number that wait for other matches."""
    labels = results.shown
    bots = {x: y for x, y in store.catalog.match_versions().items() if y.keys() <= labels.keys()}
    versions = {key: {labels[name]: n for name, n in x.items()} for key, x in bots.items()}
    stored = store.games.with_dates({key: set(names) for key, names in bots.items()})
    found = []
    for (match, number), group in groupby(stored, lambda game: game.id[:2]):
        if len(legs := list(group)) == len(LEGS):
            last = max(legs, key=lambda leg: leg.record)
            games = tuple(
                leg.summary._replace(seats=tuple(map(labels.__getitem__, leg.summary.seats)))
                for leg in legs
            )
            key = digest(([leg[2:] for leg in legs], games[0].seats))
            found.append((last.record, Deal(match, number, games, versions[match], last.date, key)))
    deals = [deal for _, deal in sorted(found, key=lambda pair: -pair[0])]
    if results.stored.cards == "shared":
        scheduled = {match.key for match in results.matches}
        played = Counter(deal.number for deal in deals if deal.match in scheduled)
        deals = [deal for deal in deals if played[deal.number] == len(scheduled)]
    return deals, len(found) - len(deals)


def game_rows(deals: Iterable[Deal]) -> list[list[Any]]:
    """The list of games, as static/list.js reads it."""
    return [
        [x.id, x.seats, [deal.versions[y] for y in x.seats], *x[3:8], deal.date and int(deal.date)]
        for deal in deals
        for x in deal.games
    ]
