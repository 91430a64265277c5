"""What differs between two setups, with no need to run them."""

import difflib
import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from backburn.kit.contract.drift.report import Change
from backburn.kit.contract.lockfile import Layer, Setup
from backburn.kit.core.identity.assets import Asset
from backburn.kit.core.identity.describe import ABSENT, differing
from backburn.kit.core.identity.source import Module

VARIES = "<varies>"  # an argument that differs from one process to the next


@dataclass
class Changes:
    drift: list[Change] = field(default_factory=list)
    suspects: list[Change] = field(default_factory=list)  # drift if the runs differ too
    notes: list[Change] = field(default_factory=list)

    def touch(self, area: str) -> bool:
        return any(change.area == area for change in (*self.drift, *self.suspects, *self.notes))


def compare(old: Setup, new: Setup, renamed: bool = False) -> Changes:
    changes = Changes()
    changes.notes += _entries("packages", "", old.packages, new.packages)
    changes.notes += _source(old.source, new.source)
    ids = _entries("config", "the ", {"id": old.id}, {"id": new.id})
    (changes.notes if renamed else changes.drift).extend(ids)
    changes.drift += _entries(
        "config", "the ", {"revision": old.revision}, {"revision": new.revision}
    )
    _arguments("config", "the argument ", old.environment, new.environment, changes)
    _wrappers(old.wrappers, new.wrappers, changes)
    changes.drift += _entries("spaces", "the space of ", old.spaces, new.spaces)
    limits = [{"time limit": setup.time_limit} for setup in (old, new)]
    changes.drift += _entries("termination", "the ", *limits)
    rewards = [setup.reward.model_dump() for setup in (old, new)]
    is_newly_declared = old.reward.version is None
    (changes.notes if is_newly_declared else changes.drift).extend(
        _entries("reward", "the reward's ", *rewards)
    )
    _assets(old.assets, new.assets, changes)
    return changes


def _entries(area: str, prefix: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Change]:
    for name, was, now in differing(old, new, prefix):
        if VARIES not in (was, now):
            message = f"{name} was {_words(was)}, now {_words(now)}"
            yield Change(area, message, *(None if v is ABSENT else v for v in (was, now)))


def _words(value: Any) -> str:
    if value is ABSENT or value is None:
        return "absent" if value else "none"
    return value if isinstance(value, str) else json.dumps(value)


def _source(old: dict[str, Module], new: dict[str, Module]) -> Iterator[Change]:
    for name in sorted({*old, *new}):
        if name not in old or name not in new:
            yield Change("source", f"{name} is {'now' if name in new else 'no longer'} imported")
        elif old[name].fingerprint != new[name].fingerprint:
            was, now = old[name].definitions, new[name].definitions
            edited = [key for key in {**was, **now} if was.get(key) != now.get(key)]
            more = f" and {len(edited) - 6} more" if len(edited) > 6 else ""
            where = f": {', '.join(edited[:6])}{more}" if edited and was and now else ""
            fingerprints = old[name].fingerprint, new[name].fingerprint
            yield Change("source", f"{name} was edited{where}", *fingerprints)


def _arguments(area: str, prefix: str, old: Layer, new: Layer, changes: Changes) -> None:
    was, now = old.defaults | old.arguments, new.defaults | new.arguments
    given = old.arguments.keys() | new.arguments.keys()
    for name in {**was, **now}:
        found = _entries(area, prefix, *({name: v[name]} if name in v else {} for v in (was, now)))
        if name in was and name in now:
            if name in given or area == "wrappers":
                changes.drift += found
            else:  # a default is part of the source
                changes.notes += (_as_default(change) for change in found)
        elif name in given:  # perhaps only renamed
            (changes.suspects if area == "wrappers" else changes.notes).extend(found)


def _as_default(change: Change) -> Change:
    return Change("source", f"the default of {change.message}", change.old, change.new)


def _wrappers(old: list[Layer], new: list[Layer], changes: Changes) -> None:
    names = [layer.name for layer in old], [layer.name for layer in new]
    for verb, i, i_end, j, j_end in difflib.SequenceMatcher(None, *names).get_opcodes():
        for was, now in itertools.zip_longest(old[i:i_end], new[j:j_end]):
            if verb == "equal":
                _arguments("wrappers", f"{was.name}'s ", was, now, changes)
            elif was and now:
                change = Change("wrappers", f"{_call(now)} replaces {_call(was)}", *names)
                is_renamed = was.defaults | was.arguments == now.defaults | now.arguments
                (changes.suspects if is_renamed else changes.drift).append(change)
            else:
                message = f"{_call(was)} was removed" if was else f"{_call(now)} was added"
                changes.drift.append(Change("wrappers", message, *names))


def _call(layer: Layer) -> str:
    return f"{layer.name}({', '.join(f'{k}={_words(v)}' for k, v in layer.arguments.items())})"


def paired_assets(old: dict[str, Asset], new: dict[str, Asset]) -> dict[str, str]:
    """The present name of each locked asset. A file outside the project is found by its name."""
    pairs = {name: name for name in old if name in new}
    for alike in (
        lambda was, now: old[was].sha256 == new[now].sha256,
        lambda was, now: _file_name(was) == _file_name(now),
    ):
        for was, now in itertools.product(old, new):
            if was not in pairs and now not in pairs.values() and alike(was, now):
                pairs[was] = now
    return pairs


def _file_name(name: str) -> str:
    return name.replace(":", "/").rpartition("/")[2]


def _assets(old: dict[str, Asset], new: dict[str, Asset], changes: Changes) -> None:
    pairs = paired_assets(old, new)
    for name, asset in old.items():
        if name not in pairs:
            changes.suspects.append(Change("assets", f"{name} is no longer read", name, None))
        elif is_reformatted(asset, new[pairs[name]]):  # the order of its keys may still matter
            change = Change("assets", f"{name} was reformatted, and holds the same values")
            (changes.notes if code_changed(changes) else changes.suspects).append(change)
        elif asset.sha256 != new[pairs[name]].sha256:
            changes.drift.append(edited_asset(name, asset, new[pairs[name]]))
        elif _file_name(name) != _file_name(pairs[name]):
            changes.notes.append(
                Change("assets", f"{name} is now {pairs[name]}", name, pairs[name])
            )
    for name in new:
        if name not in pairs.values():
            changes.suspects.append(Change("assets", f"{name} is now read", None, name))


def is_reformatted(old: Asset, new: Asset) -> bool:
    return old.sha256 != new.sha256 and old.value is not None and old.value == new.value


def edited_asset(name: str, old: Asset, new: Asset) -> Change:
    if old.lines and new.lines:
        for number, (was, now) in enumerate(itertools.zip_longest(old.lines, new.lines), 1):
            if was != now:
                where = f"line {number} was {str(was)[:80]!r}, now {str(now)[:80]!r}"
                return Change("assets", f"{name} was edited: {where}", was, now)
    return Change("assets", f"{name} was edited", old.sha256, new.sha256)


def code_changed(changes: Changes) -> bool:
    if any(change.area == "termination" for change in changes.drift):
        return True
    return any(changes.touch(area) for area in ("packages", "source", "config", "wrappers"))
