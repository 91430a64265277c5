"""Backburn's own environments, under its own kit."""

from pathlib import Path

import gymnasium as gym
import pytest

import backburn as _registers_the_ids  # noqa: F401

pytestmark = pytest.mark.slow

IDS = sorted(name for name in gym.registry if name.startswith("backburn/"))
SOUND = [name for name in IDS if "-Flawed-" not in name]
LOCKS = Path(__file__).parent / "locks"


def test_every_id_has_a_lock():
    """Those of a release are verified with its other files."""
    locked = {f"backburn/{lock.stem}" for lock in LOCKS.parent.rglob("*.lock")}
    assert IDS and locked >= set(IDS)


@pytest.mark.parametrize("lock", sorted(LOCKS.glob("*.lock")), ids=lambda lock: lock.stem)
def test_it_has_not_drifted(backburn, lock):
    assert backburn.verify(lock).ok


@pytest.mark.parametrize("name", SOUND)
def test_the_audit_finds_no_error(backburn, name):
    assert not backburn.audit(name, steps=3_000).errors
