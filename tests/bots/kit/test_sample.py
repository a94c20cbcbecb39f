"""Sampled games agree with all that the seat has seen."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_bots import Request, play_game
from grabuge_bots.kit.request import Memory
from grabuge_protocol import RANKS, Game, Rules
from grabuge_protocol.wire.position import format_position
from tests.protocol.playouts import SEEDED, all_cards, all_rules, pick_move


def assert_packs_can_have_dealt(game, log):
    """Check a game against its log by working back from the end of the stock.

    Once the hands are known, so is every draw, and each pack that joined the stock must be
    exactly the cards that left the queue in its place. The kit works forwards, and by odds.
    """
    rules = game.rules
    holding = [[] for _ in range(rules.players)]
    draws, packs, face_up = [], [], Counter()
    for entry in log:
        seat, event = int(entry[0]), entry[2:]
        if event.startswith("draw"):
            holding[seat] = []
            draws.append(holding[seat])
        elif event == "gather":
            packs.append(face_up)
            face_up = Counter()
        elif event not in ("end", "say", "decline"):
            kind, rank = event[0], event[3 if event[0] == "t" else 1]
            if kind in "hdp":
                holding[seat].append(rank)
            if kind in "hdm":
                face_up[rank] += 1
            if kind in "hmt" and rank == "K":
                packs.append(Counter(RANKS))
                face_up -= Counter(RANKS)
    for seat, hand in enumerate(game.hands):
        holding[seat] += hand
    queue = [Counter(cards) for cards in (*draws, *game.stock)]
    for pack in reversed(packs):
        while pack:
            cards = queue.pop()
            if cards.total() > pack.total():
                assert pack <= cards
                queue.append(cards - pack)
                break
            assert cards <= pack
            pack = pack - cards


class Witness:
    """Plays every seat, keeps the true game beside the kit's, and checks samples against it."""

    def __init__(self, rules, seed):
        self.truth = Game(rules, seed)
        self.rng = Random(seed)
        self.tops_seen = [set() for _ in range(rules.players)]  # (team, height), by seat
        self.checked = Counter()

    def __call__(self, request):
        truth, view = self.truth, request.view
        known = self.tops_seen[view.seat]
        known.update((team, size) for team, (_, size) in enumerate(view.magazines))
        if self.rng.random() < 0.1 or view.phase == "penalty":
            self.check(request, known)
        if self.rng.random() < 0.03:
            request.say("psst")
            truth.say()
        move = pick_move(request.legal, self.rng)
        if not truth.result:
            truth.apply(move)
        if move[0] == "p":
            team = 1 - view.team
            for seen in self.tops_seen:
                seen.add((team, len(truth.magazines[team])))
        return move

    def check(self, request, known):
        truth, sample = self.truth, request.sample()
        assert sample.view() == request.view
        assert sample.legal_moves() == request.legal
        assert all_cards(sample) == all_cards(truth)
        assert_packs_can_have_dealt(sample, request.log)
        for team, height in known:
            if height <= len(truth.magazines[team]):
                assert sample.magazines[team][-height] == truth.magazines[team][-height]
                self.checked["covered"] += height < len(truth.magazines[team])
        assert sample.copy().say() == truth.copy().say()
        if "end" in request.legal:  # Whether the turn is idle shows only when it ends.
            twin = truth.copy()
            sample.apply("end")
            twin.apply("end")
            assert sample.idle == twin.idle
        self.checked["gather"] += any(event.endswith("gather") for event in request.log)


@pytest.mark.parametrize("players", [2, 4, 6, 8])
@settings(SEEDED, max_examples=12)
@given(data=st.data(), seed=st.integers(0, 2**64))
def test_samples_agree_with_the_view_the_card_counts_and_the_log(players, data, seed):
    rules = data.draw(all_rules(players))
    witness = Witness(rules, seed)
    assert play_game([witness, witness], rules, seed) == witness.truth.result


