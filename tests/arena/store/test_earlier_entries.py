"""Going on from an earlier release's results: entries' names, a small seed, and copies."""

import json
import shutil

import pytest

from grabuge_arena import Arena, League, Results
from grabuge_arena.results.history import compute_history
from grabuge_arena.schedule import BotVersion, make_job, make_matches
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.web.publishing import publish
from grabuge_protocol import GrabugeError
from tests.arena.store.test_formats import FIXTURES, restore

GAMES = list(map(json.loads, (FIXTURES / "class.jsonl").read_text().splitlines()))
NAMES = {"a star": "zed", "the Zoe\u0308": "the Zo\xeb"}


def play(league):
    with Arena(League.load(league.file), concurrency=1) as arena:
        return list(arena.play())


def set_seed(league, seed):
    text = (FIXTURES / "class/league.yaml").read_text()
    league.file.write_text(text.replace("seed: 2026", f"seed: {seed}"))


@pytest.fixture
def course(league):
    restore(league, "results-2-class.sql", folder="class")
    log = ResultsFolder(league.results).log("a star")
    log.parent.mkdir()
    log.write_text("private to ann\nprivate to zed\n")
    return league


def packs(league):
    """The text of each pack's files."""
    publish(Results.open(league.file), league.path / "site", private=league.path / "packs")
    folders = filter(lambda path: path.is_dir(), (league.path / "packs").iterdir())
    return {x.name: "".join(file.read_text() for file in x.rglob("*.*")) for x in folders}


def test_games_follow_the_folder_and_an_uncertain_log_reaches_no_pack(course):
    set_seed(course, "")
    stored = {game.id for game in Results.open(course.file).games()}
    assert sum(game["id"] not in stored for game in GAMES) == 1
    assert not any("private to" in text for text in packs(course).values())
    assert len(play(course)) == 1
    results = Results.open(course.file)
    expected = {x["id"]: tuple(NAMES.get(name, name) for name in x["seats"]) for x in GAMES}
    assert {game.id: game.seats for game in results.games()} == expected
    assert {x: tuple(seat.name for seat in results.record(x).seats) for x in expected} == expected
    rows = [(x.name, x.version, x.games) for x in compute_history(results).versions if x.games]
    assert {("a star", 1, 4), ("zed", 3, 4), ("the Zo\xeb", 1, 4)} < {*rows}
    assert "private to zed" in packs(course)["zed"]
    assert "private to ann" not in packs(course)["zed"]
    assert play(course) == []


def test_a_folder_that_later_takes_such_a_name_gets_no_game_of_anothers(course):
    set_seed(course, "")
    play(course)
    shutil.copytree(course.path / "in/ann", course.path / "in/a star")
    (course.path / "in/a star/more").touch()
    assert not {game.id for game in play(course)} & {game["id"] for game in GAMES}
    assert Results.open(course.file).histories["a star"].current == 3


def test_a_small_seed_is_refused_and_without_it_a_secret_deals_the_rest(course):
    before = course.database.read_bytes()
    for command in "run", "plan":
        assert 'could guess "seed"' in course.arena(command, status=2).stderr
    assert course.database.read_bytes() == before
    set_seed(course, "")
    course.file.write_text(course.file.read_text().replace("deals: 2", "deals: 3"))
    play(course)
    results = Results.open(course.file)
    seeds = {}
    for game in results.games("ann") + results.games("zed"):
        seeds.setdefault(game.deal, set()).add(results.record(game.id).seed)
    assert [len(each) for each in seeds.values()] == [
        1
    ] * 6  # The half-played deal keeps its cards.
    versions = {name: BotVersion(name, 1) for name in ("ann", "greedy")}
    (known,) = make_matches(2026, results.stored.play, [(("ann",), ("greedy",))], versions)
    guesses = [{seed} == seeds[game.deal] for game, seed in make_job(known, (1, 2, 3)).games[::2]]
    assert guesses == [True, True, False]
    assert play(course) == []
    set_seed(course, 2**64)
    with pytest.raises(GrabugeError, match='"seed" was a secret one'):
        play(course)


@pytest.mark.parametrize("version", [1, 2])
def test_a_bot_whose_copy_does_not_repeat_its_moves_gets_a_new_version(league, caplog, version):
    caplog.set_level("INFO")
    restore(league, f"results-{version}-run.sql")
    # Its known files are unchanged. It stands for a bot that has lost a file, and plays on without.
    wrapper = league.path / "bin/sh"
    wrapper.parent.mkdir()
    script = 'sed \'s/choose "$first"/choose "${second:-$first}"/\' bot.sh'
    wrapper.write_text(f'#!/bin/sh\neval "$({script})"\n')
    wrapper.chmod(0o755)
    league.file.write_text(league.file.read_text() + "path: [bin]\n")
    assert len(play(league)) == 4
    assert "doesn't repeat its moves in a stored game" in caplog.text and '"include"' in caplog.text
