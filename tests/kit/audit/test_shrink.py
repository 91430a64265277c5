import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.audit.replays.shrink import count_steps, shrink

ACTIONS = st.lists(st.integers(0, 5), max_size=20)


def keeping(predicate):
    return lambda episodes: episodes if predicate(episodes) else None


@pytest.mark.slow
@given(st.lists(ACTIONS, max_size=5), ACTIONS, ACTIONS, ACTIONS)
def test_only_the_actions_that_matter_are_left(others, before, between, after):
    def eight_then_nine(episodes):
        return any(8 in actions and 9 in actions[actions.index(8) :] for _, actions in episodes)

    episodes = list(enumerate(others))
    episodes.insert(len(others) // 2, (77, [*before, 8, *between, 9, *after]))
    assert shrink(episodes, keeping(eight_then_nine), [0]) == [(0, [8, 9])]


def test_a_pair_keeps_an_earlier_episode_and_a_seed():
    episodes = [(1, [3, 3]), (None, [4]), (2, [5, 5])]
    assert shrink(episodes, keeping(lambda _: True), [0], paired=True) == [(0, []), (0, [])]


def test_sheer_mileage_becomes_one_repeated_action():
    episodes = [(5, [step % 3 for step in range(1000)])]
    assert shrink(episodes, keeping(lambda e: count_steps(e) >= 700), [0]) == [(0, [0] * 700)]
