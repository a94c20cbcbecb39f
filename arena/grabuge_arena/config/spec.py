"""How to start a bot, and the settings that it plays under."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from grabuge_arena.config.command import command_paths, paths_in, runnable
from grabuge_protocol import Rules
from grabuge_protocol.wire.clock import Clock, TimeControl

Side = tuple[str, ...]  # the name of the bot in each of a team's seats
Sides = tuple[Side, Side]  # who plays whom

BOT_FILE = "bot.yaml"  # in a folder, which it makes a bot
BOT_FILES = (BOT_FILE, "bot.yml")  # in any letter case
DEFAULT_MEMORY = 1024  # MiB
STDIO = "-"  # the command of a bot that plays through our own standard input and output

# A build has only these of the arena's variables. They say where tools are, and not what they make.
_BUILD_VARIABLES = re.compile(
    r"(LD_LIBRARY_|PYTHON|GO)?PATH|(\w+_)?HOME|USER|LOGNAME|LANG|LC_\w+|TMPDIR|(?i:\w+_proxy)"
    r"|(XDG|SSL_CERT|SSH|PIP|UV|CONDA|PYENV|NIX|GRABUGE)_\w+|(?i:npm_config_(registry|cache))"
    r"|GO(ROOT|CACHE|MODCACHE|PROXY)|RUSTUP_TOOLCHAIN|DOTNET_ROOT|SDKROOT|DEVELOPER_DIR"
)


@dataclass(frozen=True)
class Revision:
    """The git revision from which a bot takes its folder."""

    name: str  # as typed
    folder: Path  # in the work tree
    commit: str = ""  # once it has been looked up

    def __str__(self) -> str:
        return f"revision {self.name} (commit {self.commit[:10]})"


class Stored(NamedTuple):
    """Where a bot's snapshot is."""

    copies: Path
    snapshot: str  # its id


class WorkingCopy(NamedTuple):
    """The folder in which a snapshot plays."""

    top: Path  # It holds the bot's `cwd`, and all that the bot has outside that.
    linked: tuple[Path, ...]  # the environments and data that it only links to
    pinned: Mapping[str, list[int]]  # the signatures of the files that it reads where they are
    notes: tuple[str, ...]


@dataclass(frozen=True)
class BotSpec:
    """One bot of a league, or one BOT argument.

    An entry has no keys until it is frozen, and a revision may leave them to its commit's BOT_FILE.
    """

    name: str
    builtin: str | None = None  # set either this or `command`
    command: tuple[str, ...] = ()
    cwd: Path = field(default_factory=Path.cwd)  # absolute
    build: tuple[str, ...] = ()
    watch: tuple[str, ...] | None = None  # globs from `cwd`; None if all its files count
    include: tuple[str, ...] = ()  # paths from `cwd`, as the league file gives them
    folder_include: tuple[str, ...] = ()  # those that its BOT_FILE gives
    env: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)  # as typed
    time: Clock | None = None  # its own clock, in place of the table's
    memory: int | None = None  # MiB, under the sandbox; None for DEFAULT_MEMORY
    search_path: tuple[Path, ...] = ()  # the league's folders that go first on its PATH
    confined: bool = False  # a stranger's: no file outside its folder is read on its behalf
    # Where it comes from, if not from its keys and `cwd` alone:
    own_folder: Path | None = None  # the folder whose BOT_FILE gave its keys
    revision: Revision | None = None
    command_line: bool = False  # it is a BOT argument that is a command
    entry_file: str = ""  # the file in an entry's folder that `bots_from` names, if it names one
    label: str = ""  # an entry's folder, for messages
    stored: Stored | None = None
    copy: WorkingCopy | None = None  # once it is ready to play. `cwd` then lies in there

    @property
    def is_entry(self) -> bool:
        """Whether it stands for whatever has been handed in at `cwd`."""
        return self.confined and not self.stored

    @cached_property
    def named_paths(self) -> list[str]:
        """What may be paths in its command, build, options and environment."""
        values = paths_in([*self.options.values(), *self.env.values()])
        return [*dict.fromkeys([*command_paths(self.command), *command_paths(self.build), *values])]

    @property
    def included(self) -> tuple[str, ...]:
        """What the league file and its BOT_FILE include."""
        return self.include + self.folder_include

    def from_cwd(self, names: Iterable[str]) -> list[str]:
        """Those that are relative, made absolute."""
        return [os.path.normpath(f"{self.cwd}/{name}") for name in names if name[0] != "/"]

    @property
    def argv(self) -> tuple[str, ...]:
        """The arguments that start it. -P keeps the working folder off a built-in's import path."""
        if self.builtin:
            return (sys.executable, "-P", "-m", "grabuge_bots.builtin", self.builtin)
        return self._runnable(self.command)

    @property
    def build_argv(self) -> tuple[str, ...]:
        """The arguments that build it."""
        return self._runnable(self.build)

    def _runnable(self, words: tuple[str, ...]) -> tuple[str, ...]:
        return runnable(words, self.cwd) if self.confined or self.own_folder else words

    def environment(self, *, build: bool = False) -> dict[str, str]:
        """Its variables outside the sandbox. PATH ends where `grabuge-bot` is installed."""
        usual = (os.environ.get("PATH", os.defpath), os.path.dirname(sys.executable))
        path = (*map(str, self.search_path), *usual)
        ours = {x: os.environ[x] for x in os.environ if not build or _BUILD_VARIABLES.fullmatch(x)}
        return {**ours, "PATH": os.pathsep.join(path), **self.env}

    @property
    def folder_notes(self) -> list[str]:
        """Lines for a message that it failed, since its folder isn't the one that the user sees."""
        return [f"  folder: {note}" for note in self.copy.notes] if self.copy else []

    @property
    def command_text(self) -> str:
        """The command as a user would type it."""
        return f"grabuge-bot {self.builtin}" if self.builtin else shlex.join(self.command)


def with_distinct_names(specs: Sequence[BotSpec], *, merge: bool = True) -> list[BotSpec]:
    """Number the bots that share a name. With `merge`, equal bots keep one name."""
    named: list[BotSpec] = []
    for index, spec in enumerate(specs):
        if merge and spec in specs[:index]:
            named.append(named[specs.index(spec)])
            continue
        name, number = spec.name, 1
        while any(other.name == name for other in named):
            number += 1
            name = f"{spec.name}-{number}"
        named.append(replace(spec, name=name))
    return named


@dataclass(frozen=True)
class GameSettings:
    """The rules and the allowances of time."""

    rules: Rules = field(default_factory=Rules)
    clock: Clock = field(default_factory=TimeControl)
    margin: float = 0.1  # seconds of grace past the clock
    startup: float = 10.0  # seconds for `grabugeok` and for each `readyok`

    def clock_of(self, bot: BotSpec) -> Clock:
        """The bot's own clock, or else the table's."""
        return bot.time or self.clock

    def with_values(self, values: Mapping[str, Any]) -> "GameSettings":
        """These settings, with those of the checked `values` that are about a game, and given."""
        values = {key: value for key, value in values.items() if value is not None}
        rules = {key: values[key] for key in Rules._fields if key in values}
        own = {key: values[key] for key in vars(self) if key in values}
        clock = values.get("time", self.clock)
        return replace(self, rules=self.rules._replace(**rules), clock=clock, **own)
