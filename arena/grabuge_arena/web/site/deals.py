"""The deals that may be shown: those of any versions, once both their games are stored.

Until then the cards are a secret, since the other game is played with the same ones.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import LEGS, GameId
from grabuge_arena.store import Store
from grabuge_arena.web.site.output import digest

MOST_GAMES = 100_000  # Of a larger league, only the newest are published.


class Deal(NamedTuple):
    """Both games of a deal."""

    match: str
    number: int
    games: tuple[Summary, ...]
    versions: Mapping[str, int]  # by bot
    date: float | None
    key: str  # of its records. A deal that gets new cards keeps its ids, and changes this.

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
        """Where its replays are, from a page. static/site/replays.js finds them by a game's id."""
        return f"games/{self.match}/{self.number}.js"


def whole_deals(store: Store) -> list[Deal]:
    """All of them, the newest first."""
    versions = store.catalog.match_versions()
    stored = store.games.with_dates({key: set(bots) for key, bots in versions.items()})
    deals = []
    for (match, number), group in groupby(stored, lambda game: game.id[:2]):
        if len(legs := list(group)) == len(LEGS):
            last = max(legs, key=lambda leg: leg.record)
            games = tuple(leg.summary for leg in legs)
            deal = Deal(match, number, games, versions[match], last.date, digest(legs))
            deals.append((last.record, deal))
    return [deal for _, deal in sorted(deals, key=lambda pair: -pair[0])]


def by_bot(deals: Iterable[Deal]) -> dict[str, list[Deal]]:
    """Each bot's deals, in the same order. A bot that has none gets an empty list."""
    found = defaultdict(list)
    for deal in deals:
        for name in deal.versions:
            found[name].append(deal)
    return found


def game_rows(deals: Iterable[Deal]) -> list[list[Any]]:
    """The list of games, as static/site/list.js reads it."""
    return [
        [
            game.id,
            game.seats,
            [deal.versions[name] for name in game.seats],
            game.winner,
            game.reason,
            game.offender,
            game.magazines,
            game.turns,
            deal.date and int(deal.date),
        ]
        for deal in deals
        for game in reversed(deal.games)
    ]
