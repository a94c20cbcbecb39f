"""`analyse`, `export` in bulk and `replay` at one move, on one small league."""

import csv
import io
import json
import re
from collections import Counter
from types import SimpleNamespace

import pytest

from grabuge_arena import Results, progress
from grabuge_arena.analysis import league as analysis
from grabuge_arena.analysis import parallel
from tests.programs import command


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my league")
    settings = {"players": 2, "deals": 3, "seed": 3, "concurrency": 1, "time": "600"}
    bots = ["random", "greedy", {"name": "[bold]=book", "builtin": "book"}]
    path = folder / "league.yaml"
    path.write_text(json.dumps(settings | {"rules": {"magazine": 5}, "bots": bots}))
    command("grabuge-arena", "run", path)

    def arena(verb, *flags, **how):
        return command("grabuge-arena", verb, path, *flags, **how)

    results = Results.open(path)
    found = json.loads(arena("analyse", "--json").stdout)
    return SimpleNamespace(arena=arena, results=results, games=results.games(), found=found)


def replay(played, game, *flags, **how):
    text = played.results.record_text(game).decode()
    return command("grabuge", "replay", "-", *flags, typed=text, **how)


def test_the_figures_add_up_to_the_leagues_games(played):
    bots, moments = played.found["bots"], played.found["moments"]
    assert sum(bot["turns"] for bot in bots) == sum(game.turns for game in played.games)
    assert sum(bot["magazine_cards"] for bot in bots) == sum(
        10 - sum(game.magazines) for game in played.games
    )
    assert played.found["best"] == bots[0]
    assert bots[-1]["name"] == "random"
    for bot in bots:
        kinds = Counter(each["kind"] for each in moments if each["bot"] == bot["name"])
        assert bot["games"] == 12
        assert bot["routes_missed"] == kinds["route_missed"] + kinds["win_missed"]
        assert bot["routes_left"] == kinds["route_left"]
        rate = bot["rates"]["magazine_cards"]
        assert rate["low"] < rate["value"] == bot["magazine_cards"] / bot["turns"] < rate["high"]
        assert bot["clock_per_turn"] > 0


def test_one_bot_gets_its_own_part_and_the_best_bots_figures(played):
    found = json.loads(played.arena("analyse", "--bot", "random", "--json").stdout)
    assert found["bots"] == played.found["bots"][-1:]
    assert found["best"] == played.found["best"]
    assert found["moments"] == [x for x in played.found["moments"] if x["bot"] == "random"]


def test_games_takes_the_first_of_each_bot(played):
    for name, bot in analysis.analyse(played.results, games=3).items():
        assert bot.counts["games"] == 3
        assert {x.game for x in bot.moments} <= {x.id for x in played.results.games(name)[:3]}


def test_several_processes_find_the_same(played, monkeypatch):
    alone = analysis.analyse(played.results)
    monkeypatch.setattr(analysis, "_GAMES_A_PROCESS", 1)
    monkeypatch.setattr(analysis, "usable_cores", lambda: 2)
    assert analysis.analyse(played.results) == alone


def test_it_logs_its_progress(played, caplog, monkeypatch):
    monkeypatch.setattr(parallel, "_QUIET_SECONDS", 0)
    with caplog.at_level(progress.LIVE, progress.log.name):
        analysis.analyse(played.results, "greedy")
    assert caplog.messages[0].startswith("Analysed 1/12 games, ")


def test_the_page_gives_a_command_that_shows_each_moment(played):
    page = played.arena("analyse", "--bot", "random").stdout
    assert "Waiting on a route can be right" in page
    assert re.search(r"^random +0\.\d\d \(0\.\d\d-0\.\d\d\)", page, re.M)
    assert played.found["best"]["name"] in page
    title, line = re.search(
        r"^(\w+ \w+) by random.*?^  (grabuge-arena .*?)$", page, re.M | re.S
    ).groups()
    assert f"{title}. It played" in command("sh", "-c", line).stdout
    assert "[bold]=book" in played.arena("analyse").stdout


