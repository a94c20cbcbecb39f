"""A results folder that is full, read-only, busy, damaged or another league's."""

import contextlib
import json
import os
import shlex
import shutil
import sqlite3

import pytest

from tests.league_folder import ARENA, LeagueFolder, fake, under, until
from tests.tools import PRIVATE_MOUNTS, needs, needs_mounts

BOTS = {"one": fake(), "two": fake()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    league = LeagueFolder(tmp_path_factory.mktemp("finished"))
    league.write(BOTS)
    league.run()
    return league.results, league.export()


@pytest.fixture
def games(league, finished):
    """The export of the four games that this puts in the folder."""
    league.write(BOTS)
    shutil.copytree(finished[0], league.results)
    return finished[1]


def alter(league, sql):
    with contextlib.closing(sqlite3.connect(league.database)) as connection:
        connection.executescript(sql)


@needs("unshare")
@needs_mounts
def test_a_full_disk_is_a_clear_error_and_the_stored_games_stay_whole(league):
    league.write(BOTS, deals=10_000)
    league.results.mkdir()
    arena = shlex.quote(ARENA)
    script = f"""
        mount -t tmpfs -o size=300k tmpfs league.results || exit
        {arena} run league.yaml --json; echo $?
        cat /dev/zero > league.results/filler 2> /dev/null
        {arena} export league.yaml > while-full
        rm league.results/filler; cp -r league.results kept
    """
    outcome = league.finish(league.start(*PRIVATE_MOUNTS, "sh", "-c", script))
    assert outcome.stdout == "2\n"
    assert outcome.stderr.count("Error") == 1, outcome.stderr
    assert "results.sqlite" in outcome.stderr and "disk is full" in outcome.stderr
    kept = league.export("--out", "kept")
    assert (
        league.arena("export", "--out", "kept").stdout == (league.path / "while-full").read_text()
    )
    assert league.query("PRAGMA integrity_check", "kept") == "ok"

    league.write(BOTS, deals=len(kept))
    league.run("--out", "kept")
    later = league.export("--out", "kept")
    assert kept and [game for game in later if game in kept] == kept


@needs("unshare")
@needs_mounts
def test_results_can_be_read_on_a_disk_that_has_filled_up_since(league, games):
    for litter in league.results.glob("results.sqlite-*"):
        litter.unlink()
    (league.path / "full").mkdir()
    script = """mount -t tmpfs -o size=200k tmpfs full && cp league.results/results.sqlite full
        cat /dev/zero > full/filler 2> /dev/null; exec "$@"
    """
    before = [*PRIVATE_MOUNTS, "sh", "-c", script, "sh"]
    assert league.export("--out", "full", before=before) == games


def test_a_log_that_cannot_be_written_is_named(league):
    league.write({"loud": fake("newgame:spam=60000"), "two": fake()}, deals=8)
    told = league.run(status=2, before=under("-f 600")).stderr
    assert "loud.log" in told and "File too large" in told
    assert league.query("PRAGMA integrity_check") == "ok"


@needs("unshare")
@needs_mounts
def test_a_read_only_folder_refuses_a_run_and_can_still_be_read(league, games):
    for litter in league.results.glob("results.sqlite-*"):
        litter.unlink()
    script = 'mount --bind -o ro league.results league.results && exec "$@"'
    read_only = [*PRIVATE_MOUNTS, "sh", "-c", script, "sh"]
    told = league.run(status=2, before=read_only).stderr
    assert "can't write results to" in told and "Read-only" in told and "--out" in told
    assert league.export(before=read_only) == games


def test_a_second_run_is_refused_while_standings_and_export_work(league):
    league.write({"one": fake("isready#2:touch=waiting", "isready#2:wait=free"), "two": fake()})
    first = league.start_run()
    until(lambda: league.stored() == 2)
    assert "another run is already using" in league.run("--fresh", status=2).stderr
    assert len(league.export()) == 2
    assert json.loads(league.arena("standings", "--json").stdout)["games"] == 2
    (league.path / "free").touch()
    assert json.loads(league.finish(first).stdout)["games"] == 4


def test_a_changed_bot_is_played_anew_and_its_old_games_are_kept(league, games):
    league.write({**BOTS, "two": fake("start:log=new")})
    assert '"two" has changed (command)' in league.run().stderr
    assert '"one" is replaced' in league.run("--replace", "one").stderr
    assert {game["id"] for game in games}.isdisjoint(game["id"] for game in league.export())
    assert league.stored() == 12


def test_other_settings_are_refused_by_name_and_fresh_deletes_nothing(league, games):
    before = league.database.read_bytes()
    league.write(BOTS, seed=2, time="100+1", rules={"magazine": 3})
    told = league.run(status=2).stderr
    assert all(f'"{setting}" was' in told for setting in ("seed", "time", "magazine"))
    assert league.database.read_bytes() == before
    league.run("--fresh")
    assert (league.results / "set-aside" / "1" / "results.sqlite").read_bytes() == before


def overwrite(league, offset, data):
    with open(league.database, "r+b") as file:
        file.seek(offset)
        file.write(data)


DAMAGE = {
    "no database": lambda league: overwrite(league, 0, b"hello" * 100),
    "cut short": lambda league: os.truncate(league.database, 3 * 4096),
    "pages wiped": lambda league: overwrite(league, 4096, bytes(8 * 4096)),
    "another program's": lambda league: alter(league, "PRAGMA application_id = 7"),
    "a table dropped": lambda league: alter(league, "DROP TABLE games"),
    "no text": lambda league: alter(league, "UPDATE games SET reason = CAST(x'ff' AS TEXT)"),
    "a stranger seated": lambda league: alter(league, """UPDATE games SET seats = '["a", "b"]'"""),
    "no such team": lambda league: alter(league, "UPDATE games SET winner = 9"),
    "a setting": lambda league: alter(league, "UPDATE settings SET value = 1 WHERE name = 'play'"),
    "a match": lambda league: alter(league, "UPDATE matches SET sides = '[1, 2]'"),
    "newer": lambda league: alter(league, "PRAGMA user_version = 4"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_or_newer_store_is_a_clear_error_and_is_left_alone(league, games, kind):
    DAMAGE[kind](league)
    before = league.database.read_bytes()
    league.write(BOTS, deals=3)
    for command in ("run", "export"):
        told = league.arena(command, status=2).stderr
        assert ("from a newer release" if kind == "newer" else "results.sqlite is damaged") in told
    assert league.database.read_bytes() == before


def test_a_forfeit_that_has_lost_its_cause_is_damage(league, games):
    alter(league, "UPDATE games SET offender = 0")
    assert "is damaged" in league.arena("standings", "--forfeits", status=2).stderr


def test_fresh_sets_a_damaged_store_aside(league, games):
    DAMAGE["no database"](league)
    before = league.database.read_bytes()
    league.run("--fresh")
    assert league.export() == games
    assert (league.results / "set-aside" / "1" / "results.sqlite").read_bytes() == before


@pytest.mark.parametrize("command", ["export", "standings"])
def test_a_closed_pipe_ends_a_command_quietly(league, games, command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        assert league.arena(command, status=141, stdout=pipe).stderr == ""


def test_a_run_that_cannot_write_its_progress_plays_on(league):
    league.write(BOTS)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        assert json.loads(league.run(stderr=pipe).stdout)["games"] == 4
