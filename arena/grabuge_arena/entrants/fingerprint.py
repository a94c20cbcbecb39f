"""What makes a bot the same bot: a digest of each part, so that a change can be named."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.files import digest, is_program, is_source, quick_digest
from grabuge_arena.entrants.generated import Generated
from grabuge_arena.entrants.scan import Scan, Scanner
from grabuge_bots.builtin import BUILTINS


class Fingerprint(NamedTuple):
    """Digests, by name. A difference in the first two is a change, and in the others a doubt."""

    keys: Mapping[str, str]  # of its command, build, environment and options
    files: Mapping[str, str] = {}  # the sources and data that make the bot
    nearby: Mapping[str, str] = {}  # files that may or may not be part of it
    outputs: Mapping[str, str] = {}  # of its build, where its command names them
    format_1: bool = False  # Only the files that its command names, or its `watch`, are known.


class Difference(NamedTuple):
    """How a bot differs from one of its versions."""

    changes: list[str]  # in words, such as "options" or "file bot.py"
    nearby: list[str]  # files that changed and may be no part of it
    outputs: list[str]  # files that a build made otherwise from the same sources

    @property
    def doubts(self) -> list[str]:
        """The files that leave it unclear whether the bot is the same."""
        return self.nearby + self.outputs


def key_digests(spec: BotSpec) -> dict[str, str]:
    """The `keys` of a fingerprint. They are stored, so they may never change."""
    if spec.builtin:
        program = f"{spec.builtin} {BUILTINS[spec.builtin].revision}"
        parts: dict[str, object] = {"built-in play": program}
    else:
        parts = {"command": spec.command}
    parts |= {"build": spec.build, "environment": dict(spec.env), "options": dict(spec.options)}
    parts["clock"] = spec.time and str(spec.time)
    return {
        part: hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
        for part, value in parts.items()
        if value
    }


class Inspection(NamedTuple):
    """A bot's files as they are now, and what is known of them."""

    spec: BotSpec
    scanner: Scanner
    scan: Scan
    generated: Generated  # empty with `watch`, which counts for all that it matches
    unbuilt: bool = False  # Its build has yet to run, and may bring a missing file back as it was.

    def fingerprint(self) -> Fingerprint:
        """Of the bot as it is."""
        scan, generated = self.scan, self.generated
        return Fingerprint(
            key_digests(self.spec),
            {name: found for name, found in scan.files.items() if name not in generated},
            {name: found for name, found in scan.nearby.items() if name not in generated},
            {name: found for name, found in scan.digests.items() if generated.built.get(name)},
        )

    def compare(self, old: Fingerprint) -> Difference:
        """With an earlier fingerprint. Watching more or fewer files is in itself no change."""
        new = self.fingerprint()
        changes = [
            key for key in {**old.keys, **new.keys} if old.keys.get(key) != new.keys.get(key)
        ]
        if old.format_1:
            now = (
                new.files if self.spec.watch is not None else self.scanner.format_1_files(self.spec)
            )
            files = [name for name in {**old.files, **now} if old.files.get(name) != now.get(name)]
            return Difference(changes + self._in_words(files), [], [])
        was = {**old.outputs, **old.nearby, **old.files}
        files = [
            name
            for name in {**old.files, **new.files}
            if name not in self.generated and not self._still_is(name, was.get(name))
        ]
        nearby = [
            name
            for name in {**old.nearby, **new.nearby}
            if name not in files and self._is_doubtful(name, was.get(name), new.nearby.get(name))
        ]
        outputs = [name for name, found in new.outputs.items() if was.get(name, found) != found]
        if nearby and outputs:  # A nearby file is then one of the build's sources.
            files, nearby, outputs = files + nearby + outputs, [], []
        nearby += self.generated.edited(self.scan)
        return Difference(changes + self._in_words(files), nearby, outputs)

    def _in_words(self, files: list[str]) -> list[str]:
        return [f"file {x}" for x in files if not self.unbuilt or (self.spec.cwd / x).exists()]

    def _still_is(self, name: str, known: str | None) -> bool:
        if known is None or not self.scanner.allows(self.spec, name):
            return False
        path = self.spec.cwd / name
        return known == (self.scan.files.get(name) or digest(path)) or known == quick_digest(path)

    def _is_doubtful(self, name: str, was: str | None, now: str | None) -> bool:
        if name in self.generated or name in self.scan.others or name in self.scan.files:
            return False
        if was and now:
            return not self._still_is(name, was)
        came_or_went = bool(now) or not (self.spec.cwd / name).exists()
        return came_or_went and Path(name).stem in self.scan.imported

    def updated(self, old: Fingerprint, difference: Difference) -> Fingerprint:
        """The fingerprint to keep for an unchanged version. A doubt stays until it is settled."""
        new, was = self.fingerprint(), {**old.outputs, **old.nearby, **old.files}
        nearby = {x: found for x, found in new.nearby.items() if x not in difference.nearby}
        return new._replace(
            nearby=nearby | {x: was[x] for x in difference.nearby if x in was},
            outputs={**new.outputs, **{name: was[name] for name in difference.outputs}},
        )


def edited_file(spec: BotSpec, known: Fingerprint, *, data_too: bool) -> str | None:
    """A file of the bot's program that is no longer as in `known`, if there is one.

    Other data may be the bot's own writing, so it counts only with `watch` or `data_too`.
    """
    everything = data_too or spec.watch is not None
    arguments = set(map(os.path.normpath, spec.command))
    for name, expected in {**known.files, **known.outputs}.items():
        path = spec.cwd / name
        guarded = name in arguments and is_program(path)
        guarded = guarded or (name in known.files and (everything or is_source(path)))
        if guarded and expected not in (digest(path), quick_digest(path)):
            return name
    return None
