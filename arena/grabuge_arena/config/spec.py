"""How to start a bot, and the settings that it plays under."""

import os
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from grabuge_arena.config.scripts import runnable
from grabuge_protocol import Rules
from grabuge_protocol.wire.clock import Clock, TimeControl

Side = tuple[str, ...]  # the name of the bot in each of a team's seats
Sides = tuple[Side, Side]  # who plays whom

BOT_FILE = "bot.yaml"  # in a folder, which it makes a bot
DEFAULT_MEMORY = 1024  # MiB


@dataclass(frozen=True)
class Revision:
    """The git revision from which a bot takes its folder."""

    name: str  # as typed
    folder: Path  # in the work tree
    # Once it is checked out:
    commit: str = ""
    omitted: tuple[str, ...] = ()  # paths in the folder that the copy goes without
    copy: Path | None = None

    def __str__(self) -> str:
        return f"revision {self.name} (commit {self.commit[:10]})"


@dataclass(frozen=True)
class BotSpec:
    """One entry of a league, or one BOT argument."""

    name: str
    builtin: str | None = None  # set either this or `command`
    command: tuple[str, ...] = ()
    cwd: Path = field(default_factory=Path.cwd)  # absolute
    build: tuple[str, ...] = ()
    watch: tuple[str, ...] | None = None  # globs within `cwd`; None for the files `command` names
    env: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)  # as typed
    time: Clock | None = None  # its own clock, in place of the table's
    memory: int | None = None  # MiB, under the sandbox; None for DEFAULT_MEMORY
    search_path: tuple[Path, ...] = ()  # the league's folders that go first on its PATH
    confined: bool = False  # from `bots_from`: no file outside `cwd` is read on its behalf
    own_folder: bool = False  # the user named `cwd` as the bot, so all that is in it is the bot's
    # Until it is checked out, `cwd` is in the work tree, and `command` may be left to BOT_FILE.
    revision: Revision | None = None

    @property
    def argv(self) -> tuple[str, ...]:
        """The arguments that start it. -P keeps the working folder off a built-in's import path."""
        if self.builtin:
            return (sys.executable, "-P", "-m", "grabuge_bots.builtin", self.builtin)
        return runnable(self.command, self.cwd) if self.confined else self.command

    @property
    def build_argv(self) -> tuple[str, ...]:
        """The arguments that build it."""
        return runnable(self.build, self.cwd) if self.confined else self.build

    def environment(self) -> dict[str, str]:
        """Its variables outside the sandbox. PATH ends where `grabuge-bot` is installed."""
        usual = (os.environ.get("PATH", os.defpath), os.path.dirname(sys.executable))
        path = (*map(str, self.search_path), *usual)
        return {**os.environ, "PATH": os.pathsep.join(path), **self.env}

    @property
    def folder_notes(self) -> list[str]:
        """Lines for a message that it failed, if its folder isn't the one that the user sees."""
        note = f"  folder: {self.cwd}, which has only the committed files of {self.revision}"
        return [note] if self.revision else []

    @property
    def command_text(self) -> str:
        """The command as a user would type it."""
        return f"grabuge-bot {self.builtin}" if self.builtin else shlex.join(self.command)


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
        """These settings, with those of the checked `values` that are about a game."""
        rules = {key: values[key] for key in Rules._fields if key in values}
        own = {key: values[key] for key in vars(self) if key in values}
        clock = values.get("time", self.clock)
        return replace(self, rules=self.rules._replace(**rules), clock=clock, **own)
