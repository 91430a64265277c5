import functools
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.errors import InputError
from backburn.shapes.cache_eviction import CacheEvictionEnv

pytestmark = pytest.mark.filterwarnings("ignore:.*no key is asked for twice")
KEYS = st.lists(st.integers(0, 6), min_size=1, max_size=30)


def replayed(keys, policy, **arguments):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trace.csv")
        path.write_text("\n".join(map(str, keys)))
        env = CacheEvictionEnv(trace=path, **arguments)
    choose = env.make_policy(policy)
    (observation, info), total, truncated = env.reset(seed=0), 0, False
    while not truncated:
        observation, reward, _, truncated, info = env.step(choose(observation, info))
        total += reward
    return total


@given(KEYS, st.integers(2, 5))
def test_lru_hits_as_often_as_pythons_own(keys, entries):
    cached = functools.lru_cache(entries)(str)
    for key in keys:
        cached(key)
    hits, misses, *_ = cached.cache_info()
    assert replayed(keys, "lru", entries=entries) == hits
    times = {"hit_ms": 1, "miss_ms": 7, "transfer_ms": 2}
    assert replayed(keys, "lru", entries=entries, reward="latency", **times) == -hits - 10 * misses


@given(KEYS, st.integers(2, 4))
def test_belady_hits_as_often_as_the_best_of_all_choices(keys, entries):
    @functools.cache
    def best(index, held):
        if index == len(keys):
            return 0
        key = keys[index]
        if key in held or len(held) < entries:
            return (key in held) + best(index + 1, held | {key})
        return max(best(index + 1, held - {victim} | {key}) for victim in held)

    for policy in ("belady", "oracle"):
        assert replayed(keys, policy, entries=entries) == best(0, frozenset())


def test_the_textbook_trace():
    keys = [7, 0, 1, 2, 0, 3, 0, 4, 2, 3, 0, 3, 2, 1, 2, 0, 1, 7, 0, 1]
    assert [20 - replayed(keys, name, entries=3) for name in ("lru", "belady")] == [12, 9]


def test_lfu_keeps_a_favourite_through_a_scan():
    assert [replayed("aabcda", name, entries=2) for name in ("lru", "lfu")] == [1, 2]


def test_a_large_object_takes_an_eviction_a_step_and_one_too_large_is_not_kept(saved, play):
    path = saved("key,size\na,4\nb,4\nc,9\nd,11\nc,9\n")
    steps = play(CacheEvictionEnv(trace=path, capacity=10), "lru")
    events = [tuple(step[4]["events"].values()) for step in steps]  # hit, miss, eviction
    assert events == [(0, 1, 0), (0, 1, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0), (1, 0, 0)]


def test_a_pinned_key_is_masked_and_stays_until_a_request_frees_it(saved, play):
    path = saved("key,pinned\na,yes\nb,\nc,\nd,\na,no\ne,\nf,\na,\n")
    steps = play(CacheEvictionEnv(trace=path, entries=2), lambda *_: 0)
    assert [step[4]["action_mask"].tolist() for step in steps[:4]] == [[0, 1]] * 4
    assert [step[1] for step in steps] == [0, 0, 0, 0, 1, 0, 0, 0]


@given(st.integers(0, 999), st.integers(2, 6), st.floats(0, 1), st.floats(0, 2))
def test_the_limits_and_the_pins_hold_whatever_is_chosen(seed, entries, pin_share, size_spread):
    env = CacheEvictionEnv(
        entries=entries, pin_share=pin_share, size_spread=size_spread, requests=40, objects=12
    )
    env.reset(seed=seed)
    rng, served, truncated = np.random.default_rng(seed), 0, False
    while not truncated:
        pinned = {key for key, entry in env.cache.items() if entry.pinned_until > env.now}
        observation, _, _, truncated, info = env.step(rng.integers(entries))
        assert pinned <= env.cache.keys() and len(env.cache) <= entries
        assert sum(entry.size for entry in env.cache.values()) == env.used <= env.capacity
        assert info["action_mask"].any() and observation in env.observation_space
        served += info["events"]["hit"] + info["events"]["miss"]
    assert served == 40


def test_requests_takes_a_stretch_of_the_trace_by_seed(saved):
    env, starts = CacheEvictionEnv(trace=saved("\n".join("abcdefa")), requests=3), set()
    for seed in range(40):
        env.reset(seed=seed)
        starts.add(env.keys[0])
    assert starts == {0, 1, 2, 3, 4}
    with pytest.raises(InputError, match="requests: give a whole number from 1 to 7"):
        CacheEvictionEnv(trace=env.assets[0], requests=8)
