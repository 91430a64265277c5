"""Playing a script of actions, and writing down what came of it."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.actions import given_mask, mask_method
from backburn.kit.contract.records import Episode, Step, View
from backburn.kit.contract.scripts import decode
from backburn.kit.contract.views import EXACT, FINAL_NUMBERS, difference, rounded, short_hash, view

OVERTIME = 100  # steps played past a locked ending that has not come, to see where it went


@dataclass(frozen=True)
class Script:
    name: str
    seed: int
    actions: Sequence[Any]  # encoded


def seed_globals(seed: int) -> None:
    """Many environments draw from the global generators. They can be pinned all the same."""
    random.seed(seed)
    np.random.seed(seed % 2**32)


@contextmanager
def opened(make_env: Callable[[], gym.Env]) -> Iterator[gym.Env]:
    seed_globals(0)
    env = make_env()
    try:
        yield env
    finally:
        with suppress(Exception):
            env.close()


def start(env: gym.Env, seed: int) -> tuple[Any, dict[str, Any]]:
    seed_globals(seed)
    observation, info = env.reset(seed=seed)
    return observation, info


def replay(make_env: Callable[[], gym.Env], locked: Episode) -> Episode:
    actions = [step.action for step in locked.steps]
    if locked.ended:
        actions += actions[-1:] * OVERTIME
    episode = record(make_env, Script(locked.script, locked.seed, actions))
    if episode.error and episode.length >= locked.length > 0:
        episode.ending, episode.error = "cut", ""  # the overtime's actions may be illegal
    return episode


def record(make_env: Callable[[], gym.Env], script: Script) -> Episode:
    """Play on a new instance, so that no episode can affect another."""
    episode = Episode.model_construct(
        seed=script.seed,
        script=script.name,
        ending="cut",
        first_events={},
        start={},
        final_observation={},
        steps=[],
    )
    with opened(make_env) as env:
        try:
            _play(env, script, episode)
        except Exception as error:
            episode.ending, episode.error = "raised", f"{type(error).__name__}: {error}"
    episode.length = len(episode.steps)
    episode.total = rounded(sum(step.reward for step in episode.steps))
    for number, step in enumerate(episode.steps, 1):
        for name in (*step.events, *step.flags):
            episode.first_events.setdefault(name, number)
    return episode


def _play(env: gym.Env, script: Script, episode: Episode) -> None:
    passed_on = _tap_actions(env)
    observation, info = start(env, script.seed)
    episode.start, episode.start_mask = view(observation), _mask(env, observation, info)
    for plain in script.actions:
        action = fitted(plain, env.action_space)
        if action is None:
            episode.ending, episode.error = "refused", f"the action {plain} is outside the space"
            break
        sent = view(action, "action")
        passed_on.clear()
        observation, reward, terminated, truncated, info = env.step(action)
        altered = passed_on and difference(sent, passed_on[0], EXACT)
        step = Step.model_construct(
            action=plain,
            applied=passed_on[0] if altered else None,
            reward=rounded(scalar(reward)),
            components=components(reward, info),
            events=events(info),
            flags=flags(info),
            mask=_mask(env, observation, info),
            observation=view(observation),
        )
        episode.steps.append(step)
        if terminated or truncated:
            episode.ending = "terminated" if terminated else "truncated"
            if terminated and truncated:
                episode.ending = "both"
            episode.success = success(info)
            break
    episode.final_observation = view(observation, most=FINAL_NUMBERS)


def fitted(plain: Any, space: gym.Space) -> Any:
    """The action, or None if `space` does not hold it."""
    try:
        action = decode(plain, space)
        return action if space.contains(action) else None
    except NotImplementedError:  # a custom space that cannot say
        return plain
    except (ValueError, TypeError, LookupError, OverflowError):
        return None


def _tap_actions(env: gym.Env) -> list[View]:
    """A list that receives each action as it comes out of the wrappers."""
    passed_on: list[View] = []
    bare = env.unwrapped
    if bare is not env:
        # Not a closure: an environment that copies itself must not step the original.
        with suppress(AttributeError):
            bare.step = partial(_tapped, passed_on, bare.step)  # type: ignore[method-assign]
    return passed_on


def _tapped(passed_on: list[View], step: Callable[..., Any], /, action: Any) -> Any:
    passed_on.append(view(action, "action"))
    return step(action)


def scalar(reward: Any) -> float:
    return float(reward) if isinstance(reward, Real) else float(np.sum(reward))


def components(reward: Any, info: Mapping[str, Any]) -> dict[str, float]:
    """The terms that are not zero. Each element of a vector reward counts as one."""
    terms = info.get("reward_components")
    if not isinstance(terms, Mapping) and not isinstance(reward, Real) and np.size(reward) > 1:
        terms = dict(enumerate(np.ravel(reward)))
    return _numbers(terms)


def events(info: Mapping[str, Any]) -> dict[str, float]:
    happened = info.get("events")
    if isinstance(happened, list | tuple | set):
        happened = {name: 1 for name in happened if isinstance(name, str)}
    return dict(sorted(_numbers(happened).items()))


def flags(info: Mapping[str, Any]) -> list[str]:
    return sorted(str(key) for key, value in info.items() if value is True or value is np.True_)


def success(info: Mapping[str, Any]) -> bool | None:
    verdict = info.get("is_success")
    return bool(verdict) if isinstance(verdict, Real | np.bool_) else None


def _numbers(terms: Any) -> dict[str, float]:
    if not isinstance(terms, Mapping):
        return {}
    return {
        str(name): rounded(float(value))
        for name, value in terms.items()
        if isinstance(value, Real | np.bool_) and value != 0
    }


def _mask(env: gym.Env, observation: Any, info: Mapping[str, Any]) -> str | None:
    mask = given_mask(observation, info, mask_method(env))
    return None if mask is None else short_hash(str(list(view(mask, most=2**62).values())))[:6]
