import numpy as np
import pytest

from backburn.wildfire.kernel import chance

COUNT = 4000


def draws(function, varied):
    """Over neighbouring values of one part of the address."""
    address = {"seed": 7, "purpose": 1, "tick": 2, "cell": 3}
    with np.errstate(over="ignore"):
        varying = (address | {varied: n} for n in range(COUNT))
        return np.array([function(**each | {"seed": np.uint64(each["seed"])}) for each in varying])


@pytest.mark.parametrize("varied", ["seed", "purpose", "tick", "cell"])
def test_neighbouring_addresses_give_independent_uniform_numbers(varied):
    numbers = draws(chance.uniform, varied)
    assert np.abs(np.sort(numbers) - np.linspace(0, 1, COUNT)).max() < 2 / COUNT**0.5
    assert abs(np.corrcoef(numbers[1:], numbers[:-1])[0, 1]) < 4 / COUNT**0.5


def test_normal_numbers_have_mean_zero_and_deviation_one():
    numbers = draws(chance.normal, "cell")
    assert (numbers.mean(), numbers.std()) == pytest.approx((0, 1), abs=0.05)
    assert np.abs(numbers).max() < 3.5
