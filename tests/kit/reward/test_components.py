import pickle

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.errors import InputError
from backburn.kit.reward import (
    Component,
    ComposedReward,
    ConstraintCost,
    RewardSpec,
    Transition,
    VectorReward,
    assert_pays,
    assert_prefers,
)


class Walk(gym.Env):
    """Moves by its action, and hands out the same buffer every time."""

    observation_space = gym.spaces.Box(-1e6, 1e6, (1,), np.float64)
    action_space = gym.spaces.Box(-100, 100, (), np.float64)

    def reset(self, *, seed=None, options=None):
        self.place = np.zeros(1)
        return self.place, {}

    def step(self, action):
        self.place += action
        return self.place, 7.0, False, False, {"kept": 1}


def progress(step):
    return step.next_observation[0] - step.observation[0]


def paid(component, moves):
    env = ComposedReward(Walk(), RewardSpec("1", [component], 0.9))
    env.reset()
    return [env.step(move)[1] for move in moves]


def three_terms():
    components = [
        Component("progress", 2.0, measure=progress, cap=5),
        Component("original", 0.5, measure=lambda step: step.reward),
        Component("speeding", -3.0, measure=lambda step: step.action > 1),
    ]
    return RewardSpec("2", components, discount=0.5)


def test_weight_applies_before_the_cap():
    assert paid(Component("a", 2, measure=progress, cap=3), [1, 2, -4]) == [2, 3, -3]


def test_a_budget_counts_both_signs_so_a_loop_cannot_refill_it():
    assert paid(Component("a", measure=progress, budget=5), [2, -2, 2, 2, -2]) == [2, -2, 1, 0, 0]


def test_once_waits_for_the_event_and_returns_with_the_next_episode():
    spec = RewardSpec("1", [Component("a", 4, measure=progress, once=True)], 1)
    env = ComposedReward(Walk(), spec)
    for _ in range(2):
        env.reset()
        assert [env.step(move)[1] for move in (0, 1, 1)] == [0, 4, 0]


@given(
    moves=st.lists(st.integers(-100, 100), min_size=1, max_size=30),
    weight=st.floats(-5, 5),
    cap=st.floats(0, 50),
    budget=st.floats(0, 200),
)
def test_limits_hold_and_take_no_more_than_they_must(moves, weight, cap, budget):
    amounts = np.array(
        paid(Component("a", weight, measure=progress, cap=cap, budget=budget), moves)
    )
    wanted = weight * np.array(moves)
    spent = np.minimum(np.cumsum(np.minimum(abs(wanted), cap)), budget)
    assert np.cumsum(abs(amounts)) == pytest.approx(spent)
    assert np.all(amounts * wanted >= 0)


def test_components_are_logged_beside_the_environments_info():
    env = ComposedReward(Walk(), three_terms())
    env.reset()
    _, reward, _, _, info = env.step(2)
    assert reward == 4.5
    assert info == {
        "kept": 1,
        "reward_components": {"progress": 4, "original": 3.5, "speeding": -3},
    }


def test_a_pickled_environment_remembers_what_it_has_spent():
    spec = RewardSpec("1", [Component("a", measure=progress, budget=3)], 1)
    env = ComposedReward(Walk(), spec)
    env.reset()
    env.step(2)
    assert pickle.loads(pickle.dumps(env)).step(2)[1] == 1


def test_gymnasium_can_remake_the_stack_from_its_spec():
    spec = RewardSpec("1", [Component("alive", 3, measure=lambda step: step.reward)], 1)
    env = gym.make(ComposedReward(gym.make("CartPole-v1"), spec).spec)
    env.reset(seed=0)
    assert env.step(0)[1] == 3


def test_a_constraint_moves_its_penalty_from_the_reward_to_the_cost():
    env = ConstraintCost(ComposedReward(Walk(), three_terms()), "speeding")
    env.reset()
    _, reward, _, _, info = env.step(2)
    assert (reward, info["cost"], info["cost_components"]) == (7.5, 3, {"speeding": 3})
    assert tuple(info["reward_components"]) == env.reward_spec.names == ("progress", "original")
    assert env.step(1)[4]["cost"] == 0


def test_stacked_constraints_add_up():
    env = ConstraintCost(
        ConstraintCost(ComposedReward(Walk(), three_terms()), "speeding"), "progress"
    )
    env.reset()
    _, reward, _, _, info = env.step(2)
    assert (reward, info["cost"]) == (3.5, 3 - 4)


@pytest.mark.parametrize(
    ("names", "expected"), [(None, [5, 3.5, -3]), (["speeding", "progress"], [-3, 5])]
)
def test_a_vector_reward_has_an_element_for_each_component(names, expected):
    env = VectorReward(ComposedReward(Walk(), three_terms()), names)
    env.reset()
    reward = env.step(9)[1]
    assert reward.tolist() == expected
    assert reward in env.reward_space
    assert env.reward_space.high.min() == 5


def test_helpers_judge_hand_made_transitions():
    spec = three_terms()
    slow = Transition(observation=[0], action=1, next_observation=[1])
    fast = Transition(observation=[0], action=2, next_observation=[2])
    assert_pays(spec, slow, {"progress": 2})
    assert_pays(spec, [slow, fast], {"progress": 6, "speeding": -3})
    assert_prefers(spec, slow, fast)
    assert_prefers(spec, [slow, fast], [fast, slow])  # by the discount alone
    with pytest.raises(AssertionError, match="speeding pays -3, not 0"):
        assert_pays(spec, fast, {"progress": 4})
    with pytest.raises(AssertionError, match="return 1, and the worse 2"):
        assert_prefers(spec, fast, slow)
    with pytest.raises(AssertionError):
        assert_prefers(spec, slow, slow)


def step_once(env):
    env.reset()
    env.step(1)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: Component("", 1), "name"),
        (lambda: Component("a", float("nan")), "'a': weight"),
        (lambda: Component("a", cap=-1), "cap: is a magnitude"),
        (lambda: Component("a", measure=3), "measure"),
        (lambda: RewardSpec(1, [Component("a")], 1), "version"),
        (lambda: RewardSpec("1", [], 1), "components"),
        (lambda: RewardSpec("1", [Component("a"), Component("a")], 1), "two are named 'a'"),
        (lambda: RewardSpec("1", [Component("a")], 1.5), "discount"),
        (lambda: paid(Component("a"), [1]), "'a': measure: none"),
        (lambda: paid(Component("a", measure=lambda _: np.nan), [1]), "one finite number"),
        (lambda: paid(Component("a", measure=lambda _: None), [1]), "not None"),
        (lambda: VectorReward(Walk()), "no reward_spec"),
        (lambda: step_once(ConstraintCost(Walk(), "a")), "no reward_components"),
        (lambda: ConstraintCost(ComposedReward(Walk(), three_terms()), "speding"), "'speeding'"),
        (lambda: assert_pays(three_terms(), [], {}), "steps"),
    ],
)
def test_a_mistake_is_named(mistake, words):
    with pytest.raises(InputError, match=words):
        mistake()
