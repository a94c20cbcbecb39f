"""Results far larger than a test could play: made-up outcomes, which share one real record."""

import base64
import json
import random
import re
import sqlite3
import zlib
from contextlib import closing

from grabuge_arena import League, Results
from grabuge_arena.events import TimeUse
from grabuge_arena.schedule import BotVersion, make_matches, seating
from grabuge_arena.store import write_store
from grabuge_arena.store.catalog import BotHistory, RunBot, Version
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.settings import StoredSettings
from grabuge_arena.web.report import write_report
from grabuge_protocol.record.reader import read_record
from tests.pages import ROOT

RECORDS = ROOT / "tests" / "protocol" / "fixtures"


def make_store(folder, names, deals, record, *, reach=1, forfeit_every=0, **keys):
    """Each bot meets the next `reach` bots. Gives the league file."""
    path = folder / "big.yaml"
    bots = [{"name": name, "builtin": "book", **keys} for name in names]
    game = read_record(record)
    players = game.rules.players
    path.write_text(json.dumps({"players": players, "deals": deals or 1, "bots": bots}))
    league = League.load(path)
    results = ResultsFolder.of(league, None)
    results.path.mkdir()
    settings = StoredSettings.wanted("run", 1, league.settings, {})
    pairs = [sorted((a, b)) for i, a in enumerate(names) for b in names[i + 1 : i + 1 + reach]]
    matches = sorted(tuple((name,) * (players // 2) for name in pair) for pair in pairs)
    with write_store(results.database) as store:
        version = Version(keys={"builtin": "book", "options": keys.get("options", {})})
        histories = dict.fromkeys(names, BotHistory({1: version}, 1))
        facts = {"name": "big", "partners": "mixed", "deals": league.deals, "startup": 10}
        store.catalog.start_run(
            settings, facts, dict.fromkeys(names, RunBot(1)), histories, matches
        )
        for number, name in enumerate(names[1:], 1):
            store.games.add_time_use(TimeUse(name, 1000, number / 7, number / 5))
    luck, rows = random.Random(1), []
    for match in make_matches(1, settings.play, matches, {x: BotVersion(x, 1) for x in names}):
        seatings = [json.dumps(seating(match.sides, 1, leg)) for leg in (0, 1)]
        for number in range(1, deals + 1):
            for leg in (0, 1):
                seats = seatings[leg]
                outcome = (luck.randrange(2), "magazine", None)
                if forfeit_every and luck.randrange(forfeit_every) == 0:
                    outcome = (1, "crash", 0)
                size = (game.result.turns, len(game.replies))
                rows.append((number, match.key, leg, seats, *outcome, *size))
    with closing(sqlite3.connect(results.database)) as connection, connection:
        connection.executemany(
            "INSERT INTO match_versions VALUES (?, ?)",
            {(row[1], json.dumps(dict.fromkeys(sorted(json.loads(row[3])), 1))) for row in rows},
        )
        evidence = ("<" * 9000, "<" * 9000, zlib.compress(record))
        connection.execute("INSERT INTO records VALUES (1, ?, ?, '', ?)", evidence)
        connection.executemany(
            "INSERT INTO games VALUES (?,?,?,?,?,?,?,0,3,?,?,1,NULL)", sorted(rows)
        )
    return path


def report_of(path, **keywords):
    """Write the league's report, and give its path."""
    results = Results.open(path)
    write_report(results, **keywords)
    return results.folder.report


def inside(page):
    """The values in each data file that a page holds, by the file's name."""
    files = re.findall(r'data-file="(.*?)">(.*?)<', page.read_text("utf-8"))
    return {name: list(map(unpacked, text.split())) for name, text in files}


def unpacked(part):
    return json.loads(zlib.decompress(base64.b64decode(part)))


def whole_text(page):
    """A page, and all that its data unpack to."""
    return page.read_text("utf-8") + json.dumps(inside(page))
