"""`grabuge-arena tune`, with real processes."""

import json
import re
import shlex
import shutil
import signal
from dataclasses import replace

import pytest
import yaml

from grabuge_arena import Results, tune
from grabuge_arena.modes.tune.tuner import next_steps
from grabuge_protocol import GrabugeError, read_record
from grabuge_protocol.wire.options import Option
from tests.league_folder import ARENA, FOR_EVER, PATIENCE, PLAIN, PYTHON, until

TUNABLE = PLAIN.with_name("tunable.sh")
QUICK = {"players": 2, "magazine": 2, "time": FOR_EVER, "startup": PATIENCE, "seed": 1}
FLAGS = [f"--{name}={value}" for name, value in QUICK.items()] + ["--turn-limit=20"]


def tunable(*failures):
    return shlex.join(["sh", str(TUNABLE), *failures])


def command(league, *words, status=0):
    outcome = league.finish(league.start(ARENA, *words))
    assert outcome.returncode == status, outcome.stderr
    return outcome


def tuned(league, bot, *flags):
    return json.loads(command(league, "tune", bot, *FLAGS, "--json", *flags).stdout)


def quickly(bot, out, **keywords):
    return tune(bot, out=out, **{**QUICK, "turn_limit": 20, "deals": 6, **keywords})


def test_it_finds_better_values_and_says_so_with_no_settings(league):
    said = command(league, "tune", tunable(), *FLAGS, "--deals=200", "--option=style=wild")
    options = yaml.safe_load(said.stdout[said.stdout.index("options:") :])["options"]
    assert list(options) == ["Style", "Aim", "Idle"]
    assert options["Style"] == "wild"
    assert 50 <= options["Aim"] <= 90  # from 20, and the best is 70
    assert "over 50 fresh deals" in said.stdout
    assert "The tuned values are stronger" in said.stdout
    (folder,) = (league.path / "tune.results").iterdir()
    assert f"Page: {folder.relative_to(league.path)}/tuning.html" in said.stderr

    # Only the last match is rated, and each side of it has one set of values.
    results = Results.open(folder)
    games = results.games()
    assert len(games) == 100
    assert {x["name"]: x["games"] for x in results.standings().to_dict()["standings"]} == {
        "tunable": 100,
        "tunable-start": 100,
    }
    seats = {(x.name, x.options) for game in games for x in results.record(game.id).seats}
    assert seats == {
        ("tunable", tuple((name, str(value)) for name, value in options.items())),
        ("tunable-start", (("Style", "wild"),)),
    }
    versions = json.loads(command(league, "history", folder, "--json").stdout)["versions"]
    assert [version["games"] for version in versions] == [100, 100]
    assert league.stored(folder) == 500
    assert len({read_record(text).seed for text in league.records(folder)}) == 250


def test_failures_kills_and_concurrency_change_nothing(league):
    bot, flags = tunable("go:Aim > 38", "isready:Idle < 35"), ["--deals=48"]
    whole = tuned(league, bot, *flags, "--out=whole", "--concurrency=3")
    assert list(whole)[:6] == ["start", "options", "deals", "elo", "elo_low", "elo_high"]
    assert (whole["start"], whole["deals"]) == ({"Aim": 20, "Idle": 50}, 48)
    assert whole["options"]["Aim"] <= 38
    assert whole["options"]["Idle"] >= 35
    assert {failure["reason"] for failure in whole["failures"]} == {"crash", "start"}
    for failure in whole["failures"]:
        values = failure["options"]
        assert values["Idle"] < 35 if failure["reason"] == "start" else values["Aim"] > 38

    flags += ["--out=killed", "--concurrency=1"]
    killed = league.start(ARENA, "tune", bot, *FLAGS, *flags)
    until(lambda: league.stored("killed") > 30)
    killed.kill()
    assert league.finish(killed).returncode == -signal.SIGKILL
    assert tuned(league, bot, *flags) == whole
    again = command(league, "tune", bot, *FLAGS, *flags)
    assert "The bot failed whenever Aim was" in again.stdout
    assert "The bot failed whenever Idle was" in again.stdout
    assert "too much for me" in again.stderr


def test_games_at_other_values_are_never_used(league):
    out = league.path / "out"
    first = quickly(tunable(), out, param="Aim=10:40")
    assert (first.start, league.stored("out")) == ({"Aim": 20}, 24)
    assert 10 <= first.options["Aim"] <= 40
    for other, named in [
        ({"param": "Aim=10:50"}, '"param" was Aim=10:40 and is now Aim=10:50'),
        ({"against": "random"}, '"against" was itself and is now random'),
    ]:
        with pytest.raises(GrabugeError, match=named):
            quickly(tunable(), out, **{"param": "Aim=10:40", **other})
    with pytest.raises(GrabugeError, match="has no option"):
        quickly(tunable(), out, param="Ami", fresh=True)
    assert quickly(tunable(), out, param="Aim=10:40").to_dict() == first.to_dict()
    assert league.stored("out") == 24
    assert quickly(tunable(), out, param="Aim=10:40", option={"Aim": 25}).start == {"Aim": 25}
    assert league.stored("out") == 48


