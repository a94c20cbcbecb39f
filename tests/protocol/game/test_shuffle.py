"""A seed gives the same cards for ever, by the recipe in docs/rules.md."""

import re
from itertools import count

import pytest

from grabuge_protocol import RANKS, Game, Rules
from grabuge_protocol.game.shuffle import derive
from tests.pages import page_text, run_examples
from tests.protocol.positions import at, play

PAGE = "docs/rules.md"


@pytest.fixture(scope="module")
def shuffle():
    return run_examples(PAGE)["shuffle"]


@pytest.mark.parametrize(
    ("players", "dealer", "magazine", "hands", "stock"),
    [
        (2, 0, "684T67J753964K95TJ7J", "A46QQ 479JJ", "KK2K889338"),
        (4, 0, "684T67J753964K95TJ7J", "A46QQ 479JJ 28KKK 33889", "5K29QT7T53"),
        (8, 7, "747JT3J24Q4Q7Q4TJ8KJ", "A233Q 23358 A27KK 2379J", "3AT5J7TQT9"),
    ],
)
def test_seed_1_deals_these_cards(players, dealer, magazine, hands, stock):
    game = Game(Rules(players), 1)
    assert (game.dealer, game.magazines[1]) == (dealer, magazine)
    assert (" ".join(game.hands[:4]), game.stock[:10]) == (hands, stock)


def test_a_bots_seed_is_pinned():
    assert derive(1, "seat 0", 31) == 1737819624


@pytest.mark.parametrize("players", [2, 4, 6, 8])
def test_the_pages_recipe_gives_the_cut_and_the_deal(shuffle, players):
    rules, ties = Rules(players, magazine=7), 0
    pack = RANKS * 4 * rules.decks
    for seed in (*range(40), 2**128 - 1):
        game, seats = Game(rules, seed), list(range(players))
        for round_ in count(1):
            cut = dict(zip(seats, shuffle(pack, seed, f"cut {round_}"), strict=False))
            seats = [seat for seat in seats if cut[seat] == min(cut.values(), key=RANKS.index)]
            if len(seats) == 1:
                break
            ties += 1
        assert [game.dealer] == seats
        cards = shuffle(pack, seed, "deal")
        assert game.magazines == [cards[:7], cards[7:14]]
        for seat, hand in enumerate(game.hands):
            assert sorted(hand) == sorted(cards[14 + 5 * seat :][:5])
        assert game.stock == cards[14 + 5 * players :]
    assert ties


def test_the_pages_recipe_gives_gathers_and_kings_on_one_count(shuffle):
    game = at("hand - hands 0,0 idle 1 centre Q tables K2/-/-/-,-/-/A/-", players=2, stock="")
    play(game, "end")
    gathered = shuffle("AA223456789TJQK", 0, "stock 1")
    assert (sorted(game.hands[1]), game.stock) == (sorted(gathered[:5]), gathered[5:])
    game = at("hand 5KK centre QQ", stock="")
    play(game, "hK hK")
    assert game.stock == shuffle(RANKS, 0, "stock 1") + shuffle(RANKS, 0, "stock 2")


def test_the_page_numbers_fourteen_rules():
    numbers = re.findall(r"^(\d+)\. \*\*", page_text(PAGE), re.MULTILINE)
    assert numbers == [str(number) for number in range(1, 15)]
