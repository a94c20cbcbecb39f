"""Which version a bot is: the one that played last, an earlier one, or a new one."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grabuge_arena.entrants.fingerprint import Fingerprint, Inspection
from grabuge_arena.entrants.generated import Generated, listed
from grabuge_arena.entrants.named import builtin_run_by


class Version(NamedTuple):
    """One version of a bot, as the store keeps it. What format 1 didn't keep is None."""

    fingerprint: Fingerprint | None
    keys: Mapping[str, Any] | None  # those of the league file, without `env`, which may be secret
    changed: str | None = None  # what made it a new version
    replaces: bool = False  # No earlier version can come back.


@dataclass
class BotHistory:
    """A bot's versions, by their numbers from 1."""

    versions: dict[int, Version] = field(default_factory=dict)
    current: int = 0  # the number of the one that counts, or 0 before the first
    generated: Generated = field(default_factory=Generated)

    @property
    def fingerprint(self) -> Fingerprint | None:
        """The current version's."""
        return self.versions[self.current].fingerprint if self.current else None

    @property
    def builtin_entry(self) -> str | None:
        """The built-in that the current version is, if the bot is an entry that only names one."""
        keys = self.versions[self.current].keys if self.current else None
        return keys.get("builtin_entry") if keys else None

    def with_version(self, number: int, version: Version) -> "BotHistory":
        """A copy in which this version is the current one."""
        return BotHistory({**self.versions, number: version}, number, self.generated)

    def with_new_version(self, version: Version) -> "BotHistory":
        """The same, under the next number."""
        return self.with_version(max(self.versions, default=0) + 1, version)

    def replaced(self) -> "BotHistory":
        """A copy in which the current version starts again, with no way back."""
        version = self.versions[self.current]
        return self.with_new_version(version._replace(changed="replaced", replaces=True))


class Choice(NamedTuple):
    """A bot's history with the version that it now is, and what to tell of that."""

    history: BotHistory
    changed: str = ""  # how it differs from the version that played last
    returned: bool = False  # to an earlier version
    doubts: str = ""  # the changed files that may or may not be part of it
    adopted: str = ""  # the files that are watched from now on, and weren't in format 1


def choose_version(history: BotHistory, now: Inspection, replace: bool, *, strict: bool) -> Choice:
    """`replace` forces a new version. With `strict`, a doubt counts as a change."""
    keys, last = _keys(now), history.fingerprint
    if last is None:
        return Choice(history.with_new_version(Version(now.fingerprint(), keys)))
    difference = now.compare(last)
    changes = difference.changes or [f"file {name}" for name in difference.doubts if strict]
    if replace:
        changed = listed(changes) or "replaced"
        version = Version(now.fingerprint(), keys, changed, replaces=True)
        return Choice(history.with_new_version(version), changed)
    if not changes:
        kept = now.updated(last, difference)
        version = history.versions[history.current]._replace(fingerprint=kept, keys=keys)
        known = {os.path.normpath(name) for name in last.files}
        adopted = [name for name in kept.files if last.format_1 and name not in known]
        return Choice(
            history.with_version(history.current, version),
            doubts=listed(difference.doubts),
            adopted=listed(adopted),
        )
    changed = listed(changes)
    # An entry that could go back could try its luck many times, and keep its best run.
    for number in () if now.spec.confined or strict else sorted(history.versions, reverse=True):
        version = history.versions[number]
        if version.fingerprint and not version.fingerprint.format_1:
            difference = now.compare(version.fingerprint)
            if not (difference.changes or difference.nearby):
                version = version._replace(fingerprint=now.updated(version.fingerprint, difference))
                earlier = history.with_version(number, version)
                return Choice(earlier, changed, returned=True, doubts=listed(difference.doubts))
        if version.replaces:
            break
    return Choice(history.with_new_version(Version(now.fingerprint(), keys, changed)), changed)


def _keys(now: Inspection) -> dict[str, Any]:
    spec = now.spec
    keys = {name: getattr(spec, name) for name in ("builtin", "command", "build", "watch")}
    builtin = builtin_run_by(spec, now.scanner.command_files(spec)) if spec.confined else None
    keys["time"] = spec.time and str(spec.time)
    return keys | {"options": dict(spec.options), "builtin_entry": builtin}
