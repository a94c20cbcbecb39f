"""Stores of every format, and who may read them."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from collections import namedtuple
from contextlib import closing
from itertools import chain
from pathlib import Path

import pytest

from grabuge_arena import Arena, League, Results, sprt
from grabuge_arena.config.spec import GameSettings
from grabuge_arena.entrants.stored import export_files, find_version
from grabuge_arena.results.history import compute_history
from grabuge_arena.schedule import BotVersion, make_matches
from grabuge_arena.store import read_store, write_store
from grabuge_arena.store.errors import plain_errors
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.hand_ins import HandIns
from grabuge_arena.store.settings import StoredSettings
from grabuge_protocol import GrabugeError, Rules

FIXTURES = Path(__file__).with_name("fixtures")
GAMES = list(map(json.loads, (FIXTURES / "run.jsonl").read_text().splitlines()))


def restore(league, dump, out="league.results", folder="league"):
    """Put the fixtures' league in the folder, with these results. Gives their file."""
    shutil.copytree(FIXTURES / folder, league.path, dirs_exist_ok=True)
    (league.path / out).mkdir()
    with closing(sqlite3.connect(file := league.path / out / "results.sqlite")) as connection:
        connection.executescript((FIXTURES / dump).read_text())
        connection.execute("PRAGMA journal_mode = WAL")
    return file


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def games(source):
    return json.loads(json.dumps([game._asdict() for game in Results.open(source).games()]))


def versions(source):
    rows = compute_history(Results.open(source), "mine").versions
    return [(row.version, row.games, row.first_played is not None, row.changed) for row in rows]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_leagues_store_opens_whole_and_reading_writes_nothing(league, version):
    restore(league, f"results-{version}-run.sql")
    before = contents(league.results)
    for source in league.file, league.results:
        assert games(source) == GAMES
        results = Results.open(source)
        assert [results.record(game["id"]).result.turns for game in GAMES] == [
            game["turns"] for game in GAMES
        ]
        rows = results.standings().to_dict()["standings"]
        assert {row["name"]: row["version"] for row in rows} == {"greedy": 1, "book": 1, "mine": 3}
        known, changed = (False, None) if version == 1 else (True, "file bot.sh")
        assert versions(source) == [(1, 4, known, None), *((n, 4, known, changed) for n in (2, 3))]
    assert contents(league.results) == before


@pytest.mark.parametrize("version", [1, 2])
def test_a_tests_store_opens_whole_and_goes_on(league, version):
    folder = restore(league, f"results-{version}-sprt.sql", "kept").parent
    stored = games(folder)
    assert len(stored) == 4
    test = {"partner": "book", "league": league.file, "out": folder, "concurrency": 1}
    result = sprt("mine", "greedy", max_deals=2, **test).to_dict()
    assert result | json.loads((FIXTURES / "sprt.json").read_text()) == result
    assert result["played"] == 0
    assert sprt("mine", "greedy", max_deals=3, **test).played == 2
    assert games(folder)[:4] == stored


@pytest.mark.parametrize("version", [1, 2])
def test_a_test_that_a_release_stored_goes_on_with_the_luck_left_in(league, version, caplog):
    file = restore(league, f"results-{version}-sprt.sql", "kept")
    test = {"partner": "book", "league": league.file, "out": file.parent, "concurrency": 1}
    with caplog.at_level("INFO"):
        result = sprt("mine", "greedy", max_deals=8, **test).to_dict()
    assert "without measuring luck" in caplog.text
    assert result == sprt("mine", "greedy", max_deals=8, raw=True, **test).to_dict() | {
        "played": 12
    }
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("SELECT count(*), count(luck) FROM games").fetchone() == (16, 0)


def test_format_3_goes_on_and_each_of_its_versions_has_its_files(league):
    restore(league, "results-3-run.sql")
    folder = ResultsFolder(league.results)
    shutil.copytree(FIXTURES / "copies-3", folder.copies.path)
    first = export_files(find_version(folder, "mine", "1"), folder.copies, league.path / "first")
    assert (first / "bot.sh").read_text().startswith("# first\n")
    for version in 3, 1:
        with Arena(League.load(league.file)) as arena:
            assert arena.missing == 0
        assert Results.open(league.file).histories["mine"].current == version
        shutil.copy(first / "bot.sh", league.path / "mine")


def test_the_log_of_hand_ins_opens_whole(league):
    folder = ResultsFolder(league.results)
    folder.copies.path.mkdir(parents=True)
    with closing(sqlite3.connect(folder.copies.path / "hand-ins.sqlite")) as connection:
        connection.executescript((FIXTURES / "hand-ins-1.sql").read_text())
    log = HandIns(folder)
    (first, _), (second, _) = log.spans()
    found = [
        (x.entry, x.seen, x.after, x.digest and x.digest[:7]) for x in chain(*log.all().values())
    ]
    assert found == [
        ("ann", first, None, "cf8ffd2"),
        ("zed", first, None, "0709374"),
        ("zed", second, first, None),
    ]


