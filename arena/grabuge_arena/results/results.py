"""Reading stored results. This works during a run, and starts no bot."""

import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grabuge_arena.config.bot import named_bot
from grabuge_arena.config.dates import iso_date
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import GameSettings
from grabuge_arena.entrants.prepare import NO_ENTRY, UNREADABLE
from grabuge_arena.events import TimeUse
from grabuge_arena.referee.game import Evidence
from grabuge_arena.referee.summary import Summary
from grabuge_arena.results.rows import Absent, BotState, Status
from grabuge_arena.schedule import BotVersion, GameId, parse_game_id
from grabuge_arena.store import Store, read_store
from grabuge_arena.store.catalog import RunBot
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.games import GameFacts, Games
from grabuge_protocol import GrabugeError
from grabuge_protocol.record.metrics import Metrics
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.reader import read_record
from grabuge_protocol.text import printable, quoted

if TYPE_CHECKING:
    from grabuge_arena.results.standings import Standings

_STATUSES: dict[str, Status] = {"broken": "stale", "benched": "benched"}
_UNSEEN = RunBot(None)
_UNPLAYED = "no run has reached its games yet"


class Forfeit(NamedTuple):
    """A game that was lost by a fault."""

    game: Summary
    seat: int
    cause: str
    evidence: Evidence
    facts: GameFacts


def find_results(
    source: League | str | os.PathLike[str], out: str | os.PathLike[str] | None
) -> tuple[ResultsFolder, League | None]:
    """The folder that `Results.open` reads, which may hold no game yet, and its league if known."""
    if isinstance(source, League) or not os.path.isdir(source):
        league = source if isinstance(source, League) else League.load(source, to_play=False)
        return ResultsFolder.of(league, out), league
    if out is not None:
        raise GrabugeError(f"{source} is a results folder already: leave out `out=`")
    return ResultsFolder(Path(source)), None


