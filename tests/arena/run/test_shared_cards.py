"""`cards: shared`."""

import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from grabuge_arena import Arena, League, Results
from grabuge_arena.schedule import Match, in_rounds
from grabuge_protocol import GrabugeError
from tests.league_folder import PYTHON, fake

WITNESS = Path(__file__).parents[1] / "workers" / "dask" / "witness.py"


def play(league, **given):
    """The seeds of each deal's number."""
    with Arena(League.load(league.file), **given) as arena:
        list(arena.play())
    results, seeds = Results.open(league.file, out=given.get("out")), defaultdict(set)
    for game in results.games():
        seeds[int(game.deal.split("-")[1])].add(results.record(game.id).seed)
    return seeds


def test_every_match_has_the_same_deals_and_no_process_sees_one_twice(league, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    shutil.copy(WITNESS, league.path)
    witness = [*PYTHON, "witness.py", str(notes), "0"]
    league.write(dict.fromkeys("abc", witness), cards="shared", deals=7)
    seeds = play(league)
    assert [len(seeds[number]) for number in range(1, 8)] == [1] * 7
    assert len(set.union(*seeds.values())) == 7
    seen = [file.read_text().split() for file in notes.iterdir()]
    assert sum(map(len, seen)) == 3 * 7 * 2 * 2 and max(map(len, seen)) > 1
    assert all(len(set(each)) == len(each) for each in seen)

    league.write({"x": fake(), "y": fake()}, cards="shared", deals=7)
    assert play(league, out=tmp_path / "other") == seeds


def test_a_deal_that_is_played_again_shares_its_new_cards_with_no_match(league):
    league.write({name: fake() for name in "abc"}, cards="shared", deals=1)
    play(league)
    games = Results.open(league.file).games()
    assert len(play(league, redo=[games[0].id, games[2].id])[1]) == 3


def test_the_kind_of_cards_cant_change_in_stored_results(league):
    league.write({"a": fake(), "b": fake()}, deals=1)
    play(league)
    league.update(cards="shared")
    with pytest.raises(GrabugeError, match='"cards" was fresh and is now shared'):
        play(league)


def test_entrants_cant_share_cards(tmp_path):
    keys = {"bots": ["book", "greedy"], "bots_from": "entries/*", "cards": "shared"}
    (tmp_path / "entries" / "ann").mkdir(parents=True)
    (tmp_path / "entries" / "ann" / "bot.yaml").write_text("command: ./bot")
    with pytest.raises(GrabugeError, match='can\'t go with "bots_from"'):
        League.from_dict(keys, tmp_path)


@pytest.mark.parametrize("deals", [1, 5, 6, 1234])
def test_the_rounds_hold_each_deal_once_and_are_few(deals):
    jobs = in_rounds([Match("f00d", 1, (("a",), ("b",)), (), shared=True)], deals, ())
    rounds = [[game.number for game, _ in job.games[::2]] for job in jobs]
    assert [number for each in rounds for number in each] == list(range(1, deals + 1))
    assert len(rounds) <= 12


def test_copies_of_one_opponent_on_the_same_cards_are_no_new_evidence(league):
    copies = {name: {"builtin": "greedy"} for name in ("a", "b", "c", "d")}
    bots = {"mine": fake(), **copies}
    league.write(bots, cards="shared", deals=20, gauntlet=["mine"], rules={"magazine": 3})
    play(league)
    results = Results.open(league.file)
    rows = {row.name: row for row in results.standings().rows}
    reach = {name: row.skill_high - row.skill for name, row in rows.items()}
    # Their mean is as uncertain as one of them, while the gaps among them are sharp.
    assert reach["mine"] > 1.3 * reach["a"]
    assert len({rows[name].rank for name in copies}) == 1
