"""Playing a script of actions, and writing down what came of it."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from functools import partial
from numbers import Real
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.contract.lockfile import Recording, Search, Step
from backburn.kit.contract.replay.scripts import Script, fitted
from backburn.kit.core.actions import given_mask, mask_method
from backburn.kit.core.environment import closed_after
from backburn.kit.core.episodes import Episode
from backburn.kit.core.identity.views import (
    EXACT,
    FINAL_NUMBERS,
    View,
    difference,
    rounded,
    short_hash,
    view,
)
from backburn.kit.core.seeds import seed_globals

OVERTIME = 100  # steps played past a locked ending that has not come, to see where it went


class Recorder:
    """Each episode gets a new instance, so that none can affect another."""

    def __init__(self, make_env: Callable[[], gym.Env], search: Search) -> None:
        self.make_env, self.search = make_env, search
        self._seeding = partial(seed_globals, torch=search.seeds_torch)

    def opened(self) -> AbstractContextManager[gym.Env]:
        self._seeding(0)
        return closed_after(self.make_env())

    def start(self, env: gym.Env, seed: int) -> Episode:
        return Episode(env, seed, seeding=self._seeding)

    def replay(self, locked: Recording) -> Recording:
        actions = [step.action for step in locked.steps]
        if locked.ended:
            actions += actions[-1:] * OVERTIME
        again = self.record(Script(locked.script, locked.seed, actions))
        if again.error and again.length >= locked.length > 0:
            again.ending, again.error = "cut", ""  # the overtime's actions may be illegal
        return again

    def record(self, script: Script) -> Recording:
        recording = Recording.model_construct(
            seed=script.seed,
            script=script.name,
            ending="cut",
            first_events={},
            start={},
            final_observation={},
            steps=[],
        )
        with self.opened() as env:
            try:
                self._play(env, script, recording)
            except Exception as error:
                recording.ending, recording.error = "raised", f"{type(error).__name__}: {error}"
        recording.length = len(recording.steps)
        recording.total = rounded(sum(step.reward for step in recording.steps))
        for number, step in enumerate(recording.steps, 1):
            for name in (*step.events, *step.flags):
                recording.first_events.setdefault(name, number)
        return recording

    def pinned_info(self, episode: Episode) -> View:
        return view({key: episode.info.get(key) for key in self.search.info}, "info")

    def _play(self, env: gym.Env, script: Script, recording: Recording) -> None:
        passed_on = _tap_actions(env)
        episode = self.start(env, script.seed)
        recording.start, recording.start_mask = view(episode.observation), _mask(episode)
        for plain in script.actions:
            action = fitted(plain, env.action_space)
            if action is None:
                recording.ending = "refused"
                recording.error = f"the action {plain} is outside the space"
                break
            sent = view(action, "action")
            passed_on.clear()
            episode.take(action)
            altered = passed_on and difference(sent, passed_on[0], EXACT)
            step = Step.model_construct(
                action=plain,
                applied=passed_on[0] if altered else None,
                reward=rounded(episode.reward),
                components=components(episode),
                events=events(episode.info),
                flags=flags(episode.info),
                mask=_mask(episode),
                info=self.pinned_info(episode),
                observation=view(episode.observation),
            )
            recording.steps.append(step)
            if episode.is_over:
                is_both = episode.terminated and episode.truncated
                recording.ending = "both" if is_both else episode.ending  # type: ignore[assignment]
                recording.success = episode.success
                break
        recording.final_observation = view(episode.observation, most=FINAL_NUMBERS)


def components(episode: Episode) -> dict[str, float]:
    """The terms that are not zero. Each element of a vector reward counts as one."""
    given = episode.given_reward
    is_vector = not isinstance(given, Real) and np.size(given) > 1
    return _numbers(episode.components or (dict(enumerate(np.ravel(given))) if is_vector else {}))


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


def events(info: Mapping[str, Any]) -> dict[str, float]:
    happened = info.get("events")
    if isinstance(happened, list | tuple | set):
        happened = {name: 1 for name in happened if isinstance(name, str)}
    return dict(sorted(_numbers(happened).items()))


def flags(info: Mapping[str, Any]) -> list[str]:
    return sorted(str(key) for key, value in info.items() if value is True or value is np.True_)


def _numbers(terms: Any) -> dict[str, float]:
    if not isinstance(terms, Mapping):
        return {}
    return {
        str(name): rounded(float(value))
        for name, value in terms.items()
        if isinstance(value, Real | np.bool_) and value != 0
    }


def _mask(episode: Episode) -> str | None:
    mask = given_mask(episode.observation, episode.info, mask_method(episode.env))
    return None if mask is None else short_hash(str(list(view(mask, most=2**62).values())))[:6]
