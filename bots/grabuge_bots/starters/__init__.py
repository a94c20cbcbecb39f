"""The bots that `grabuge new` writes: a folder for each language, and one league file for all."""

import os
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

    @property
    def missing_program(self) -> str | None:
        """The compiler or interpreter, if it isn't on PATH."""
        program = (self.build or self.command).split()[0]
        return None if shutil.which(program) else program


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


def write_starter(language: str, folder: Path) -> None:
    """Write the bot, its BOT_FILE and a league file, or nothing if one would replace a file."""
    starter, templates = STARTERS[language], files(__name__)
    keys = {"command": starter.command, "build": starter.build}
    bot = "".join(f"{key}: {value}\n" for key, value in keys.items() if value)
    texts = {
        starter.source: (templates / language / starter.source).read_text("utf-8"),
        BOT_FILE: f"# How to run the bot of this folder. It takes a league bot's keys.\n{bot}",
        LEAGUE_FILE: (templates / LEAGUE_FILE).read_text("utf-8"),
    }
    if os.path.lexists(folder) and not folder.is_dir():
        raise GrabugeError(f"{folder} exists and is not a folder: choose another DIR")
    built = ["bot"] if starter.command == "./bot" else []
    for name in (*texts, *built):
        if os.path.lexists(folder / name):
            raise GrabugeError(f"{folder / name} exists, so nothing was written: choose a new DIR")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        with open(folder / name, "x", encoding="utf-8") as file:
            file.write(text)
