"""Which version a snapshot is: the one that played last, an earlier one, or a new one.

A version always plays the files that are stored for it. They differ from the bot's present files
only in those that don't count: the ones outside its `watch`, and those of other bots.
"""

import os
import re
import time
from dataclasses import replace
from typing import NamedTuple

from grabuge_arena.config.kinds import is_source
from grabuge_arena.entrants.hand_in import builtin_run_by
from grabuge_arena.store.catalog import BotHistory, Version
from grabuge_arena.store.copies import Copies
from grabuge_arena.store.snapshot import Snapshot
from grabuge_protocol.text import listed

REPLACED = "replaced"


class Choice(NamedTuple):
    """A bot's history with the version that it now is, and what to tell of that."""

    history: BotHistory
    snapshot: Snapshot  # the one that plays
    changed: str = ""  # how it differs from the version that played last
    returned: bool = False  # to an earlier version
    unwatched: str = ""  # the files that have changed, and play as they were


class Chooser:
    """Compares one bot's snapshot with its versions."""

    def __init__(
        self, history: BotHistory, now: Snapshot, copies: Copies, handed_in: float | None
    ) -> None:
        """`handed_in` is when an entry was first seen as it is now, and None for any other bot."""
        self._history, self._now, self._copies, self._handed_in = history, now, copies, handed_in

    def choose(self, changes: list[str], *, replacing: bool = False) -> Choice:
        """`changes` are those from a version that has no snapshot, which this can't find itself."""
        history, now = self._history, self._now
        if not (last := history.version):
            return self.new("")
        stored = self._stored(last)
        if stored:
            changes = _changes(stored, now, self._copies)
        elif last.digest != now.digest and not last.fingerprint:
            changes = ["its files"]
        if replacing:
            return self.new(listed(changes, 4) or REPLACED, replaces=True)
        if not changes:
            return self._same(history.current, stored)
        # An entry that could go back could try its luck many times, and keep its best run.
        for number in sorted(history.versions, reverse=True) if self._handed_in is None else ():
            version = history.versions[number]
            if version.digest == now.digest and number != history.current:
                earlier = self._same(number, self._stored(version))
                return earlier._replace(changed=listed(changes, 4), returned=True)
            if version.replaces:
                break
        return self.new(listed(changes, 4))

    def _stored(self, version: Version) -> Snapshot | None:
        return (
            self._now if version.snapshot == self._now.id else self._copies.find(version.snapshot)
        )

    def _same(self, number: int, stored: Snapshot | None) -> Choice:
        now, unwatched = self._now, []
        if stored and stored.contents != now.contents:
            if self._copies.lacking(stored.files):
                return self.new("its stored files are gone")
            differing = _differing(stored, now)
            unwatched = [x for x in differing if not (stored.omits(x) or now.omits(x))]
            omitted = sorted({*stored.omitted, *now.omitted})
            now = replace(stored, keys=now.keys, pinned=now.pinned, omitted=omitted)
        version = self._describing(self._history.versions[number], now)
        return Choice(self._history.with_version(number, version), now, unwatched=listed(unwatched))

    def new(self, changed: str, *, replaces: bool = False) -> Choice:
        """A new version, with what made it one."""
        first = Version(changed=changed or None, replaces=replaces)
        version = self._describing(
            first._replace(handed_in=self._handed_in or time.time()), self._now
        )
        return Choice(self._history.with_new_version(version), self._now, changed)

    def _describing(self, version: Version, snapshot: Snapshot) -> Version:
        """Its `keys` may be shown, so they go without `env`."""
        keys = {x: snapshot.keys[x] for x in ("builtin", "command", "build", "options", "time")}
        is_entry = self._handed_in is not None
        keys["builtin_entry"] = builtin_run_by(snapshot, self._copies) if is_entry else None
        saved = self._copies.save(snapshot)
        return version._replace(digest=snapshot.digest, snapshot=saved, keys=keys, fingerprint=None)


def _differing(old: Snapshot, now: Snapshot) -> list[str]:
    return sorted({name for name, _ in old.contents.items() ^ now.contents.items()})


def _changes(old: Snapshot, now: Snapshot, copies: Copies) -> list[str]:
    """In words, such as "options" or "file bot.py". Watching more or fewer files is no change."""
    changes = [
        part for part in {**old.parts, **now.parts} if old.parts.get(part) != now.parts.get(part)
    ]
    for name in _differing(old, now) if old is not now else ():
        has, lacks = (now, old) if name in now.contents else (old, now)
        neighbour = name not in lacks.contents and lacks.omits(name)  # A bot has joined or left.
        if name in has.counted and (not neighbour or _may_load(now, name, copies)):
            changes.append(f"file {name}")
    return changes


def _may_load(snapshot: Snapshot, path: str, copies: Copies) -> bool:
    """Whether one of the bot's other sources has a file's name, or imports it or its folder."""
    name, top = (re.escape(os.fsencode(x)) for x in (path, os.path.splitext(path.split("/")[0])[0]))
    pattern = re.compile(rb"\b%s\b|\b(import|from|require|use|mod)\b.*\b%s\b" % (name, top))
    named = (os.path.normpath(word) for word in snapshot.keys["command"])
    sources = (snapshot.files.get(x) for x in named if x != path and is_source(x))
    return any(pattern.search(copies.read(x.value)) for x in sources if x and x.is_stored)
