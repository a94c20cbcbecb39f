"""A results folder that is full, read-only, busy, damaged or another league's."""

import contextlib
import json
import os
import shlex
import shutil
import sqlite3
import subprocess

import pytest

from tests.arena.faults.ground import ARENA, Ground, fake, under, until
from tests.tools import needs

BOTS = {"one": fake(), "two": fake()}
PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def can_mount():
    command = [*PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", "/tmp"]
    return shutil.which("unshare") and not subprocess.run(command, capture_output=True).returncode


needs_mounts = pytest.mark.skipif(not can_mount(), reason="needs a private mount namespace")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    ground = Ground(tmp_path_factory.mktemp("finished"))
    ground.league(BOTS)
    ground.run()
    return ground.results, ground.export()


@pytest.fixture
def games(ground, finished):
    """The export of the four games that this puts in the ground."""
    ground.league(BOTS)
    shutil.copytree(finished[0], ground.results)
    return finished[1]


def alter(ground, sql):
    with contextlib.closing(sqlite3.connect(ground.database)) as connection:
        connection.executescript(sql)


@needs("unshare")
@needs_mounts
def test_a_full_disk_is_a_clear_error_and_the_stored_games_stay_whole(ground):
    ground.league(BOTS, deals=10_000)
    ground.results.mkdir()
    arena = shlex.quote(ARENA)
    script = f"""
        mount -t tmpfs -o size=300k tmpfs league.results || exit
        {arena} run league.yaml --json; echo $?
        cat /dev/zero > league.results/filler 2> /dev/null
        {arena} export league.yaml > while-full
        rm league.results/filler; cp -r league.results kept
    """
    outcome = ground.finish(ground.start(*PRIVATE_MOUNTS, "sh", "-c", script))
    assert outcome.out == "2\n"
    assert outcome.err.count("Error") == 1, outcome.err
    assert "results.sqlite" in outcome.err and "disk is full" in outcome.err
    kept = ground.export("--out", "kept")
    assert kept == list(map(json.loads, (ground.path / "while-full").read_text().splitlines()))
    assert ground.query("PRAGMA integrity_check", ground.path / "kept" / "results.sqlite") == "ok"

    ground.league(BOTS, deals=len(kept))
    ground.run("--out", "kept")
    assert kept and ground.export("--out", "kept")[: len(kept)] == kept


@needs("unshare")
@needs_mounts
def test_results_can_be_read_on_a_disk_that_has_filled_up_since(ground, games):
    for litter in ground.results.glob("results.sqlite-*"):
        litter.unlink()
    (ground.path / "full").mkdir()
    script = """mount -t tmpfs -o size=200k tmpfs full && cp league.results/results.sqlite full
        cat /dev/zero > full/filler 2> /dev/null; exec "$@"
    """
    before = [*PRIVATE_MOUNTS, "sh", "-c", script, "sh"]
    assert ground.export("--out", "full", before=before) == games


def test_a_log_that_cannot_be_written_is_named(ground):
    ground.league({"loud": fake("newgame:spam=60000"), "two": fake()}, deals=8)
    told = ground.run(status=2, before=under("-f 600")).err
    assert "loud.log" in told and "File too large" in told
    assert ground.query("PRAGMA integrity_check") == "ok"


@needs("unshare")
@needs_mounts
def test_a_read_only_folder_refuses_a_run_and_can_still_be_read(ground, games):
    for litter in ground.results.glob("results.sqlite-*"):
        litter.unlink()
    script = 'mount --bind -o ro league.results league.results && exec "$@"'
    read_only = [*PRIVATE_MOUNTS, "sh", "-c", script, "sh"]
    told = ground.run(status=2, before=read_only).err
    assert "can't write results to" in told and "Read-only" in told and "--out" in told
    assert ground.export(before=read_only) == games


def test_a_second_run_is_refused_while_standings_and_export_work(ground):
    ground.league({"one": fake("isready#2:touch=waiting", "isready#2:wait=free"), "two": fake()})
    first = ground.start_run()
    until(lambda: ground.stored() == 2)
    assert "another run is already using" in ground.run("--fresh", status=2).err
    assert len(ground.export()) == 2
    assert json.loads(ground.arena("standings", "--json").out)["games"] == 2
    (ground.path / "free").touch()
    assert json.loads(ground.finish(first).out)["games"] == 4


def test_a_changed_bot_is_played_anew_and_its_old_games_are_kept(ground, games):
    ground.league({**BOTS, "two": fake("start:log=new")})
    assert '"two" has changed (command)' in ground.run().err
    assert '"one" is replaced' in ground.run("--replace", "one").err
    assert {game["id"] for game in games}.isdisjoint(game["id"] for game in ground.export())
    assert ground.stored() == 12


def test_other_settings_are_refused_by_name_and_fresh_deletes_nothing(ground, games):
    before = ground.database.read_bytes()
    ground.league(BOTS, seed=2, time="100+1", rules={"magazine": 3})
    told = ground.run(status=2).err
    assert all(f'"{setting}" was' in told for setting in ("seed", "time", "magazine"))
    assert ground.database.read_bytes() == before
    ground.run("--fresh")
    assert (ground.results / "set-aside" / "1" / "results.sqlite").read_bytes() == before


def overwrite(ground, offset, data):
    with open(ground.database, "r+b") as file:
        file.seek(offset)
        file.write(data)


DAMAGE = {
    "no database": lambda ground: overwrite(ground, 0, b"hello" * 100),
    "cut short": lambda ground: os.truncate(ground.database, 3 * 4096),
    "pages wiped": lambda ground: overwrite(ground, 4096, bytes(8 * 4096)),
    "another program's": lambda ground: alter(ground, "PRAGMA application_id = 7"),
    "a table dropped": lambda ground: alter(ground, "DROP TABLE games"),
    "no text": lambda ground: alter(ground, "UPDATE games SET reason = CAST(x'ff' AS TEXT)"),
    "a stranger seated": lambda ground: alter(ground, """UPDATE games SET seats = '["a", "b"]'"""),
    "no such team": lambda ground: alter(ground, "UPDATE games SET winner = 9"),
    "a setting": lambda ground: alter(ground, "UPDATE settings SET value = 1 WHERE name = 'play'"),
    "a match": lambda ground: alter(ground, "UPDATE matches SET sides = '[1, 2]'"),
    "newer": lambda ground: alter(ground, "PRAGMA user_version = 2"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_or_newer_store_is_a_clear_error_and_is_left_alone(ground, games, kind):
    DAMAGE[kind](ground)
    before = ground.database.read_bytes()
    ground.league(BOTS, deals=3)
    for command in ("run", "export"):
        told = ground.arena(command, status=2).err
        assert ("from a newer release" if kind == "newer" else "results.sqlite is damaged") in told
    assert ground.database.read_bytes() == before


def test_a_forfeit_that_has_lost_its_cause_is_damage(ground, games):
    alter(ground, "UPDATE games SET offender = 0")
    assert "is damaged" in ground.arena("standings", "--forfeits", status=2).err


def test_fresh_sets_a_damaged_store_aside(ground, games):
    DAMAGE["no database"](ground)
    before = ground.database.read_bytes()
    ground.run("--fresh")
    assert ground.export() == games
    assert (ground.results / "set-aside" / "1" / "results.sqlite").read_bytes() == before


@pytest.mark.parametrize("command", ["export", "standings"])
def test_a_closed_pipe_ends_a_command_quietly(ground, games, command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        assert ground.arena(command, status=141, stdout=pipe).err == ""


def test_a_run_that_cannot_write_its_progress_plays_on(ground):
    ground.league(BOTS)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        assert json.loads(ground.run(stderr=pipe).out)["games"] == 4
