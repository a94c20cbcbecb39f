import numpy as np
import pytest

from grabuge_arena.analysis.rates import Rate, RateSums


def rate_of(deals, is_share=True):
    sums = RateSums(is_share=is_share)
    for count, chances in deals:
        sums.add(int(count), int(chances))
    return sums.rate()


def test_no_chance_gives_no_rate_and_one_deal_no_interval():
    assert rate_of([(0, 0)] * 3) == Rate(None, None, None)
    assert rate_of([(1, 4), (0, 0)]) == Rate(0.25, None, None)


def test_a_count_of_zero_has_wilsons_interval():
    assert rate_of([(0, 1)] * 1000) == pytest.approx((0, 0, 3.84 / 1003.84), abs=2e-5)


@pytest.mark.parametrize(
    ("truth", "deals", "is_share"), [(0.01, 30, True), (0.2, 8, True), (1.1, 20, False)]
)
def test_intervals_cover_the_truth_though_deals_differ(truth, deals, is_share):
    rng, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        chances = rng.integers(20, 60, deals)
        rates = truth * rng.gamma(4, 1 / 4, deals)
        counts = (
            rng.binomial(chances, rates.clip(0, 1)) if is_share else rng.poisson(chances * rates)
        )
        _, low, high = rate_of(zip(counts, chances, strict=True), is_share)
        covered += low <= truth <= high
    assert 925 <= covered <= 985
