"""Searching for the few scripts that show every ending and event of an environment."""

import itertools
import math
import random
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.contract.drift.columns import columns
from backburn.kit.contract.lockfile import Recording
from backburn.kit.contract.replay.recorder import Recorder, components, events, flags
from backburn.kit.contract.replay.scripts import Script, encode, fitted
from backburn.kit.core.actions import ActionSampler, read_mask
from backburn.kit.core.episodes import Episode
from backburn.kit.core.failure import explain
from backburn.kit.core.identity.views import View, view
from backburn.kit.errors import InputError
from backburn.kit.policy import load_policy

# The search stops at whichever comes first, these or the clock. These keep it repeatable.
MOST_STEPS, MOST_TRIALS = 20_000, 400
POLICY_TRIALS = 3
_WATCHED = 8  # numbers of an observation that guide the search
UNMASKED = "unmasked"
_STOPPED_SHORT = "; the locked episodes stop short of that"

Chooser = Callable[[Any, dict[str, Any]], Any]


@dataclass
class Trial:
    name: str
    seed: int
    actions: list[Any] = field(default_factory=list)
    # By the step that first showed each: endings and events, then the coarse states visited.
    sights: dict[Hashable, int] = field(default_factory=dict)
    places: dict[Hashable, int] = field(default_factory=dict)
    # For each side of each observed number: how far out it went, and at which step.
    reach: dict[tuple[int, int], tuple[float, int]] = field(default_factory=dict)
    ended: bool = False
    termination: Hashable = None  # its kind, if the episode terminated


