"""What the games are of: the settings, the bots' versions, the matches and the runs."""

import json
import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from grabuge_arena.config.spec import Sides
from grabuge_arena.store.database import Database
from grabuge_arena.store.errors import require
from grabuge_arena.store.settings import StoredSettings
from grabuge_arena.store.upgrade import unlisted_matches


class Version(NamedTuple):
    """One version of a bot. What an earlier format didn't keep is None."""

    fingerprint: Mapping[str, Any] | None = None  # digests, in place of a snapshot before format 3
    keys: Mapping[str, Any] | None = None  # those of the league file, without `env`
    changed: str | None = None  # what made it a new version
    replaces: bool = False  # No earlier version can come back.
    digest: str | None = None
    snapshot: str | None = None  # its id
    handed_in: float | None = None  # when the arena first saw it


@dataclass(frozen=True)
class BotHistory:
    """A bot's versions, by their numbers from 1."""

    versions: Mapping[int, Version] = field(default_factory=dict)
    current: int = 0  # the number of the one that counts, or 0 before the first
    spent: int = 0  # the highest number whose games have gone to another name

    @property
    def version(self) -> Version | None:
        """The current one."""
        return self.versions.get(self.current)

    @property
    def builtin_entry(self) -> str | None:
        """The built-in that the current version is, if the bot is an entry that only names one."""
        return (self.version.keys or {}).get("builtin_entry") if self.version else None

    def with_version(self, number: int, version: Version) -> "BotHistory":
        """A copy in which this version is the current one."""
        return replace(self, versions={**self.versions, number: version}, current=number)

    def with_new_version(self, version: Version) -> "BotHistory":
        """The same, under the next number."""
        return self.with_version(max([*self.versions, self.spent]) + 1, version)


class RunBot(NamedTuple):
    """What became of a bot in one run."""

    version: int | None  # None if it has never been able to play
    status: str = "ok"  # or "benched" or "broken"
    summary: str = ""  # the cause as a fixed phrase, which may be published
    cause: str = ""


class Run(NamedTuple):
    """One run."""

    started: float
    league: Mapping[str, Any]  # its settings that may differ from run to run
    bots: Mapping[str, RunBot]


class Catalog:
    """The queries of those tables."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def settings(self) -> StoredSettings | None:
        """The seed, rules and clock of the stored games. None before the first run."""
        with self._database.decoding("a setting"):
            rows = self._database.rows("SELECT * FROM settings")
            values = {name: json.loads(text) for name, text in rows}
            return StoredSettings.read(values) if values else None

    def bots(self) -> dict[str, BotHistory]:
        """Every bot that has ever been entered."""
        settings, spent = self.settings(), dict[str, int]()
        for name, number in sorted(settings.former.values() if settings else ()):
            spent[name] = number
        with self._database.decoding("a bot"):
            current = dict(self._database.rows("SELECT * FROM current"))
            versions: dict[str, dict[int, Version]] = {name: {} for name in current}
            for name, number, fingerprint, keys, changed, replaces, *copy in self._database.rows(
                "SELECT * FROM versions ORDER BY bot, version"
            ):
                known = (text and dict(json.loads(text)) for text in (fingerprint, keys))
                versions[name][number] = Version._make((*known, changed, bool(replaces), *copy))
            bots = {x: BotHistory(versions[x], current[x], spent.get(x, 0)) for x in current}
            require(all(not bot.current or bot.version for bot in bots.values()))
            return bots

    def matches(self, names: Iterable[str]) -> list[Sides]:
        """The stored matches among these bots, sorted."""
        present = set(names)
        with self._database.decoding("a match"):
            every = [json.loads(x) for (x,) in self._database.rows("SELECT sides FROM matches")]
            require(all(len(a) == len(b) and {*map(type, a + b)} == {str} for a, b in every))
        return sorted((tuple(a), tuple(b)) for a, b in every if present.issuperset(a + b))

    def match_versions(self) -> dict[str, dict[str, int]]:
        """For the key of each match that has had a game, the version of each of its bots."""
        with self._database.decoding("a match"):
            rows = self._database.rows("SELECT * FROM match_versions")
            listed = {key: dict(json.loads(versions)) for key, versions in rows}
            return {key: x for key, _, x in unlisted_matches(self._database.connection)} | listed

    def run_dates(self) -> list[float]:
        """When each run started, in order."""
        return [date for (date,) in self._database.rows("SELECT started FROM runs ORDER BY id")]

    def last_run(self, by: float = math.inf) -> Run | None:
        """The last that had started `by` then. None before the first run in format 2."""
        with self._database.decoding("a run"):
            for run, started, league in self._database.rows(
                "SELECT * FROM runs WHERE started <= ? ORDER BY id DESC LIMIT 1", by
            ):
                rows = self._database.rows(
                    "SELECT * FROM run_bots WHERE run = ? ORDER BY rowid", run
                )
                # Format 2 also had a status for a bot that played, and might have changed.
                bots = {x[1]: RunBot(*x[2:]) if x[4] else RunBot(x[2]) for x in rows}
                return Run(started, dict(json.loads(league)), bots)
        return None

    def run_setting(self, name: str) -> dict[int, Any]:
        """One of the settings that may differ from run to run, by the id of each that had it."""
        query = "SELECT id, league FROM runs WHERE instr(league, ?) ORDER BY id"
        with self._database.decoding("a run"):
            rows = self._database.rows(query, json.dumps(name))
            return {run: x for run, league in rows if (x := json.loads(league).get(name))}

    def finals(self) -> dict[int, int]:
        """For each run that played a final, by its id, how many places that was for."""
        return self.run_setting("top")

    def start_run(
        self,
        settings: StoredSettings,
        league: Mapping[str, Any],
        bots: Mapping[str, RunBot],
        histories: Mapping[str, BotHistory],
        matches: Iterable[Sides],
    ) -> int:
        """Save all that a run is about to play, or none of it. Gives the run's id."""
        with self._database.transaction() as connection:
            connection.executemany(
                "REPLACE INTO settings VALUES (?, ?)",
                [(name, json.dumps(value)) for name, value in settings._asdict().items()],
            )
            for name, history in histories.items():
                connection.execute("REPLACE INTO current VALUES (?, ?)", (name, history.current))
                if version := history.version:
                    texts = (value and json.dumps(value) for value in version[:2])
                    connection.execute(
                        "REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        (name, history.current, *texts, *version[2:]),
                    )
            connection.executemany(
                "INSERT OR IGNORE INTO matches VALUES (?)", zip(map(json.dumps, matches))
            )
            run = connection.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?)", (time.time(), json.dumps(league))
            ).lastrowid
            connection.executemany(
                "INSERT INTO run_bots VALUES (?, ?, ?, ?, ?, ?)",
                [(run, name, *bot) for name, bot in bots.items()],
            )
        assert run is not None
        return run

    def mark_benched(self, run: int, bot: str, cause: str) -> None:
        """Note that a bot plays no more in the run."""
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE run_bots SET status = 'benched', summary = 'it was benched', cause = ?"
                " WHERE run = ? AND bot = ?",
                (cause, run, bot),
            )