class Results:
    """The games that counted when it was opened: those among the bots' current versions.

    It holds no file open between calls, so it needs no closing. Only `open`, `standings`, `games`
    and `record` are public.
    """

    def __init__(
        self, folder: ResultsFolder, league: League | None, date: float = math.inf
    ) -> None:
        """The bots are those of `league`, or else those of the last run. See `at` for `date`."""
        self.folder, self.league, self._date = folder, league, date
        self._file = folder.database.absolute()
        with read_store(folder.database) as store:
            catalog, games = store
            if not (stored := catalog.settings()):
                raise GrabugeError(
                    f"there are no results in {folder.path} yet:"
                    " `grabuge-arena run` plays the league"
                )
            self.stored, self.settings = stored, stored.applied_to(GameSettings())
            self.histories = {name: bot for name, bot in catalog.bots().items() if bot.current}
            self.run = catalog.last_run(date)  # None in format 1
            self._last_record = games.last_record()
            self._bots = dict(self.run.bots) if self.run else dict.fromkeys(self.histories, _UNSEEN)
            self.unmoved: dict[str, RunBot] = {}  # bots whose owner is uncertain, and has no pack
            if date < math.inf:
                self._go_back(catalog.run_dates())
                self._last_record = games.last_record_by(date)
            elif league:
                # An earlier release let an entry choose its name. The next run moves those games.
                known = [x.version for x in self.histories.values() if x.version]
                if set(league.entries) - self._bots.keys() and not any(x.digest for x in known):
                    self.unmoved = {x: y for x, y in self._bots.items() if x in self.histories}
                self._bots = _league_bots(league, self._bots)
                self.unmoved = {x: y for x, y in self.unmoved.items() if x not in self._bots}
                self._bots |= self.unmoved
            self.entered = list(self._bots)
            self.names = [name for name in self.entered if name in self.histories]
            versions = {x: BotVersion(x, self.histories[x].current) for x in self.names}
            sides = store.matches(self.names)
            self.matches = stored.matches(sides, versions)
        self._inode = self._file.stat().st_ino

    def _go_back(self, run_dates: list[float]) -> None:
        if self.run is None:
            first = f"its first dated run is of {iso_date(run_dates[0])}" if run_dates else ""
            raise GrabugeError(
                f"{self.folder.path} has no results as of {iso_date(self._date)}:"
                f" {first or 'format 1 kept no dates'}"
            )
        self.histories = {
            name: replace(self.histories[name], current=bot.version)
            for name, bot in self.run.bots.items()
            if bot.version
        }

    def at(self, date: float) -> "Results":
        """The bots, versions and games that counted then. Raises GrabugeError if none did."""
        return Results(self.folder, self.league, date)

    @staticmethod
    def open(
        source: League | str | os.PathLike[str], *, out: str | os.PathLike[str] | None = None
    ) -> "Results":
        """The results of a league, a league file or a results folder. Raises GrabugeError."""
        return Results(*find_results(source, out))

    @property
    def title(self) -> str:
        """The league's name."""
        if self.league:
            return self.league.name
        return str(self.run.league["name"]) if self.run else printable(self._file.parent.stem)

    @contextmanager
    def store(self) -> Iterator[Store]:
        """The file, for one more reading."""
        if not self._file.exists() or self._file.stat().st_ino != self._inode:
            raise GrabugeError(
                f"the results in {self.folder.path} have been moved or set aside: open them again"
            )
        with read_store(self._file) as store:
            yield store

    def standings(self, anchor: str | None = None) -> "Standings":
        """Rate the games. An `anchor` takes the place of the league's."""
        return self._standings(self.anchor(anchor), {name: name for name in self.entered})

    @property
    def shown(self) -> Mapping[str, str]:
        """The label of each bot that pages may show, whether or not it is still in the league."""
        kept = self.run.league.get("labels") if self.run else None
        labels: Mapping[str, str] | None = self.league.labels if self.league else kept  # a roster's
        return {x: x for x in (*self.histories, *self.entered)} if labels is None else labels

    def labelled_standings(self) -> "Standings":
        """Those of the bots that are `shown`, by their labels."""
        return self._standings(self.anchor(), self.shown)

    def _standings(self, anchor: str | None, labels: Mapping[str, str]) -> "Standings":
        from grabuge_arena.ratings.tally import RatedGame
        from grabuge_arena.results.standings import compute_standings  # loads NumPy

        bots = {name: bot for name, bot in self._bots.items() if name in labels}
        clocks = {name: self.clock(name) for name in self.names if name in labels}
        differ = len(set(clocks.values())) > 1
        states = {
            labels[name]: BotState(
                self.histories[name].current,
                _STATUSES.get(bots[name].status, "ok"),
                builtin=self.histories[name].builtin_entry,
                time=clocks[name] if differ else None,
            )
            for name in clocks
        }
        seated = ((x, tuple(labels.get(name, "") for name in x.seats)) for x in self.iter_games())
        games = (
            RatedGame(x.deal, seats, x.winner, x.offender) for x, seats in seated if all(seats)
        )
        with self.store() as store:
            played = store.games.bots(self._last_record)
            finals = store.final_matches(self._last_record)
        absent = [
            Absent(labels[name], bot.cause, bot.summary)
            if bot.summary
            else Absent(labels[name], _UNPLAYED, _UNPLAYED)
            for name, bot in bots.items()
            if name not in played
        ]
        selected = any(match.key in finals for match in self.matches)
        anchor = anchor and labels.get(anchor)
        shared = self.stored.cards == "shared"
        return compute_standings(
            states, games, states, absent, selected=selected, shared=shared, anchor=anchor
        )

    def anchor(self, typed: str | None = None) -> str | None:
        """The bot that this names, or else the league's anchor, if it has one."""
        if typed is None:
            kept = self.run.league.get("anchor") if self.run else None
            return self.league.anchor if self.league else kept
        return named_bot(str(typed), self.entered, "--anchor")

    def clock(self, name: str) -> str:
        """The clock of a bot's current version, as in a league file."""
        history = self.histories[name]
        keys = history.versions[history.current].keys or {}
        return str(keys.get("time") or self.settings.clock)

    def last_seen(self, name: str) -> RunBot:
        """What became of a bot or an entry in the last run."""
        return self._bots.get(name, _UNSEEN)

    def games(self, bot: str | None = None) -> list[Summary]:
        """Every game, or those in which `bot` plays. The two games of a deal are adjacent."""
        return list(self.iter_games(bot))

    def record(self, game_id: str) -> Record:
        """The record of any stored game, even one that no longer counts."""
        return read_record(self.record_text(game_id), f"game {game_id}")

    def iter_games(self, bot: str | None = None) -> Iterator[Summary]:
        """`games`, one at a time."""
        return (game for _, _, game in self._games(bot))

    def named(self, bot: str | None) -> str | None:
        """The bot that is meant, if one is given. Raises GrabugeError if there is no such bot."""
        return None if bot is None else named_bot(str(bot), self.entered, "`bot=`")

    def _games(
        self, bot: str | None, *, forfeits_only: bool = False
    ) -> Iterator[tuple[Games, GameId, Summary]]:
        """Each game, with the open table in which to look up more of it."""
        bot = self.named(bot)
        bots = {x.key: x.bots for x in self.matches if bot is None or bot in x.bots}
        with self.store() as (_, games):
            for game_id, game in games.of_matches(
                bots, self._last_record, forfeits_only=forfeits_only, date=self._date
            ):
                yield games, game_id, game

    def iter_record_texts(self, bot: str | None = None) -> Iterator[tuple[Summary, bytes]]:
        """`games`, one at a time, each with the text of its record."""
        return ((game, games.record(game_id) or b"") for games, game_id, game in self._games(bot))

    def forfeits(self, bot: str | None = None) -> Iterator[Forfeit]:
        """Every forfeit, or those by `bot`, in the order of `games`."""
        bot = self.named(bot)
        for games, game_id, game in self._games(bot, forfeits_only=True):
            if game.offender is not None and bot in (None, game.seats[game.offender]):
                yield Forfeit(game, game.offender, *games.forfeit(game_id), games.facts(game_id))

    def record_text(self, game_id: str) -> bytes:
        """The text of a `record`."""
        parsed = parse_game_id(str(game_id))
        with self.store() as store:
            text = store.games.record(parsed) if parsed else None
        if text is None:
            raise GrabugeError(
                f"{self.folder.path} holds no game {quoted(str(game_id))}:"
                " `grabuge-arena export` lists the ids"
            )
        return text

    def iter_facts(self, bot: str | None = None) -> Iterator[tuple[Summary, GameFacts]]:
        """`games`, one at a time, each with its date and times."""
        return ((game, games.facts(game_id)) for games, game_id, game in self._games(bot))

    def metrics(self) -> dict[str, Metrics]:
        """What each bot reported with `info metric`, if anything. This reads no record."""
        with self.store() as store:
            return store.games.metrics({match.key for match in self.matches}, self._last_record)

    def time_use(self) -> dict[str, TimeUse]:
        """By bot. A bot is missing until one of its processes has ended."""
        with self.store() as store:
            uses = store.games.time_use()
        keys = ((name, self.histories[name].current) for name in self.names)
        return {key[0]: uses[key] for key in keys if key in uses}


def _league_bots(league: League, last_run: dict[str, RunBot]) -> dict[str, RunBot]:
    """The league file says which bots there are, and the last run what became of them."""
    bots = {bot.name: last_run.get(bot.name, _UNSEEN) for bot in league.bots}
    for summary, causes in (UNREADABLE, league.unreadable), (NO_ENTRY, league.passed_over):
        bots |= {name: RunBot(None, "broken", summary, cause) for name, cause in causes.items()}
    return bots