class Explorer:
    def __init__(self, env: gym.Env, recorder: Recorder) -> None:
        search = recorder.search
        self.env, self.search, self.recorder = env, search, recorder
        self.sampler = ActionSampler(env.action_space, search.seed)
        self.dice = random.Random(search.seed)
        self.trials: list[Trial] = []
        self.warnings: list[str] = []
        self.routes: dict[Hashable, tuple[Trial, int]] = {}  # the shortest way to each place
        self.visits: dict[Hashable, int] = {}
        self.furthest: dict[tuple[int, int], Trial] = {}
        self.has_masks = False

    def run(self, policies: Sequence[str], optional: bool = False) -> list[Trial]:
        """Try the policies, then scripted play. A failure of an `optional` policy is a warning."""
        self.recorder.start(self.env, self.search.seed)  # may compile, which the clock leaves out
        share = self.search.seconds / 2 / max(len(policies), 1)
        for name in policies:
            try:
                self._try_policy(name, share)
            except Exception as error:
                problem = (
                    f"policy {name!r}: {error if isinstance(error, InputError) else explain(error)}"
                )
                if not optional:
                    raise error if isinstance(error, InputError) else InputError(problem) from None
                self.warnings.append(f"{problem}; it was left out")
        deadline = time.monotonic() + self.search.seconds / (2 if policies else 1)
        steps = 0
        for trial, choose in itertools.islice(self._plans(), MOST_TRIALS):
            self._attempt(trial, choose, deadline)
            steps += len(trial.actions)
            effort = 1 if any(tried.termination for tried in self.trials) else 3
            if steps > effort * MOST_STEPS or time.monotonic() > deadline:
                break
        return self.trials

    def _try_policy(self, name: str, seconds: float) -> None:
        policy = load_policy(name, self.env)
        policy.reset(self.search.seed)
        episode = self.recorder.start(self.env, self.search.seed)
        policy(episode.observation, episode.info)  # may compile too
        deadline = time.monotonic() + seconds
        for seed in range(self.search.seed, self.search.seed + POLICY_TRIALS):
            policy.reset(seed)
            self._attempt(Trial(name.rpartition(":")[2], seed), policy, deadline)
            if time.monotonic() > deadline:
                break

    def _plans(self) -> Iterator[tuple[Trial, Chooser]]:
        constants = self.sampler.constants()
        seeds = itertools.count(self.search.seed)
        for turn in itertools.count():
            yield Trial("random", next(seeds)), self._sticky(0.0)
            if turn < len(constants):
                yield Trial("constant", next(seeds)), self._sticky(1.0, constants[turn])
            yield Trial("sticky", next(seeds)), self._sticky(0.9)
            if self.has_masks and turn < 3:  # what a forbidden action costs is a rule too
                yield Trial(UNMASKED, next(seeds)), lambda *_: self._tidy(self.sampler.random())
            for _ in range(min(turn, 6) if self.routes else 0):
                yield self._from_place(*self._frontier())
            if self.furthest and turn > 1:
                side, trial = self.dice.choice(list(self.furthest.items()))
                yield self._from_place(trial, min(trial.reach[side][1], len(trial.actions) - 1))
            if rare := self._rare_termination():
                yield self._from_place(rare, max(len(rare.actions) - self.dice.randint(2, 12), 0))

    def _sticky(self, stay: float, held: Any = None) -> Chooser:
        def choose(observation: Any, info: dict[str, Any]) -> Any:
            nonlocal held
            mask = read_mask(self.env, observation, info)
            self.has_masks = self.has_masks or mask is not None
            if held is None or self.dice.random() >= stay:
                extreme = stay and self.dice.random() < 0.3
                held = self.sampler.extreme() if extreme else self._tidy(self.sampler.random(mask))
            return self.sampler.nearest_legal(held, mask)

        return choose

    def _tidy(self, action: Any) -> Any:
        """Few digits make a lock easier to read."""
        space = self.env.action_space
        if isinstance(space, gym.spaces.Box) and np.min(space.high - space.low, initial=1) >= 0.1:
            return np.asarray(np.clip(np.round(action, 3), space.low, space.high), space.dtype)
        return action

    def _frontier(self) -> tuple[Trial, int]:
        """The way to a place that was seldom visited."""
        places = list(self.routes)
        (place,) = self.dice.choices(places, [self.visits[place] ** -2.0 for place in places])
        self.visits[place] += 1
        return self.routes[place]

    def _rare_termination(self) -> Trial | None:
        kinds = Counter(trial.termination for trial in self.trials)
        rare = [t for t in self.trials if t.termination and kinds[t.termination] < 6]
        return self.dice.choice(rare) if rare else None

    def _from_place(self, earlier: Trial, steps: int) -> tuple[Trial, Chooser]:
        """Repeat the first `steps` of a trial, and wander on from there."""
        way_back = iter(earlier.actions[:steps])
        wander = self._sticky(self.dice.choice([0.0, 0.7, 0.95]))

        def choose(observation: Any, info: dict[str, Any]) -> Any:
            action = next(way_back, None)
            return wander(observation, info) if action is None else action

        return Trial("searched", earlier.seed), choose

    def _attempt(self, trial: Trial, choose: Chooser, deadline: float) -> None:
        episode = self.recorder.start(self.env, trial.seed)
        numbers: list[list[float]] = []
        while len(trial.actions) < self.search.max_steps and not trial.ended:
            plain = encode(choose(episode.observation, episode.info))
            action = fitted(plain, self.env.action_space)
            if action is None:
                self._warn(f"{trial.name} chose {plain}, which is outside the action space")
                break
            try:
                episode.take(action)
            except Exception as error:
                if trial.name == UNMASKED:  # it is entitled to refuse
                    return
                self._warn(f"step raised {explain(error)}")
                break
            trial.actions.append(plain)
            trial.ended = episode.is_over
            for sight in _sights(plain, episode, self.recorder.pinned_info(episode)):
                trial.sights.setdefault(sight, len(trial.actions))
            if episode.terminated and not episode.truncated:
                trial.termination = list(trial.sights)[-1]
            seen = view(episode.observation)
            trial.places.setdefault(_place(seen), len(trial.actions))
            numbers.append(list(columns(seen).values())[:_WATCHED])
            if time.monotonic() > deadline:
                break
        if len(trial.actions) == self.search.max_steps and not trial.ended:
            trial.sights["goes on"] = len(trial.actions)
        if trial.actions:
            self.trials.append(trial)
        if trial.name == UNMASKED:
            return
        trial.reach = _reach(numbers)
        for side, (distance, _) in trial.reach.items():
            if side not in self.furthest or distance > self.furthest[side].reach[side][0]:
                self.furthest[side] = trial
        for place, steps in trial.places.items():
            self.visits[place] = self.visits.get(place, 0) + 1
            is_shortest = place not in self.routes or steps < self.routes[place][1]
            if is_shortest and steps < len(trial.actions):
                self.routes[place] = trial, steps

    def _warn(self, problem: str) -> None:
        if not any(known.startswith(problem[:24]) for known in self.warnings):
            self.warnings.append(problem + _STOPPED_SHORT)


def _sights(action: Any, episode: Episode, pinned: View) -> Iterator[Hashable]:
    size, info = _magnitude(episode.reward), episode.info
    yield "reward", size
    if isinstance(action, int) and action < 64:
        yield "action", action
    for name, value in components(episode).items():
        yield "component", name, value > 0
    for column, value in columns(pinned).items():
        yield "info", column, _magnitude(value)
    for name in (*events(info), *flags(info)):
        yield "event", name
    if episode.is_over:
        words = sorted(v for v in info.values() if isinstance(v, str) and v.isidentifier())
        why = (*words, *flags(info), episode.success)
        yield "ending", episode.terminated, episode.truncated, why, size[0] * episode.terminated


