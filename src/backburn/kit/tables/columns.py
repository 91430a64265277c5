"""Which column of a table holds what. Each reader brings its own names, and ranks them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from backburn.kit.errors import InputError, did_you_mean, label, quote


class Claim(NamedTuple):
    """A column's claim to a role. The lower its rank, the surer it is."""

    rank: Any
    role: str
    column: int


class Match(NamedTuple):
    column: int
    rank: Any
    rivals: list[Claim]  # the other free columns that claimed its role, the surest first


def match_columns(claims: Iterable[Claim], chosen: Mapping[str, int] = {}) -> dict[str, Match]:
    """The surest claims win: one column to a role, and one role to a column.

    `chosen` columns are the user's own choice, and stand.
    """
    found = {role: Match(column, None, []) for role, column in chosen.items()}
    taken = set(chosen.values())
    for claim in sorted(claims):
        if claim.column in taken or claim.role in chosen:
            continue
        if claim.role in found:
            found[claim.role].rivals.append(claim)
        else:
            found[claim.role] = Match(claim.column, claim.rank, [])
            taken.add(claim.column)
    return found


def column_named(header: Sequence[str], name: str, key: Callable[[str], str]) -> int:
    """The column with that very name, or else with the same `key`."""
    if name in header:
        return header.index(name)
    keys = list(map(key, header))
    if key(name) not in keys:
        raise InputError(f"no column {quote(name)}; {did_you_mean(name, map(label, header))}")
    return keys.index(key(name))