def test_a_moments_move_gives_its_position_and_its_request(played):
    moment = max(played.found["moments"], key=lambda each: each["move"])
    game, move, position = moment["game"], moment["move"], moment["position"]
    assert replay(played, game, "--move", move, "--position").stdout == f"{position}\n"
    whole = replay(played, game, "--wire", moment["seat"]).stdout
    part = replay(played, game, "--wire", moment["seat"], "--move", move)
    assert whole.startswith(part.stdout)
    assert (part.stdout.splitlines()[-3], part.stderr) == (position, "")
    other = replay(played, game, "--wire", 1 - moment["seat"], "--move", move)
    assert f"seat {moment['seat']} is to move" in other.stderr


def test_position_alone_prints_every_request(played):
    game = played.games[0].id
    wire = replay(played, game, "--wire", 1).stdout.splitlines()
    positions = replay(played, game, "--position", "--seat", 1).stdout.splitlines()
    assert positions == [line for line in wire if line.startswith("position")]


def test_replay_refuses_a_position_that_nobody_is_to_move_in(played):
    game = played.games[0].id
    last = played.results.record(game).decisions()[-1]
    for flags, cause in [
        (["--move", last.move + len(last.reply)], "nobody is to move"),
        (["--move", 9999], "there is no move 9999"),
        (["--move", last.move, "--seat", 1 - last.seat], f"seat {last.seat} is to move"),
        (["--wire", 0], "leave out"),
    ]:
        assert cause in replay(played, game, "--position", *flags, status=2).stderr


def test_decisions_are_the_requests_of_every_game(played):
    rows = list(map(json.loads, played.arena("export", "--decisions").stdout.splitlines()))
    assert Counter(row["game"] for row in rows) == {x.id: x.requests for x in played.games}
    game = played.games[0]
    own = [row for row in rows if row["game"] == game.id and row["seat"] == 0]
    wire = replay(played, game.id, "--wire", 0).stdout
    sent = re.findall(r"^(position.*)\nlegal (.*)\ngo id \d+ time (\d+)", wire, re.M)
    assert [(x["position"], " ".join(x["legal"]), str(x["time"])) for x in own] == sent
    ending = ("win" if game.winner == 0 else "loss", game.magazines[1] - game.magazines[0])
    assert {(row["result"], row["margin"]) for row in own} == {ending}

    text = played.arena("export", "--decisions", "--format", "csv", "--bot", "[bold]=book").stdout
    lines = [(x["bot"], x["position"], x["reply"]) for x in csv.DictReader(io.StringIO(text))]
    books = [x for x in rows if x["bot"] == "[bold]=book"]
    assert lines == [(x["bot"], x["position"], " ".join(x["reply"])) for x in books]


def test_records_writes_a_file_for_each_game(played, tmp_path):
    played.arena("export", "--records", tmp_path / "new" / "games", "--bot", "greedy")
    written = {path.name: path.read_bytes() for path in (tmp_path / "new" / "games").iterdir()}
    games = played.results.games("greedy")
    assert written == {f"{x.id}.txt": played.results.record_text(x.id) for x in games}


def test_a_repeated_game_gives_each_game_or_none(played):
    first, second = played.games[3].id, played.games[0].id
    both = played.arena("export", "--game", first, "--game", second).stdout
    assert both.encode() == b"".join(map(played.results.record_text, (first, second)))
    refused = played.arena("export", "--game", first, "--game", "../x", status=2)
    assert (refused.stdout, 'holds no game "../x"' in refused.stderr) == ("", True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["analyse", "--bot", "gredy"], "greedy"),
        (["export", "--records", "x", "--decisions"], "leave out --decisions"),
        (["export", "--records", "/dev/null/x"], "Not a directory"),
    ],
)
def test_bad_input_names_the_cause(played, words, cause):
    assert cause in played.arena(*words, status=2).stderr