def _magnitude(number: float) -> tuple[int, int]:
    if number == 0 or not math.isfinite(number):
        return 0, 0
    return (1 if number > 0 else -1), max(math.frexp(number)[1] // 2, -4)


def _reach(numbers: list[list[float]]) -> dict[tuple[int, int], tuple[float, int]]:
    reach = {}
    for index, values in enumerate(zip(*numbers, strict=False)):
        for sign in (1, -1):
            outward = np.nan_to_num(sign * np.array(values, float))
            reach[index, sign] = float(outward.max()), int(outward.argmax()) + 1
    return reach


def _place(seen: View) -> Hashable:
    """A coarse state: whole numbers as they are, and floats to half a power of two."""
    return tuple(
        part if isinstance(part, str) else tuple(map(_coarse, part[:_WATCHED]))
        for part in seen.values()
    )


def _coarse(number: float) -> float | None:
    if isinstance(number, int) or number.is_integer():
        return number
    if not math.isfinite(number):
        return None
    mantissa, exponent = math.frexp(number)
    return round(math.ldexp(round(mantissa * 4) / 4, exponent), 2)


MOST_EPISODES, FEWEST_EPISODES = 24, 5
STEPS_WANTED = 600  # episodes are added up to this many steps in all
EACH_ENDING, ENDING_STEPS, REACH_STEPS = 4, 600, 400
SHORT = 60  # an episode that is not needed for its ending is cut here


def choose_scripts(trials: Sequence[Trial]) -> list[Script]:
    lengths: dict[int, int] = {}  # by the index of each chosen trial
    seen: set[Hashable] = set()
    visited: set[Hashable] = set()

    def take(index: int, needed: int) -> None:
        trial = trials[index]
        whole = len(trial.actions)
        needed = max(needed, SHORT)
        length = lengths[index] = whole if whole <= needed + SHORT else needed
        seen.update(sight for sight, step in trial.sights.items() if step <= length)
        visited.update(place for place, step in trial.places.items() if step <= length)

    def new_sights(index: int) -> list[int]:
        return [step for sight, step in trials[index].sights.items() if sight not in seen]

    def worth(index: int) -> tuple[bool, float]:
        steps = new_sights(index)
        trial = trials[index]
        shows_ending = trial.ended and list(trial.sights)[-1] not in seen
        return shows_ending, len(steps) / (SHORT + max(steps, default=0))

    def novelty(index: int) -> tuple[int, bool]:
        places = trials[index].places.items()
        fresh = sum(place not in visited and step <= 2 * SHORT for place, step in places)
        return fresh, trials[index].ended

    while len(lengths) < MOST_EPISODES:
        best = max(range(len(trials)), key=worth)
        if not new_sights(best):
            break
        take(best, max(new_sights(best)))

    # Several of each termination, as one does not show where its threshold lies.
    endings = [trial.termination for trial in trials]
    spare = ENDING_STEPS
    for index in sorted(range(len(trials)), key=lambda index: len(trials[index].actions)):
        alike = [trials[i] for i in lengths if endings[i] == endings[index]]
        trial, length = trials[index], len(trials[index].actions)
        is_repeat = any((t.seed, t.actions) == (trial.seed, trial.actions) for t in alike)
        is_wanted = endings[index] and len(alike) < EACH_ENDING and not is_repeat
        if is_wanted and length <= spare and len(lengths) < MOST_EPISODES:
            take(index, length)
            spare -= length

    # The furthest that each observed number went, as limits and thresholds lie out there.
    spare = REACH_STEPS
    for side in sorted({side for trial in trials for side in trial.reach}):
        reach = {i: trial.reach[side] for i, trial in enumerate(trials) if side in trial.reach}
        index = max(reach, key=lambda i: (reach[i][0], -reach[i][1]))
        covered = [far for i, (far, step) in reach.items() if step <= lengths.get(i, 0)]
        distance, step = reach[index]
        if distance not in covered and step <= spare and len(lengths) < MOST_EPISODES:
            take(index, step)
            spare -= lengths[index]

    while len(lengths) < min(MOST_EPISODES, len(trials)) and (
        len(lengths) < FEWEST_EPISODES or sum(lengths.values()) < STEPS_WANTED
    ):
        # Searched trials share seeds, so every other pick brings a new one.
        seeds = {trials[index].seed for index in lengths} if len(lengths) % 2 else set()
        rest = [index for index in range(len(trials)) if index not in lengths]
        take(max([i for i in rest if trials[i].seed not in seeds] or rest, key=novelty), 0)

    return [
        Script(trials[index].name, trials[index].seed, trials[index].actions[:length])
        for index, length in sorted(lengths.items())
    ]


def golden_episodes(
    recorder: Recorder, policies: list[str], optional: bool
) -> tuple[list[Recording], list[str]]:
    """The episodes to lock, and warnings."""
    with recorder.opened() as env:
        explorer = Explorer(env, recorder)
        trials = explorer.run(policies, optional)
    golden = []
    for script in choose_scripts(trials) if trials else []:
        episode = recorder.record(script)
        if episode.error:
            explorer.warnings.append(f"seed {script.seed} was left out: {episode.error}")
        else:
            golden.append(episode)
    if not golden:
        cause = explorer.warnings[0].removesuffix(_STOPPED_SHORT)
        raise InputError(f"not one step could be played: {cause}")
    return golden, explorer.warnings