def test_samples_follow_gathers_and_cards_under_penalties():
    rules = Rules(players=6, magazine=60, turn_limit=200)
    witness = Witness(rules, 3)
    play_game([witness, witness], rules, 3)
    assert witness.checked["gather"]
    assert witness.checked["covered"]


def test_samples_are_as_likely_as_the_shuffles_make_them():
    """Over many games, a true hand is like a sampled one no more than a second sample is."""
    overlaps = Counter()

    def choose(request):
        other = 1 - request.view.seat
        first, second = (Counter(request.sample().hands[other]) for _ in range(2))
        overlaps["true"] += (first & Counter(truth.hands[other])).total()
        overlaps["sampled"] += (first & second).total()
        overlaps["cards"] += first.total()
        truth.apply(request.legal[0])
        return request.legal[0]

    for seed in range(15):
        truth = Game(Rules(players=2), seed)
        play_game([choose, choose], truth.rules, seed)
    assert overlaps["true"] == pytest.approx(overlaps["sampled"], rel=0.08)
    assert overlaps["true"] < 0.7 * overlaps["cards"]


def test_a_kings_cards_are_at_the_back_of_every_sampled_stock():
    samples = []

    def choose(request):
        if request.log and request.log[-1].endswith("K") and request.log[-1][2] in "hmt":
            samples.extend(request.sample().stock[-13:] for _ in range(5))
        return request.legal[0]

    play_game([choose, choose], seed=1)
    assert len(set(samples)) > 5
    assert all(sorted(back) == sorted(RANKS) for back in samples)


def test_samples_repeat_for_a_seed_and_an_old_request_can_still_be_sampled():
    def stocks():
        requests = []

        def choose(request):
            requests.append(request)
            return request.legal[0]

        play_game([choose, "greedy"], seed=5)
        samples = [request.sample() for request in (requests[-1], requests[40])]
        assert samples[1].view() == requests[40].view
        assert_packs_can_have_dealt(samples[1], requests[40].log)
        return [sample.stock for sample in samples]

    assert stocks() == stocks()


@pytest.mark.parametrize("log", [[], ["0:hA", "9:h2", "what", "0:draw9", "1:", "0:shrug"]])
def test_a_log_that_does_not_lead_to_the_position_leaves_the_card_counts(log):
    game = Game(Rules(), 1)
    for _ in range(150):
        game.apply(game.legal_moves()[0])
    request = Request(Memory(game.rules, 0, {}, log), format_position(game.view()), [], "go", ())
    sample = request.sample()
    assert sample.view() == game.view()
    assert all_cards(sample) == all_cards(game)


def test_a_sample_knows_that_the_reply_will_speak():
    request = Request.from_position(format_position(Game(Rules(), 1).view()))
    assert request.sample().say()
    request.say("psst")
    assert not request.sample().say()


def test_a_card_from_a_hand_of_two_packs_is_put_down_to_each_by_its_odds():
    """Seat 1 draws the deal's last card and four of a king's thirteen, then discards a seven."""
    log = []
    for hand in ("A2345", "6789T", "JQKA2", "34567", "89TJQ", "AAAAA"):
        log += [*(f"1:h{card}" for card in hand), "1:draw5"]
    position = (
        "position seat 0 turn 2 phase play hand KKKKK centre AAAAAQ magazines 2:60,2:60"
        " tables -/-/-/-,7/-/-/- hands 5,4 stock 9 idle 0"
    )
    request = Request(Memory(Rules(2, 60), 0, {}, [*log, "1:d7a", "1:end"]), position, [], "go", ())
    from_the_deal, from_the_king = 1 * 10 / 119, 4 * 1 / 13
    in_the_stock = from_the_deal / (from_the_deal + from_the_king) * 9 / 13
    share = sum("7" in request.sample().stock for _ in range(4000)) / 4000
    assert share == pytest.approx(in_the_stock, abs=0.02)
