import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from backburn.kit.core.statistics import estimate, interval, paired_interval


def incidents(generator, count):
    """Skewed stakes, and two policies that spare on average 0.6 and 0.5 of them."""
    stakes, luck = generator.lognormal(0, 1, count), generator.uniform(-0.3, 0.3, count)
    shares = [mean + luck + generator.normal(0, 0.1, count) for mean in (0.6, 0.5)]
    return stakes * shares[0], stakes * shares[1], stakes


def scipys(statistic, *columns):
    found = stats.bootstrap(columns, statistic, paired=True, n_resamples=20_000, rng=1)
    low, high = found.confidence_interval
    return pytest.approx((low, high), abs=0.04 * (high - low))


def test_intervals_agree_with_scipys_bca():
    a, b, stakes = incidents(np.random.default_rng(0), 60)

    def ratio(top, bottom, axis):
        return top.sum(axis) / bottom.sum(axis)

    assert interval(a) == scipys(np.mean, a)
    assert interval(a, stakes) == scipys(ratio, a, stakes)
    assert paired_interval(a, b, stakes, stakes) == scipys(ratio, a - b, stakes)


@pytest.mark.slow
def test_intervals_cover_the_truth_about_95_times_in_100():
    generator, covered, trials = np.random.default_rng(1), np.zeros(3), 200
    for _ in range(trials):
        a, b, stakes = incidents(generator, 60)
        bounds = interval(a / stakes), interval(a, stakes), paired_interval(a, b, stakes, stakes)
        covered += [
            lo <= truth <= hi for (lo, hi), truth in zip(bounds, (0.6, 0.6, 0.1), strict=True)
        ]
    assert np.all((covered >= 0.88 * trials) & (covered <= 0.99 * trials)), covered


def test_pairing_cancels_the_luck_of_the_seed():
    luck = np.random.default_rng(2).normal(0, 100, 50)
    assert paired_interval(luck + 1, luck) == pytest.approx((1, 1))
    assert paired_interval(luck, luck) == (0, 0)


def test_a_ratio_is_of_sums():
    assert estimate([1, 9], [1, 99]) == 0.1


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=12))
def test_an_interval_holds_its_estimate_and_stays_within_the_data(values):
    low, high = interval(values)
    slack = 1e-9 * max(map(abs, values))
    assert min(values) - slack <= low <= estimate(values) <= high <= max(values) + slack