def test_the_first_run_migrates_format_1_and_then_notices_more(league):
    restore(league, "results-1-run.sql")
    history = versions(league.file)
    told = league.run().stderr
    assert "Every game is stored already" in told
    assert league.query("PRAGMA user_version") == 3
    assert (games(league.file), versions(league.results)) == (GAMES, history)
    league.edit("mine/choose.sh")
    assert "(file choose.sh)" in league.run().stderr
    assert versions(league.file) == [*history, (4, 4, True, "file choose.sh")]


def test_a_bot_that_changed_by_format_1s_own_rule_plays_anew(league):
    restore(league, "results-1-run.sql")
    league.edit("mine/bot.sh")
    with Arena(League.load(league.file)) as arena:
        assert arena.missing == 4


def test_a_kill_at_any_statement_of_the_migration_leaves_one_format_or_the_other(league):
    file = restore(league, "results-1-run.sql")
    original, formats, connect = file.read_bytes(), [], sqlite3.connect

    def killing_connect(path, **keywords):
        connection = connect(path, **keywords)
        if path == file:  # and not a reader's URI
            connection.set_trace_callback(lambda _: next(lives, 0) or os.kill(os.getpid(), 9))
        return connection

    status = None
    while status != 0:
        for litter in league.results.iterdir():
            litter.unlink()
        file.write_bytes(original)
        if not (child := os.fork()):
            try:
                lives, sqlite3.connect = iter([1] * len(formats)), killing_connect
                with write_store(file):
                    os._exit(0)
            finally:
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        formats.append(league.query("PRAGMA user_version"))
        assert games(league.results) == GAMES
        with write_store(file) as store:
            assert store.catalog.bots()["mine"].current == 3
    assert len(formats) > 20 and set(formats) == {1, 3}


def test_a_later_rule_counts_only_where_it_differs_from_its_default(league):
    file = restore(league, "results-1-run.sql")
    fields = {**Rules._field_defaults, "jokers": 0}
    later = namedtuple("Rules", fields, defaults=fields.values())
    with read_store(file) as store:
        stored = store.catalog.settings()

    def wanted(**rules):
        settings = GameSettings(later(magazine=2, turn_limit=8, **rules))
        return StoredSettings.wanted("run", 1, settings, {})

    def key(settings):
        bots = {"book": BotVersion("book", 1), "mine": BotVersion("mine", 3)}
        (match,) = make_matches(1, settings.play, [(("book",) * 2, ("mine",) * 2)], bots)
        return match.key

    stored.check_same(wanted(), file.parent)
    assert f"{key(wanted())}-1a" in [game["id"] for game in GAMES]
    assert key(wanted(jokers=2)) != key(wanted())
    with pytest.raises(GrabugeError, match='"jokers" was the default and is now 2'):
        stored.check_same(wanted(jokers=2), file.parent)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("SQLITE_PROTOCOL", "local disk"),
        ("SQLITE_IOERR_LOCK", "local disk"),
        ("SQLITE_IOERR_SHMMAP", "local disk"),
        ("SQLITE_IOERR_READ", "its file system failed"),
    ],
)
def test_a_failure_of_the_file_system_is_neither_damage_nor_a_full_disk(tmp_path, code, cause):
    error = sqlite3.OperationalError("as SQLite words it")
    error.sqlite_errorname, error.sqlite_errorcode = code, getattr(sqlite3, code)
    with pytest.raises(GrabugeError, match=cause) as raised, plain_errors(tmp_path / "results"):
        raise error
    assert not any(word in str(raised.value) for word in ("damaged", "fresh", "full"))


def test_a_run_that_writes_under_a_reader_without_log_files_is_noticed(league):
    file = restore(league, "results-1-run.sql")
    reading = Results.open(league.results).iter_games()
    next(reading)
    os.utime(file, (1, 1))
    with pytest.raises(GrabugeError, match="while it was being read"):
        list(reading)


AS_USER = """
import os, pathlib, sqlite3, sys
from grabuge_arena.store import read_store, write_store
os.chdir(sys.argv[1]); os.setgid(int(sys.argv[2])); os.setuid(int(sys.argv[2]))
file = pathlib.Path(os.path.abspath("results.sqlite"))
if sys.argv[3] == "write":
    with write_store(file) as store:
        store.catalog.mark_benched(1, "mine", "a test")
elif sys.argv[3] == "read":
    with read_store(file) as store:
        assert store.games.last_record() == 12
else:
    sqlite3.connect("file:results.sqlite?mode=ro", uri=True).execute("SELECT * FROM games")
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")
@pytest.mark.parametrize("reader", ["read", "another program"])
def test_another_users_reading_never_locks_the_owner_out(league, reader):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to others.
        os.chmod(folder, 0o777)
        os.chown(shutil.copy(restore(league, "results-1-run.sql"), folder), 1001, 1001)
        for user, action in [(1002, reader), (1001, "write")] * 2:
            subprocess.run([sys.executable, "-c", AS_USER, folder, str(user), action], check=True)
        assert {path.stat().st_uid for path in Path(folder).iterdir()} == {1001}
