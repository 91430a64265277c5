"""Making a failing list of episodes as short and plain as it will go."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from backburn.kit.audit.replays.playback import Episodes

if TYPE_CHECKING:
    pass

# Returns the episodes if they still show the fault, perhaps cut where it showed; else None.
StillFails = Callable[[Episodes], Episodes | None]


class Spent(Exception):
    """Raised by `fails` when there is no more time to shrink."""


def count_steps(episodes: Episodes) -> int:
    return sum(len(actions) for _, actions in episodes)


def shrink(
    episodes: Episodes, fails: StillFails, plain: list[Any], *, paired: bool = False
) -> Episodes:
    """Delta debugging over episodes, then actions. `plain` actions are preferred to others.

    If `paired`, the last episode is the one observed and the others are what disturbs it.
    """
    shrinker = _Shrinker(episodes, fails, paired)
    with suppress(Spent):
        shrinker.take_shortcuts(plain)
        before = None
        while before != (before := (len(shrinker.best), count_steps(shrinker.best))):
            shrinker.drop_episodes()
            shrinker.drop_actions()
        shrinker.simplify(plain)
    return shrinker.best


def _cuts(length: Callable[[], int]) -> Iterator[tuple[int, int]]:
    """Spans to remove, from the whole down to single items, and from the back to the front."""
    size = length()
    while size:
        stop = length()
        while (stop := min(stop, length())) > 0:
            yield max(0, stop - size), stop
            stop -= size
        size //= 2


class _Shrinker:
    def __init__(self, episodes: Episodes, fails: StillFails, paired: bool) -> None:
        self.best, self.fails, self.paired = episodes, fails, paired
        self.needs_seed = bool(episodes) and episodes[0][0] is not None

    def adopt(self, candidate: Episodes) -> bool:
        if len(candidate) <= self.paired or (self.needs_seed and candidate[0][0] is None):
            return False
        failing = self.fails(candidate)
        if failing is not None:
            self.best = failing
        return failing is not None

    def with_actions(self, index: int, actions: list[Any]) -> Episodes:
        return [*self.best[:index], (self.best[index][0], actions), *self.best[index + 1 :]]

    def take_shortcuts(self, plain: list[Any]) -> None:
        seeded = [index for index, (seed, _) in enumerate(self.best) if seed is not None]
        if seeded and seeded[-1] > self.paired:
            self.adopt(self.best[seeded[-1] - self.paired :])
        calls = count_steps(self.best) + len(self.best)
        if calls < 200 or self.paired:
            return
        # A fault of sheer mileage needs no variety, and one episode repeated is one line.
        longest = max(len(actions) for _, actions in self.best)
        for action in plain[:3]:
            if self.adopt([(0, [action] * longest)] * (calls if len(self.best) > 1 else 1)):
                return

    def drop_episodes(self) -> None:
        for start, stop in _cuts(lambda: len(self.best) - self.paired):
            self.adopt(self.best[:start] + self.best[stop:])

    def drop_actions(self) -> None:
        for index in reversed(range(len(self.best))):
            for start, stop in _cuts(lambda index=index: len(self.actions(index))):  # type: ignore[misc]
                actions = self.actions(index)
                self.adopt(self.with_actions(index, actions[:start] + actions[stop:]))
            self.drop_pairs(index)

    def drop_pairs(self, index: int) -> None:
        """A move and the move that undoes it can go only together."""
        start = 0
        while start + 1 < len(actions := self.actions(index)) <= 60:
            if not self.adopt(self.with_actions(index, actions[:start] + actions[start + 2 :])):
                start += 1

    def actions(self, index: int) -> list[Any]:
        return self.best[index][1] if index < len(self.best) else []

    def simplify(self, plain: list[Any]) -> None:
        for index in range(len(self.best)):
            if index < len(self.best) and self.best[index][0]:
                self.adopt([*self.best[:index], (0, self.actions(index)), *self.best[index + 1 :]])
            if actions := self.actions(index):
                for action in [*plain[:3], actions[-1]]:
                    if self.adopt(self.with_actions(index, [action] * len(actions))):
                        self.drop_actions()
                        break


def where_in(episodes: Episodes) -> str:
    """Where the last call of these episodes falls."""
    seed, actions = episodes[-1]
    place = f"at step {len(actions):,} after" if actions else "in"
    earlier = f" (step {count_steps(episodes):,} and reset {len(episodes):,} of its life)"
    return f"{place} reset(seed={seed}){earlier if len(episodes) > 1 else ''}"
