"""Playing and publishing a test's league in this process, and reading what was published."""

import json
import re
import sqlite3
from contextlib import closing

from grabuge_arena import Arena, League, Results
from grabuge_arena.web.publishing import publish
from tests.arena.web.stores import unpacked


def play(league, **keywords):
    with Arena(League.load(league.file), **keywords) as arena:
        return list(arena.play())


def publish_all(league, **keywords):
    """Into the folders `site` and `packs`."""
    folders = {"folder": league.path / "site", "private": league.path / "packs"}
    return publish(Results.open(league.file), **folders | keywords)


def values(path):
    """What a data file delivers."""
    parts = re.fullmatch(r"deliver\((.*)\)\n", path.read_text())[1]
    return [unpacked(x) for x in json.loads(f"[{parts}]")]


def decoded(folder):
    """Every name and byte in a folder, and all that its data files unpack to."""
    texts = []
    for path in sorted(folder.rglob("*")):
        texts.append(str(path.relative_to(folder)))
        if path.is_file():
            texts.append(path.read_text())
            texts.append(json.dumps(values(path)) if path.suffix == ".js" else "")
    return "\n".join(texts)


def contents(folder):
    return {str(x.relative_to(folder)): x.read_bytes() for x in folder.rglob("*") if x.is_file()}


def replayed(folder):
    """The ids of the games that have a replay."""
    return {game["id"] for path in folder.glob("games/*/*.js") for game in values(path)[0]}


def change_store(league, sql):
    with closing(sqlite3.connect(league.database)) as connection, connection:
        connection.executescript(sql)
