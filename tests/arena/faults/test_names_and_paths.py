"""What people write in a league file, followed all the way to the bots and the disk."""

import json
import shutil
import sys

from tests.league_folder import ARENA, SCRIPTED, fake

DECLARES = (
    r"start:out=option name Depth type spin default 3 min 1 max 9"
    r"\noption name Mode type combo default off var off var on"
    r"\noption name Tag type string default"
    r"\noption name Note type string default"
)


def test_odd_paths_work_from_another_folder_and_after_a_move(league):
    home = league.path / "ma ligue d'été #1? 100%"
    (home / "робот 1").mkdir(parents=True)
    shutil.copy(SCRIPTED, home / "робот 1" / "mon bot.py")
    command = f"'{sys.executable}' -I -S 'mon bot.py' start:log=bonjour"
    bots = {"Zoë": {"command": command, "cwd": "робот 1"}, "plain": fake()}
    league.file = home / "été 2.yaml"
    league.write(bots)
    league.run(cwd="/")
    (log,) = (home / "été 2.results" / "logs").iterdir()
    assert "bonjour" in log.read_text()

    home.rename(league.path / "moved")
    ascii_only = ["env", "LC_ALL=C"]
    outcome = league.finish(league.start(*ascii_only, ARENA, "run", "moved/été 2.yaml", "--json"))
    assert "Every game is stored already" in outcome.stderr
    assert {row["name"] for row in json.loads(outcome.stdout)["standings"]} == set(bots)


def test_a_command_plays_though_the_locale_cannot_spell_it(league):
    shutil.copy(SCRIPTED, league.path / "bôt.py")
    league.write({"mine": {"command": [sys.executable, "bôt.py"]}, "plain": fake()}, deals=1)
    league.arena("run", before=["env", "LC_ALL=C", "PYTHONUTF8=0", "PYTHONCOERCECLOCALE=0"])
    assert [game["offender"] for game in league.export()] == [None, None]


def test_a_name_never_becomes_a_path(league):
    names = ["../x", "../../y", str(league.path / "z"), "..", ".._x", "é" * 100]
    names = [name[-100:] for name in names]
    bots = {name: fake(f"start:log={number}") for number, name in enumerate(names)}
    league.write(bots, deals=1, rules={"turn_limit": 1})
    league.run()
    logs = list((league.results / "logs").iterdir())
    assert sorted(log.read_text().splitlines()[1] for log in logs) == list("012345")
    assert sorted(path.name for path in league.path.iterdir()) == ["league.results", "league.yaml"]
    folders = sorted(path.name for path in league.results.iterdir() if path.is_dir())
    assert folders == ["frozen-copies", "logs", "working-copies"]
    assert {x.name for x in (league.results / "working-copies").iterdir()} <= {x.stem for x in logs}
    assert not list(league.results.glob("*.log"))


def test_an_undeclared_or_out_of_range_option_is_refused_before_any_game(league):
    bot = fake(DECLARES, "newgame:touch=played")
    wanted = {"unknown": {"Speed": 1}, "high": {"Depth": 10}, "choice": {"Mode": "maybe"}}
    league.write({name: {"command": bot, "options": x} for name, x in wanted.items()})
    told = league.run(status=2).stderr
    assert 'no option "Speed"' in told and 'can\'t be "10"' in told and 'be "maybe"' in told
    assert told.count("It declares Depth (a whole number from 1 up to 9), Mode (off or on)") == 3
    assert not (league.path / "played").exists()


def test_names_and_options_arrive_as_typed(league):
    league.file.write_text(
        f"""
players: 2
deals: 1
startup: 60
rules: {{magazine: 2}}
bots:
  - name: no
    command: {json.dumps(fake(DECLARES, "setoption:echo"))}
    options:
      Mode: on
      Tag: 007
      Note: 1.10  é  yes
  - {{name: 1.10, command: {json.dumps(fake())}}}
""",
        encoding="utf-8",
    )
    assert {row["name"] for row in json.loads(league.run().stdout)["standings"]} == {"no", "1.10"}
    assert league.logged("no") == {
        "setoption name Mode value on",
        "setoption name Tag value 007",
        "setoption name Note value 1.10  é  yes",
    }
