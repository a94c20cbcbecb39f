"""Learning which files a bot's build or the bot itself writes, since those are no edits."""

import logging
import os
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.files import is_source
from grabuge_arena.entrants.scan import Scan
from grabuge_protocol.text import printable

log = logging.getLogger(__name__)

_UNTRACKED = ""


@dataclass
class Generated:
    """What has been seen to be written, kept from run to run.

    A file that might also be the user's keeps its last digest, so that an edit to it still shows.
    """

    built: dict[str, str] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)  # by the bot, while it ran
    suspected: list[str] = field(default_factory=list)  # see `suspect`

    def __contains__(self, name: str) -> bool:
        return name in self.built or name in self.written

    @property
    def untracked(self) -> set[str]:
        """The files whose content doesn't matter."""
        return {name for name, last in (self.written | self.built).items() if last == _UNTRACKED}

    def learn_from_start(
        self, spec: BotSpec, before: Scan, built: Scan, started: Scan, watched: Container[str]
    ) -> None:
        """From scans before the build, after it, and after the handshake.

        A source that the bot's last version `watched` stays a source, whatever changes it.
        """
        by_build, by_start = built.changed_since(before), started.changed_since(built)
        was, now = before.digests, started.digests
        for name, last in list(self.built.items()):
            if last and name not in by_build + by_start and now.get(name, last) != last:
                if is_source(spec.cwd / name):  # Somebody has edited it, so it is a source.
                    del self.built[name]
                else:
                    self.built[name] = now[name]
        for name in dict.fromkeys(by_build + by_start):
            source = is_source(spec.cwd / name)
            if name not in now or (source and name in watched):
                continue
            if source or name in by_build:
                tracked = name in started.named or (source and name in was)
                self.built[name] = now[name] if tracked else _UNTRACKED
                self.written.pop(name, None)
            else:
                self.written[name] = _UNTRACKED
        self.built |= {name: now[name] for name in started.named if name in self.built}

    def learn_from_play(
        self, spec: BotSpec, scan: Scan, changed: Iterable[str], was: Container[str]
    ) -> None:
        """`changed` are the files that changed while the bot played, and `was` those it had."""
        now, doubtful = scan.digests, []
        for name in changed:
            if name in self.built or name in scan.others or is_source(spec.cwd / name):
                continue
            # One that was there before may be data that the user changed. Twice is no accident.
            first_time = name in was and name not in self.written
            self.written[name] = now[name] if first_time else _UNTRACKED
            log.debug(printable(f'Bot "{spec.name}" seems to write {name}'))
            if first_time and name in scan.files:
                doubtful.append(name)
        if doubtful:
            log.warning(
                f'bot "{spec.name}": {listed(doubtful)} changed while it played, which is taken for'
                " the bot's own writing and causes no replay. If it was you, the games are a"
                " mixture: have them played anew"
            )

    def suspect(self, changed: Iterable[str], watched: Container[str]) -> list[str]:
        """Gives those of the `changed` files that the bot wrote, where hand-ins come at any time.

        A `watched` one is then taken for an edit, unless it changed in the run before too.
        """
        changed, before = list(changed), self.suspected
        self.suspected = [x for x in changed if x in watched and x not in before]
        return [name for name in changed if name not in self.suspected]

    def accept(self, scan: Scan) -> None:
        """Take the files as they are, for a new version."""
        now = scan.digests
        self.written |= {name: now[name] for name in self.edited(scan)}

    def edited(self, scan: Scan) -> list[str]:
        """The files that the bot seemed to write, and that have changed while it wasn't running."""
        now = scan.digests
        return [x for x, last in self.written.items() if last and now.get(x, last) != last]


def modified_between(spec: BotSpec, scan: Scan, start: float, end: float) -> list[str]:
    """The files of a scan whose dates lie between these times."""
    return [x for x in scan.digests if start <= os.path.getmtime(spec.cwd / x) <= end]


def listed(names: Iterable[str]) -> str:
    """A few names, for a message."""
    parts = list(map(printable, names))
    return ", ".join(parts[:4]) + (f" and {len(parts) - 4} more" if len(parts) > 4 else "")
