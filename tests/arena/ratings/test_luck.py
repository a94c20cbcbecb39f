from itertools import product
from random import Random
from statistics import fmean

import pytest

from grabuge_arena.ratings.luck import Adjuster
from grabuge_arena.ratings.sprt import SequentialTest


def deals(seed, chance=0.5):
    """Quarter points and luck. In each game the cards move the chance by 0.4, up or down."""
    rng = Random(seed)
    while True:
        lucks = [rng.choice([-0.4, 0.4]) for _ in range(2)]
        yield sum(2 * (rng.random() < chance + luck) for luck in lucks), fmean(lucks)


def test_luck_that_explains_the_scores_is_taken_out():
    adjuster, source = Adjuster(), deals(1)
    for _ in range(3000):
        points, luck = next(source)
        adjuster.score(points / 4, luck)
    assert adjuster.factor == pytest.approx(0.25 / 0.09, rel=0.1)


@pytest.mark.parametrize("sign", [0, -1])
def test_luck_that_is_noise_or_backwards_fades_out(sign):
    adjuster, source, noise = Adjuster(), deals(1), deals(2)
    for _ in range(1000):
        points, luck = next(source)
        adjuster.score(points / 4, sign * luck + next(noise)[1])
    assert adjuster.factor == pytest.approx(1, abs=0.02)
    assert adjuster.score(0.5, 0.4) == pytest.approx(0.5, abs=0.03)


def test_a_match_that_one_side_always_wins_keeps_its_scores():
    adjuster = Adjuster()
    assert {adjuster.score(1, luck) for luck in [0.3, -0.2, 0.6] * 5} == {1}
    assert adjuster.factor == 1


def test_the_adjustment_averages_zero_exactly_over_every_way_that_the_cards_can_fall():
    total, outside = 0, False
    for lucks in product([0.9, -0.3, -0.3, -0.3], repeat=4):
        adjuster = Adjuster()
        for number, luck in enumerate(lucks):
            score = float(luck > 0 and number != 3)
            adjusted = adjuster.score(score, luck)
            total, outside = total + adjusted - score, outside or adjusted < 0
    assert outside
    assert total == pytest.approx(0, abs=1e-9)


def test_scores_without_luck_stay_as_they_fell():
    adjuster = Adjuster()
    for score in [1, 0] * 5:
        assert adjuster.score(score, None) == score


def test_a_test_without_the_luck_needs_fewer_deals_and_counts_them_as_they_fell():
    lengths = {True: 0, False: 0}
    for seed, adjusted in product(range(10), lengths):
        test, source, counts = SequentialTest(0, 20), deals(seed, chance=0.55), [0] * 5
        while not test.verdict:
            points, luck = next(source)
            counts[points] += 1
            test.add(points, luck if adjusted else None)
        assert (test.verdict, list(test.counts)) == ("H1", counts)
        lengths[adjusted] += test.deals
    assert lengths[True] < 0.55 * lengths[False]


def test_the_grid_keeps_the_mean():
    test, adjuster, source, scores = SequentialTest(0, 20), Adjuster(), deals(3), []
    for _ in range(200):
        points, luck = next(source)
        test.add(points, luck)
        scores.append(adjuster.score(points / 4, luck))
    assert 1 / (1 + 10 ** (-test.elo[0] / 400)) == pytest.approx(fmean(scores))


def test_luck_counts_from_the_first_deals_whose_scores_differ():
    adjuster = Adjuster()
    adjuster.score(1, 0.3)
    assert adjuster.share == 0
    adjuster.score(0.5, 0.1)
    assert 0.5 < adjuster.share < 1


def test_a_few_lucky_wins_do_not_rule_out_a_mean_close_to_1():
    """Unlucky wins score above 1, and could make up for them, though none has been seen yet."""
    test = SequentialTest(300, 400)
    for points, luck in [(2, -0.3), (4, 0.3), (4, 0.2), (4, 0.2)] * 2:
        test.add(points, luck)
    assert test.adjuster.share > 0.5
    assert test.verdict is None
    assert test.bounds[0] / 2 < test.llr < 0
