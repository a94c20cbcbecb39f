"""A snapshot: all the files and keys of a bot at one moment, with each file known by its digest."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from grabuge_arena.config.kinds import lies_in
from grabuge_arena.config.spec import BotSpec
from grabuge_bots.builtin import BUILTINS
from grabuge_protocol.wire.clock import parse_time_control

KEYS = ("builtin", "command", "build", "env", "options", "time", "memory", "confined")
_SORTED = ("files", "pinned")


class File(NamedTuple):
    """One name in a snapshot. A `link` stays in the copy, and what is `linked` lies outside it."""

    kind: Literal["file", "program", "folder", "link", "linked"]
    value: str = ""  # the digest of a file or program, or else the target

    @property
    def is_stored(self) -> bool:
        """Whether it has content, which `Copies` keeps."""
        return self.kind in ("file", "program")


Files = dict[str, File]  # by their paths from the bot's `cwd`, which may start with ".."


def digest_of(value: object) -> str:
    """The SHA-256 of a value's JSON."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def key_digests(spec: BotSpec) -> dict[str, str]:
    """A digest of each key that is part of a version. They are stored, so they may never change."""
    if spec.builtin:
        program = f"{spec.builtin} {BUILTINS[spec.builtin].revision}"
        parts: dict[str, object] = {"built-in play": program}
    else:
        parts = {"command": spec.command}
    parts |= {"build": spec.build, "environment": dict(spec.env), "options": dict(spec.options)}
    parts["clock"] = spec.time and str(spec.time)
    return {part: digest_of(value) for part, value in parts.items() if value}


def keys_of(spec: BotSpec) -> dict[str, Any]:
    """The `keys` of a snapshot."""
    return {key: getattr(spec, key) for key in KEYS} | {"time": spec.time and str(spec.time)}


@dataclass(frozen=True)
class Snapshot:
    """All that it takes to build and play a bot again."""

    keys: Mapping[str, Any]
    parts: Mapping[str, str]  # its `key_digests`
    files: Files
    place: str  # the path of its `cwd` in a working copy, deep enough for every ".." that it uses
    pinned: Mapping[str, str] = field(default_factory=dict)  # digests, by absolute path
    bot_file: str = ""  # the file that its keys came from, which counts only through them
    watched: Sequence[str] | None = None  # the files that count, if not all do
    omitted: Sequence[str] = ()  # what its folder holds for another bot, or for the arena
    notes: Sequence[str] = ()  # what the copy lacks, for the message if the bot fails
    commit: str = ""
    claimed_name: str = ""  # the `name` in an entry's file, which is ignored

    @classmethod
    def from_json(cls, text: bytes) -> "Snapshot":
        """Raises ValueError, TypeError or KeyError for text that isn't one."""
        values = json.loads(text)
        return cls(**values | {"files": {x: File(*file) for x, file in values["files"].items()}})

    @cached_property
    def text(self) -> bytes:
        """The form in which it is stored. Options keep their order, which can matter."""
        values = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return json.dumps(values | {x: dict(sorted(values[x].items())) for x in _SORTED}).encode()

    @cached_property
    def id(self) -> str:
        """What it is stored under."""
        return hashlib.sha256(self.text).hexdigest()

    @cached_property
    def contents(self) -> Files:
        """The files that can decide how it plays, with the pinned ones."""
        own = {
            name: file
            for name, file in self.files.items()
            if file.kind not in ("folder", "linked") and name != self.bot_file
        }
        return own | {path: File("file", digest) for path, digest in self.pinned.items()}

    @cached_property
    def counted(self) -> Files:
        """Those of its `contents` whose change makes a new version."""
        if self.watched is None:
            return self.contents
        return {x: self.contents[x] for x in (*self.watched, *self.pinned) if x in self.contents}

    @cached_property
    def digest(self) -> str:
        """What names the version: no date or place is in it."""
        return digest_of([self.parts, self.counted])

    @cached_property
    def contents_digest(self) -> str:
        """Equal for snapshots from which a build would make the same."""
        linked = {name: file for name, file in self.files.items() if file.kind == "linked"}
        return digest_of([self.contents, linked, self.place])

    def omits(self, name: str) -> bool:
        """Whether a file is, or lies in, something that is `omitted`."""
        return lies_in(name, self.omitted)

    def bot(self, spec: BotSpec) -> BotSpec:
        """`spec`, with the snapshot's keys."""
        keys: dict[str, Any] = {**self.keys}
        keys |= {key: tuple(keys[key]) for key in ("command", "build")}
        keys["time"] = keys["time"] and parse_time_control(keys["time"])
        revision = spec.revision and replace(spec.revision, commit=self.commit)
        return replace(spec, **keys, revision=revision)
