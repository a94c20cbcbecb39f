"""What the games are of: the settings, the bots' versions, the matches and the runs."""

import json
import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from grabuge_arena.config.spec import Sides
from grabuge_arena.entrants.fingerprint import Fingerprint
from grabuge_arena.entrants.generated import Generated
from grabuge_arena.entrants.numbering import BotHistory, Version
from grabuge_arena.store.database import Database
from grabuge_arena.store.errors import decode, require
from grabuge_arena.store.settings import StoredSettings
from grabuge_arena.store.upgrade import unlisted_matches


class RunBot(NamedTuple):
    """What became of a bot in one run."""

    version: int | None  # None if it has never been able to play
    status: str = "ok"  # or "doubtful" (it may have changed), "benched" or "broken"
    summary: str = ""  # the cause as a fixed phrase, which may be published
    cause: str = ""


class Run(NamedTuple):
    """One run."""

    started: float
    last_seen: float  # when it ended, or nearly if it was killed
    finished: bool  # False if it was killed, or is still going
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
            values = {name: decode(text) for name, text in rows}
        return StoredSettings.read(values, self._database.path) if values else None

    def bots(self) -> dict[str, BotHistory]:
        """Every bot that has ever been entered."""
        with self._database.decoding("a bot"):
            bots = {
                name: BotHistory({}, current, Generated(**decode(generated)))
                for name, current, generated in self._database.rows("SELECT * FROM current")
            }
            rows = self._database.rows(
                "SELECT bot, version, fingerprint, keys, changed, replaces FROM versions"
                " ORDER BY bot, version"
            )
            for name, number, parts, keys, changed, replaces in rows:
                fingerprint = parts and Fingerprint(**decode(parts))
                version = Version(fingerprint, keys and decode(keys), changed, bool(replaces))
                bots[name].versions[number] = version
            require(all(not bot.current or bot.fingerprint for bot in bots.values()), "a bot")
        return bots

    def matches(self, names: Iterable[str]) -> list[Sides]:
        """The stored matches among these bots, sorted."""
        present = set(names)
        with self._database.decoding("a match"):
            every = [decode(text) for (text,) in self._database.rows("SELECT sides FROM matches")]
            require(all(map(_is_match, every)), "a match")
        return sorted((tuple(a), tuple(b)) for a, b in every if present.issuperset(a + b))

    def match_versions(self) -> dict[str, dict[str, int]]:
        """For the key of each match that has had a game, the version of each of its bots."""
        with self._database.decoding("a match"):
            rows = self._database.rows("SELECT * FROM match_versions")
            listed = {key: dict(decode(versions)) for key, versions in rows}
            return {key: x for key, _, x in unlisted_matches(self._database.connection)} | listed

    def run_dates(self) -> list[float]:
        """When each run started, in order."""
        return [date for (date,) in self._database.rows("SELECT started FROM runs ORDER BY id")]

    def last_run(self, by: float = math.inf) -> Run | None:
        """The last that had started `by` then. None before the first run in format 2."""
        with self._database.decoding("a run"):
            for run, started, last_seen, finished, league in self._database.rows(
                "SELECT * FROM runs WHERE started <= ? ORDER BY id DESC LIMIT 1", by
            ):
                rows = self._database.rows(
                    "SELECT * FROM run_bots WHERE run = ? ORDER BY rowid", run
                )
                bots = {name: RunBot(*rest) for _, name, *rest in rows}
                return Run(started, last_seen, bool(finished), dict(decode(league)), bots)
        return None

    def finals(self) -> dict[int, int]:
        """For each run that played a final, by its id, how many places that was for."""
        with self._database.decoding("a run"):
            rows = self._database.rows("SELECT id, league FROM runs WHERE league LIKE '%\"top\":%'")
            return {run: top for run, league in rows if (top := dict(decode(league)).get("top"))}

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
            self._save_current(histories)
            for name, history in histories.items():
                if version := history.versions.get(history.current):
                    fingerprint, keys, changed, replaces = version
                    assert fingerprint is not None
                    texts = json.dumps(fingerprint._asdict()), keys and json.dumps(keys)
                    connection.execute(
                        "REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?, NULL, NULL, NULL)",
                        (name, history.current, *texts, changed, replaces),
                    )
            connection.executemany(
                "INSERT OR IGNORE INTO matches VALUES (?)", zip(map(json.dumps, matches))
            )
            now = time.time()
            run = connection.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?, 0, ?)", (now, now, json.dumps(league))
            ).lastrowid
            connection.executemany(
                "INSERT INTO run_bots VALUES (?, ?, ?, ?, ?, ?)",
                [(run, name, *bot) for name, bot in bots.items()],
            )
        assert run is not None
        return run

    def mark_alive(self, run: int) -> None:
        """Note that the run is still going."""
        with self._database.transaction() as connection:
            connection.execute("UPDATE runs SET last_seen = ? WHERE id = ?", (time.time(), run))

    def mark_benched(self, run: int, bot: str, cause: str) -> None:
        """Note that a bot plays no more in the run."""
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE run_bots SET status = 'benched', summary = 'it was benched', cause = ?"
                " WHERE run = ? AND bot = ?",
                (cause, run, bot),
            )

    def finish_run(self, run: int, histories: Mapping[str, BotHistory]) -> None:
        """Note its end, and what its bots were seen to write."""
        with self._database.transaction() as connection:
            self._save_current(histories)
            connection.execute(
                "UPDATE runs SET last_seen = ?, finished = 1 WHERE id = ?", (time.time(), run)
            )

    def _save_current(self, histories: Mapping[str, BotHistory]) -> None:
        self._database.connection.executemany(
            "REPLACE INTO current VALUES (?, ?, ?)",
            [(name, x.current, json.dumps(asdict(x.generated))) for name, x in histories.items()],
        )


def _is_match(sides: object) -> bool:
    match sides:
        case [[*first], [*second]]:
            return len(first) == len(second) and {type(x) for x in first + second} == {str}
    return False
