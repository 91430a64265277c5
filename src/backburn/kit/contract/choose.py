"""Choosing the few trials that between them show all that the search saw."""

from collections.abc import Hashable, Sequence

from backburn.kit.contract.episodes import Script
from backburn.kit.contract.explore import Trial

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
