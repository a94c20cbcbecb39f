"""An entry's private pack. It holds all of that entry's output, none of another's, and no seed."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.analysis.league import MEANS, SHARES
from grabuge_arena.analysis.wording import CAVEAT, LEGEND, TITLES, describe_moment
from grabuge_arena.config.dates import iso_date
from grabuge_arena.referee.summary import Summary
from grabuge_arena.results.results import Results
from grabuge_arena.schedule import GameId
from grabuge_arena.store.games import Games
from grabuge_arena.web.page import render_page, script_json
from grabuge_arena.web.settings import bot_settings
from grabuge_arena.web.site.deals import Deal
from grabuge_arena.web.site.ladder import SCRIPTS, STYLES, Overview
from grabuge_arena.web.site.logs import read_log, split_log
from grabuge_arena.web.site.output import OutputFolder, digest
from grabuge_arena.web.site.redaction import redacted, seeds_of
from grabuge_arena.web.site.replays import seat_times
from grabuge_arena.web.site.reviews import KeptReviews
from grabuge_arena.workers.events import TimeUse

MOST_FORFEITS = 100  # shown in full, of each kind. The others have their causes in their replays.


class ShownForfeit(NamedTuple):
    """One of the entry's own forfeits."""

    game: Summary
    version: int
    date: str | None
    cause: str
    wire: str
    log: str
    times: str


class Pack:
    """One entry's files."""

    def __init__(
        self, name: str, folder: str, deals: Sequence[Deal], output: OutputFolder, store: Games
    ) -> None:
        """`folder` is its own within `output`, and `deals` are those that it played."""
        self.name, self.deals, self._folder, self._store = name, deals, folder, store
        self.page_file, self.log_file = f"{folder}/index.html", f"{folder}/log.html"
        self.list_file, self.reviews_file = f"{folder}/games.js", f"{folder}/reviews.json"
        self.reviews = KeptReviews(name, output.path / self.reviews_file, deals)

    def replay_file(self, deal: Deal) -> str:
        """Where its replays of a deal are."""
        return f"{self._folder}/{deal.file}"

    def files(self) -> Iterator[str]:
        """The names of all its files."""
        yield from (self.page_file, self.log_file, self.list_file, self.reviews_file)
        yield from map(self.replay_file, self.deals)

    def page(self, overview: Overview, times: Mapping[str, TimeUse]) -> bytes:
        """Its first page. Every deal must have been reviewed."""
        results, name = overview.results, self.name
        counting = {match.key for match in results.matches}
        current = (deal for deal in self.deals if deal.match in counting)
        analysis = self.reviews.analysis(current, times.get(name))
        forfeits = list(self._forfeits())
        faults = Counter(game.reason for _, game, _ in forfeits)
        newest = {
            game.id
            for kind in faults
            for _, game, _ in islice((x for x in forfeits if x[1].reason == kind), MOST_FORFEITS)
        }
        seen = results.last_seen(name)
        return render_page(
            "site/pack.html",
            STYLES,
            (*SCRIPTS, "site/pack.js"),
            loads_scripts=True,
            title=f"{name} in {results.title}",
            league=results.title,
            date=iso_date(overview.date),
            private=True,
            **overview.bot_values(name),
            status=seen.status,
            cause=self._redacted(seen.cause),
            options=bot_settings(results, name) if name in results.names else "",
            build=self._read(results, results.folder.build_log),
            faults=faults,
            forfeits=[self._shown(*each) for each in forfeits if each[1].id in newest],
            most_forfeits=MOST_FORFEITS,
            analysis=analysis,
            means=MEANS,
            shares=SHARES,
            moments=[(x, TITLES[x.kind], describe_moment(x)) for x in analysis.moments],
            caveat=CAVEAT,
            legend=LEGEND,
            redeals=[each for each in overview.redeals if name in each.bots],
            data=script_json(name),
        )

    def _forfeits(self) -> Iterator[tuple[GameId, Summary, int]]:
        for deal in self.deals:
            for leg, game in reversed(list(enumerate(deal.games))):
                if game.offender is not None and game.seats[game.offender] == self.name:
                    yield deal.game_ids[leg], game, deal.versions[self.name]

    def _shown(self, game_id: GameId, game: Summary, version: int) -> ShownForfeit:
        cause, (wire, log) = self._store.forfeit(game_id)
        facts = self._store.facts(game_id)
        is_seed = seeds_of(self._store.record(game_id) or b"").__contains__
        return ShownForfeit(
            game,
            version,
            iso_date(facts.date),
            redacted(cause, is_seed),
            redacted(wire, is_seed),
            self._redacted(log),  # It may reach back into earlier games.
            seat_times(facts) if game.reason == "timeout" else "",
        )

    def _redacted(self, text: str) -> str:
        """Its records are read only if the text holds a number that could be a seed."""
        return redacted(text, lambda number: number in self._seeds)

    @cached_property
    def _seeds(self) -> set[str]:
        records = (self._store.record(game) for deal in self.deals for game in deal.game_ids)
        return {seed for record in records for seed in seeds_of(record or b"")}

    def log_key(self, overview: Overview) -> str:
        """It changes whenever `log_page` would."""
        path = overview.results.folder.log(self.name)
        stat = path.stat() if path.exists() else None
        log = stat and (stat.st_size, stat.st_mtime_ns)
        return digest((self.name, overview.results.title, log, [deal.key for deal in self.deals]))

    def log_page(self, overview: Overview) -> bytes:
        """Its standard error by game, less the games of deals that are not whole."""
        results = overview.results
        games = {game.id: game for deal in self.deals for game in deal.games}
        sections = split_log(self._read(results, results.folder.log))
        played = {place[0] for place in sections if place}
        shown = [
            (place and games[place[0]], place and place[1], self._redacted(text))
            for place, text in sections.items()
            if place is None or place[0] in games
        ]
        return render_page(
            "site/log.html",
            STYLES,
            (),
            title=f"The log of {self.name} in {results.title}",
            name=self.name,
            sections=shown,
            held=len(played - games.keys()),
        )

    def _read(self, results: Results, path_of: Callable[[str], Path]) -> str:
        others = (name for name in {*results.entered, *results.histories} if name != self.name)
        return read_log(path_of(self.name), map(path_of, others))
