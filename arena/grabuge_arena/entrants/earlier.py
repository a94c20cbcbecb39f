"""Versions from stores of formats 1 and 2, which kept digests of some files, and no copy."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from grabuge_arena.config.bot import folder_name
from grabuge_arena.config.spec import BotSpec, GameSettings
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.player import StartError
from grabuge_arena.store import Store
from grabuge_arena.store.catalog import BotHistory
from grabuge_arena.store.snapshot import Snapshot
from grabuge_protocol import Game
from grabuge_protocol.errors import FaultError
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.reader import read_record
from grabuge_protocol.wire.messages import format_opening
from grabuge_protocol.wire.reader import LineReader
from grabuge_protocol.wire.session import Session

NOT_REPEATED = "its copy doesn't repeat its moves in a stored game"
_GAMES = 2  # that a bot must repeat


def changes_since(fingerprint: Mapping[str, Any], now: Snapshot, spec: BotSpec) -> list[str]:
    """How a bot differs, in the keys and files that were known."""
    keys = fingerprint["keys"]
    changes = [part for part in {**keys, **now.parts} if keys.get(part) != now.parts.get(part)]
    folder = _live_cwd(spec, now)
    nearby = fingerprint.get("nearby", {})  # A large one was known by its size and date.
    files = {x: nearby[x] for x in nearby if x in now.counted} | fingerprint["files"]
    for name, known in files.items():
        file = now.contents.get(os.path.normpath(name))
        if not (file and file.value == known) and known not in _marks(folder / name):
            changes.append(f"file {name}")
    return changes


def _live_cwd(spec: BotSpec, now: Snapshot) -> Path:
    """Where the files that the copy lacks may be, such as a program that was built in place."""
    if spec.revision:
        return Path(os.devnull)
    return spec.cwd / now.place.partition("/")[2] if spec.is_entry else spec.cwd


def _marks(path: Path) -> Iterator[str]:
    with suppress(OSError):
        if path.is_file():
            yield f"{path.stat().st_size} bytes at {path.stat().st_mtime_ns}"
            with open(path, "rb") as file:
                yield hashlib.file_digest(file, "sha256").hexdigest()


def renamed_versions(
    histories: Mapping[str, BotHistory], bots: Mapping[str, tuple[BotSpec, Snapshot]]
) -> Iterator[tuple[str, str, list[int]]]:
    """Each name that holds a present bot's games, with that bot's name and the versions to move.

    An entry could once choose its name, and take one that another had dropped. So only the version
    whose files it has is known to be its own.
    """

    def is_current(old: str, new: str) -> bool:
        known = histories[old].version if old in histories else None
        fingerprint = known and known.fingerprint
        return bool(fingerprint and not changes_since(fingerprint, bots[new][1], bots[new][0]))

    moved = set()
    for old, history in histories.items():
        if old != (new := normalize("NFC", old)) and new in bots and history.version:
            moved.add(old)
            yield old, new, list(history.versions)
    for new, (spec, snapshot) in bots.items():
        claimed = snapshot.claimed_name or folder_name(spec.cwd)
        for old in [x for x in histories if normalize("NFC", x) == claimed and x not in moved]:
            taken = old in bots and (not bots[old][0].is_entry or is_current(old, old))
            if spec.is_entry and not taken and old != new and is_current(old, new):
                moved.add(old)
                yield old, new, [histories[old].current]


def stored_games(store: Store, name: str, version: int) -> list[Record]:
    """A few of a version's games that were played out."""
    played = store.catalog.match_versions()
    bots = {key: set(versions) for key, versions in played.items() if versions.get(name) == version}
    games = store.games.of_matches(bots, store.games.last_record())
    whole = islice((game_id for game_id, game in games if game.offender is None), _GAMES)
    return [read_record(store.games.record(x) or b"", f"game {x}") for x in list(whole)]


def repeats(spec: BotSpec, record: Record, launcher: BotLauncher, settings: GameSettings) -> bool:
    """Whether a bot makes its moves of a stored game again, when it is sent the same lines."""
    seat = [each.name for each in record.seats].index(spec.name)
    if dict(record.seats[seat].options).keys() - spec.options.keys():
        return True  # `tune` gave it other options, and its own may never have played.
    bot = launcher.start(spec)
    readers = [bot.channel.reader if x == seat else LineReader() for x in range(len(record.seats))]
    session = Session(Game(record.rules, record.seed), record.clocks, readers)
    try:
        bot.greet(settings.startup)
        bot.channel.send(format_opening(session.game, seat, record.seats[seat].seed))
        bot.await_ready(settings.startup)
        for reply in record.replies:
            request = session.request(reply.time)
            if reply.seat == seat:
                bot.channel.exchange(request, session.receive, reply.time / 1000 + settings.startup)
                made = session.replies.last()
                if (made.moves, made.say is None) != (reply.moves, reply.say is None):
                    return False
                continue
            if reply.say is not None:
                session.say(reply.say)
            session.play(reply.moves)
    except (StartError, FaultError):
        return False
    finally:
        bot.end()
    return True
