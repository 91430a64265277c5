"""Which areas of behaviour differ between two sets of runs of the same scripts."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

from backburn.kit.contract.drift.columns import in_common
from backburn.kit.contract.drift.rules import Row, changed_ending, changed_reward, rows
from backburn.kit.contract.drift.runs import Difference, differences
from backburn.kit.contract.lockfile import Recording
from backburn.kit.core.identity.views import Tolerance, close, same_layout


@dataclass
class Verdict:
    first: dict[str, Difference] = field(default_factory=dict)  # by area
    episodes: dict[str, int] = field(default_factory=dict)  # how many show it, by area
    unobserved: bool = False  # the observations could not be compared

    @property
    def earliest(self) -> Difference | None:
        return min(self.first.values(), key=lambda found: found.step, default=None)


def judge(
    old: Sequence[Recording],
    new: Sequence[Recording],
    tolerance: Tolerance,
    new_space: bool = False,
    further: Sequence[Recording] = (),
) -> Verdict:
    """`new_space`: the observation space changed, which accounts for another layout.

    `further` episodes of the new environment reach the endings that the old scripts now miss.
    """
    verdict = Verdict()
    if new_space and new[0].start and not same_layout(old[0].start, new[0].start):
        old, new, matched = in_common(old, new, tolerance)
        verdict.unobserved, further = not matched, ()

    events = frozenset(name for episode in old for step in episode.steps for name in step.events)
    found = [
        replace(difference, episode=index)
        for index, (was, now) in enumerate(zip(old, new, strict=True))
        for difference in differences(was, now, tolerance, events)
    ]
    areas = {difference.area for difference in found}
    if areas & {"dynamics", "termination"}:
        locked, replayed = rows(old), rows(new) + rows(further, in_lock=False)
        if "dynamics" in areas:
            found = _not_owed_to_dynamics(found, locked)
        found += _changed_rules(locked, replayed, found, tolerance)

    for area in ("spaces", "dynamics", "reward", "termination", "info"):
        if in_area := [difference for difference in found if difference.area == area]:
            verdict.first[area] = min(in_area, key=lambda difference: difference.step)
            verdict.episodes[area] = len({difference.episode for difference in in_area})
    return verdict


def _not_owed_to_dynamics(found: list[Difference], locked: list[Row]) -> list[Difference]:
    """Drop what may follow from a state that differs by less than the tolerance, or unseen."""
    payments: dict[Hashable, set[float]] = defaultdict(set)
    for row in locked:
        payments[row.transition].add(row.step.reward)
    hidden = {(r.episode, r.number) for r in locked if len(payments[r.transition]) > 1}
    return [
        d
        for d in found
        if d.area in ("dynamics", "spaces")
        or (d.same_state and not (d.area != "termination" and (d.episode, d.step) in hidden))
    ]


def _changed_rules(
    locked: list[Row], replayed: list[Row], found: list[Difference], tolerance: Tolerance
) -> list[Difference]:
    areas = {difference.area for difference in found}
    twins = {(row.episode, row.number): row for row in locked}
    pairs = [(twins[key], row) for row in replayed if (key := (row.episode, row.number)) in twins]
    rules = []
    # A new observation that pays and ends just as the old one did changes no rule.
    endings_moved = any(
        (a.terminated, a.truncated) != (b.terminated, b.truncated) for a, b in pairs
    )
    if endings_moved and "termination" not in areas:
        rules.append(changed_ending(locked, replayed))
    pays_alike = {
        (b.episode, b.number) for a, b in pairs if close(a.step.reward, b.step.reward, tolerance)
    }
    if "reward" not in areas and (endings_moved or len(pays_alike) < len(pairs)):
        # An ending that moved and left the step's reward alone says nothing of bonuses.
        moved = {(d.episode, d.step) for d in found if d.area == "termination"} & pays_alike
        telling = [row for row in replayed if (row.episode, row.number) not in moved]
        rule = changed_reward(locked, telling, tolerance)
        if not rule and telling and telling[-1].episode is None:
            # A new search may go where the simple rule stops holding.
            rule = changed_reward(locked, [r for r in telling if r.episode is not None], tolerance)
        rules.append(rule)
    return [rule for rule in rules if rule]
