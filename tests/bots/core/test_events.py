"""A stored game's events, as the viewer gets them, are those of the referee's own log."""

import re
from collections import Counter
from random import Random

import pytest

from grabuge_bots.core.review import events
from grabuge_protocol import Game, GrabugeError, Rules, read_record
from grabuge_protocol.record.reader import read_stored_record
from grabuge_protocol.record.replay import steps
from grabuge_protocol.record.writer import format_record
from tests.protocol.playouts import recorded_game


def test_each_move_has_the_referees_events_and_each_draw_its_cards():
    rng, seen = Random(0), Counter()
    for seed in range(24):
        sizes = rng.choice([2, 4, 8]), rng.choice([1, 2, 60, 60])
        rules = Rules(
            *sizes, rng.choice(["many", "one"]), 100, "penalty" if seed % 6 else "forfeit"
        )
        text = format_record(recorded_game(rules, seed, 0.002 * (seed % 2))[0]).encode()
        record, game = read_stored_record(text), Game(rules, seed)
        assert record == read_record(text)
        deal, turns, _ = events(record)
        assert deal == [*game.hands, str(len(game.stock)), *(x[::-1] for x in game.magazines)]
        assert len(turns) == record.result.turns
        for told, step in zip("|".join(turns).split("|"), steps(record), strict=True):
            assert re.sub(r"=\S*|!", "", told).split() == [x for x in step.events if x[2:] != "say"]
            for seat, cards in re.findall(r"(\d):draw\d=(\S*)", told):
                assert cards == step.game.hands[int(seat)]
            seen.update(re.findall(r":(gather|decline|p|m|draw1)", told) if told else ["fault"])
    assert len(seen) == 6, seen


def test_a_damaged_stored_game_is_refused():
    text = format_record(recorded_game(Rules(turn_limit=9), 1)[0]).encode()
    with pytest.raises(GrabugeError, match=r"mine:\d+: "):
        read_stored_record(text[:-70], "mine")
    with pytest.raises(GrabugeError, match="game g is damaged: a move is not legal"):
        events(read_stored_record(re.sub(rb"(@\d+) ", rb"\1 decline ", text, count=1)))
