"""The bots that `grabuge new` writes: a folder for each language, and one league file for all."""

import os
import re
import shutil
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

BOT_FILE = "bot.yaml"
LEAGUE_FILE = "league.yaml"


class Starter(NamedTuple):
    """One language's file, and the commands that run in its folder."""

    source: str
    command: str
    build: str = ""
    core: tuple[str, ...] = ()  # the core's files that it carries

    @property
    def programs(self) -> list[str]:
        """The compilers or the interpreter that it needs on PATH."""
        steps = (self.build or self.command).removeprefix("sh -c '").split(" && ")
        return [step.split()[0] for step in steps if not step.startswith("grabuge")]

    @property
    def missing_program(self) -> str | None:
        """One of `programs` that isn't on PATH."""
        return next((program for program in self.programs if not shutil.which(program)), None)


STARTERS = {
    "python": Starter("bot.py", "python3 bot.py"),
    "javascript": Starter("bot.mjs", "node bot.mjs"),
    "c": Starter("bot.c", "./bot", "cc -std=c11 -O2 -Wall -Wextra bot.c -o bot"),
    "cpp": Starter("bot.cpp", "./bot", "c++ -std=c++17 -O2 -Wall -Wextra bot.cpp -o bot"),
    "rust": Starter("bot.rs", "./bot", "rustc --edition 2021 -O bot.rs -o bot"),
    "go": Starter("bot.go", "./bot", "go build -o bot bot.go"),
    "java": Starter("Bot.java", "java -cp . Bot", "javac -Xlint Bot.java"),
    "sh": Starter("bot.sh", "sh bot.sh"),
}
# The rules and the search, without the networks or what only the arena needs.
_CORE = (
    *("grabuge.h", "cards.h", "internal.h", "search.h", "discards.h"),
    *("game.c", "shuffle.c", "text.c", "plays.c", "search.c", "lists.c", "planner.c"),
)
SEARCH_STARTERS = {
    "python": Starter("bot.py", "grabuge-bot bot.py"),
    "c": Starter(
        "bot.c", "./bot", "sh -c 'cc -std=c11 -O2 -Wall -Wextra *.c core/*.c -o bot'", _CORE
    ),
    "cpp": Starter(
        "bot.cpp",
        "./bot",
        "sh -c 'cc -std=c11 -O2 -c core/*.c && c++ -std=c++17 -O2 -Wall -Wextra *.cpp *.o -o bot'",
        _CORE,
    ),
}
_OTHER_NAMES = {
    "python": ("py", "python3"),
    "javascript": ("js", "node", "nodejs"),
    "cpp": ("c++", "cxx"),
    "rust": ("rs",),
    "go": ("golang",),
    "sh": ("shell", "bash"),
}


def find_language(typed: str) -> str:
    """The key of STARTERS that a user means."""
    for language in STARTERS:
        if typed.lower() in (language, *_OTHER_NAMES.get(language, ())):
            return language
    raise GrabugeError(
        f"there is no starter in {quoted(typed)}: choose from {', '.join(STARTERS)}."
        " A bot in any other language needs only PROTOCOL.md"
    )


def starter_of(name: str, source: bytes) -> Starter | None:
    """The starter that a source file has come from, by its name and whether it uses the kit."""
    searches = re.search(rb'(from|import) grabuge_(bots|protocol)|"core/grabuge\.h"', source)
    starters = [*(SEARCH_STARTERS.values() if searches else ()), *STARTERS.values()]
    return next((starter for starter in starters if starter.source == name), None)


def starter_sources(language: str, *, search: bool) -> dict[str, str]:
    """The text of each of a starter's source files, by its path."""
    starter = (SEARCH_STARTERS if search else STARTERS)[language]
    paths = {starter.source: files(__name__) / ("search" if search else language) / starter.source}
    paths |= {f"core/{name}": files("grabuge_bots.core") / name for name in starter.core}
    return {name: path.read_text("utf-8") for name, path in paths.items()}


def write_starter(language: str, folder: Path, *, search: bool = False) -> Starter:
    """Write the bot, its BOT_FILE and a league file, or nothing if one would replace a file."""
    if search and language not in SEARCH_STARTERS:
        raise GrabugeError(
            f"there is no starter that searches in {language}: choose from"
            f" {', '.join(SEARCH_STARTERS)}. To write a search of your own, test its rules against"
            " `grabuge positions`"
        )
    starter = (SEARCH_STARTERS if search else STARTERS)[language]
    keys = {"command": starter.command, "build": starter.build}
    bot = "".join(f"{key}: {value}\n" for key, value in keys.items() if value)
    texts = {
        **starter_sources(language, search=search),
        BOT_FILE: f"# How to run the bot of this folder. It takes a league bot's keys.\n{bot}",
        LEAGUE_FILE: (files(__name__) / LEAGUE_FILE).read_text("utf-8"),
    }
    if os.path.lexists(folder) and not folder.is_dir():
        raise GrabugeError(f"{folder} exists and is not a folder: choose another DIR")
    built = ["bot"] if starter.command == "./bot" else []
    for name in (*(Path(name).parts[0] for name in texts), *built):
        if os.path.lexists(folder / name):
            raise GrabugeError(f"{folder / name} exists, so nothing was written: choose a new DIR")
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with open(folder / name, "x", encoding="utf-8") as file:
            file.write(text)
    return starter
