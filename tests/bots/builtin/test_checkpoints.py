"""A league of checkpoints: built-ins that play with weights files from the league's folder."""

import shutil

from grabuge_arena import Results
from grabuge_bots import play_out
from grabuge_protocol import Game
from tests.bots.core.networks import SHIPPED, save_random
from tests.tools import needs


@needs("bwrap")
def test_each_plays_its_own_file_in_the_sandbox_and_a_new_file_is_a_new_version(league):
    (league.path / "run").mkdir()
    files = {name: league.path / f"run/{name}.npz" for name in ("early", "late")}
    save_random(files["early"], 1, 4, 4, 99)
    shutil.copy(SHIPPED["master"], files["late"])
    bots = {x: {"builtin": "master", "options": {"Weights": f"run/{x}.npz"}} for x in files}
    league.write(bots, sandbox=True, deals=1, rules={"magazine": 5, "turn_limit": 30})
    league.run()
    results = Results.open(league.file)
    records = [results.record(game.id) for game in results.games()]
    assert len(records) == 2
    for record in records:
        judges = [files[seat.name] for seat in record.seats]
        assert record.result == play_out(Game(record.rules, record.seed), judges)
    shutil.copy(SHIPPED["expert"], files["early"])
    assert 'Bot "early" has changed' in league.run().stderr
