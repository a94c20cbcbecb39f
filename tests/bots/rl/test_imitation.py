"""Recorded games as arrays."""

import numpy as np
import pytest

from grabuge_bots import rl
from grabuge_protocol import GrabugeError, Rules, parse_position, read_record
from grabuge_protocol.record.writer import format_record
from tests.pages import code_blocks
from tests.protocol.playouts import recorded_game

# "greedy" makes five moves in three replies. Then "mine" makes five, and wins by two cards.
RECORD = read_record(code_blocks("docs/records.md", "record")[0])


def test_each_move_of_a_reply_is_a_row_as_the_environment_shows_it():
    data, env = rl.dataset([RECORD]), rl.env(RECORD.rules)
    assert list(data["result"]) == [-1] * 5 + [1] * 5
    assert list(data["margin"]) == [-2] * 5 + [2] * 5
    env.reset(seed=RECORD.seed)
    for row, action in enumerate(data["action"]):
        for key, seen in env.last()[0].items():
            assert data[key].dtype == seen.dtype
            assert np.array_equal(data[key][row], seen)
        env.step(action)
    assert env.game.result == RECORD.result


@pytest.mark.parametrize("players", [4, 8])
def test_fouls_penalties_and_forfeits_give_the_positions_that_were_sent(players):
    records = [recorded_game(Rules(players), seed, fault_rate=0.01)[0] for seed in range(4)]
    data, row = rl.dataset(records), 0
    for number, record in enumerate(records):
        for decision in filter(lambda decision: decision.reply, record.decisions()):
            view = parse_position(decision.position)
            for key, seen in rl.observe(view, decision.legal).items():
                assert np.array_equal(data[key][row], seen)
            for move in decision.reply:
                assert rl.move_for(view, data["action"][row]) == move
                assert (data["game"][row], data["margin"][row]) == (number, decision.margin)
                row += 1
    assert row == len(data["action"])
    assert data["action"].max() > 82
    assert data["action_mask"][np.arange(row), data["action"]].all()


def test_files_and_folders_are_read_and_one_bot_can_be_kept(tmp_path):
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text(format_record(RECORD))
    assert list(rl.dataset(tmp_path, bot="mine")["game"]) == [0] * 5 + [1] * 5
    assert list(rl.dataset([str(tmp_path / "a.txt")], bot="greedy")["result"]) == [-1] * 5


def test_bad_input_names_the_cause(tmp_path):
    other = recorded_game(Rules(4, turn_limit=2), 1)[0]
    for arguments, said in [
        ([tmp_path], "no record"),
        ([tmp_path / "missing.txt"], "can't read .*missing.txt"),
        ([[RECORD, other]], "one table size"),
        ([RECORD, "mien"], "they have greedy, mine"),
        ([[1]], "give records"),
    ]:
        with pytest.raises(GrabugeError, match=said):
            rl.dataset(*arguments)
