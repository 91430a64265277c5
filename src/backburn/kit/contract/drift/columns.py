"""Comparing runs whose observations have gained, lost or moved elements."""

from collections.abc import Sequence

from backburn.kit.contract.lockfile import Recording
from backburn.kit.core.identity.views import SKETCH, Tolerance, View, close

Column = tuple[str, int]


def columns(parts: View) -> dict[Column, float]:
    """The numbers of an observation that the lock holds as they are."""
    return {
        (path, index): number
        for path, part in parts.items()
        if not isinstance(part, str) and not path.endswith(SKETCH)
        for index, number in enumerate(part)
    }


def in_common(
    old: Sequence[Recording], new: Sequence[Recording], tolerance: Tolerance
) -> tuple[list[Recording], list[Recording], bool]:
    """Both, with only the elements that they share, and whether any could be matched up."""
    pairs = _matches(old, new, tolerance)
    first_old, first_new = old[0].start, new[0].start
    whole = [
        path
        for path, part in first_old.items()
        if path in first_new and (isinstance(part, str) or path.endswith(SKETCH))
    ]

    def shared(episode: Recording, side: int) -> Recording:
        def keep(parts: View) -> View:
            numbers = columns(parts)
            kept: View = {path: parts[path] for path in whole if path in parts}
            for pair in pairs:
                if pair[side] in numbers:
                    kept["{}[{}]".format(*pair[0])] = [numbers[pair[side]]]
            return kept

        steps = [s.model_copy(update={"observation": keep(s.observation)}) for s in episode.steps]
        changes = {"start": keep(episode.start), "final_observation": {}, "steps": steps}
        return episode.model_copy(update=changes)

    return [shared(e, 0) for e in old], [shared(e, 1) for e in new], bool(pairs or whole)


def _matches(
    old: Sequence[Recording], new: Sequence[Recording], tolerance: Tolerance
) -> list[tuple[Column, Column]]:
    starts = [(columns(a.start), columns(b.start)) for a, b in zip(old, new, strict=True)]
    later = [
        (columns(was.observation), columns(now.observation))
        for a, b in zip(old, new, strict=True)
        for was, now in zip(a.steps[:20], b.steps, strict=False)
    ]

    def agrees(rows: list, was: Column, now: Column) -> bool:
        return all(was in a and now in b and close(a[was], b[now], tolerance) for a, b in rows)

    pairs = []
    is_sure = False
    for was in starts[0][0]:
        alike = [now for now in starts[0][1] if agrees(starts, was, now)]
        equal = [now for now in alike if agrees(later, was, now)]
        starts_vary = len({a.get(was) for a, _ in starts}) > 2
        candidates = equal or (alike if starts_vary or was in alike else [])
        if candidates:
            is_sure = is_sure or starts_vary
            pairs.append((was, was if was in candidates else candidates[0]))
    # Zeros match by chance when the state is encoded anew, as by one-hot codes.
    return pairs if is_sure or len(pairs) >= min(map(len, starts[0])) else []