def test_a_stored_match_at_other_values_is_refused(league, monkeypatch):
    bot = tunable("isready:Aim == BROKEN")
    monkeypatch.setenv("BROKEN", "21")
    assert quickly(bot, league.results, deals=24, param="Aim=21:22").options == {"Aim": 22}
    monkeypatch.setenv("BROKEN", "22")
    with pytest.raises(GrabugeError, match="ended at other values"):
        quickly(bot, league.results, deals=24, param="Aim=21:22")


def test_opponents_take_turns_in_the_search_and_stay_out_of_the_last_match(league):
    against = [shlex.join([*PYTHON, str(PLAIN)]), tunable()]
    result = quickly(tunable(), league.results, against=against)
    seats = league.rows("SELECT seats, count(*) FROM games WHERE leg = 0 GROUP BY seats")
    met = {json.loads(x)[1]: count for x, count in seats}
    assert (met, result.match_deals) == ({"plain": 3, "tunable-2": 3, "tunable-start": 6}, 6)


def test_more_deals_go_on_with_the_search_and_the_last_match_has_new_cards(league):
    league.write({"one": "true", "two": "true"}, cards="shared")
    keywords = {"out": league.results, "league": league.file, "param": ["Aim", "Style"]}
    first = quickly(tunable(), **keywords)
    longer = quickly(tunable(), **keywords, deals=10)
    assert (longer.deals, longer.match_deals, longer.start["Style"]) == (10, 10, "calm")
    assert league.stored() == 2 * (10 + 6 + 10)
    assert len({read_record(text).seed for text in league.records()}) == 10 + 6 + 10
    games = Results.open(league.results).games("tunable-after-10")
    assert len(games) == 20
    assert quickly(tunable(), **keywords).to_dict() == first.to_dict()
    assert quickly(tunable(), **keywords, deals=10).to_dict() == longer.to_dict()
    assert league.stored() == 52


def test_the_commands_that_it_suggests_run(league, monkeypatch):
    monkeypatch.chdir(league.path)
    keywords = {**QUICK, "turn_limit": 20, "deals": 2, "param": ["Aim=10:30"], "out": "out"}
    keywords |= {"option": {"Style": "wild"}}
    result = tune(tunable(), **keywords)
    at_bound = result.findings[0]._replace(best=-1, bound="upper", curve=[(0, 0, 50)])
    unproven = replace(result, findings=[at_bound], elo_low=-9, elo_high=99)
    steps = next_steps(unproven, {"Aim": Option.spin("Aim", 20, 0, 45)}, tunable(), keywords)
    test, longer, wider = (shlex.split(x.command)[1:] for x in steps if x.command)
    assert "Aim=30" in test and "LLR" in command(league, *test, "--max-deals=1", status=3).stdout
    command(league, *longer)
    assert league.stored("out") == 2 * (8 + 2 + 8)
    assert re.search("Aim +10 to 45 +30", command(league, *wider).stdout)


def test_a_trial_of_one_deal_is_enough_to_blame_an_option_for_crashes(league):
    result = quickly(tunable("go:Idle > 52"), league.results, deals=24)
    assert [finding.fails for finding in result.findings] == [False, True]
    assert "fails at some values" in result.page.read_text("utf-8")


def test_a_bot_that_always_fails_gets_no_recommendation(league):
    said = command(league, "tune", tunable("go:1"), *FLAGS, "--deals=20", status=1).stdout
    assert "don't use them" in said
    assert "no one option to blame" in said


def test_starting_values_that_fail_cost_only_the_last_match(league):
    result = quickly(tunable("isready:Aim == 20"), league.results, param="Aim=30:40")
    assert (result.match_deals, result.failures) == (0, [])
    assert "no match could test these" in str(result)


def test_a_changed_file_outside_its_copy_ends_the_run_and_is_not_blamed_on_the_values(league):
    bot = shlex.join(["sh", str(shutil.copy(TUNABLE, league.path.parent))])
    running = league.start(ARENA, "tune", bot, *FLAGS, "--out=out")
    until(lambda: league.stored("out"))
    league.edit("../tunable.sh")
    outcome = league.finish(running)
    assert outcome.returncode == 2
    assert "tunable.sh has changed" in outcome.stderr
    assert "fails with" not in outcome.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["greedy"], "has nothing to tune"),
        ([tunable(), "--param=Aim=5"], "For one value, use --option"),
        ([tunable(), "--option=Aim=500"], "can't be"),
        (["false"], "can't start"),
    ],
)
def test_bad_input_exits_2(league, words, cause):
    assert cause in command(league, "tune", *words, status=2).stderr
