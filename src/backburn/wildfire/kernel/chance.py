"""Chance is addressed, not drawn: each number is a hash of (seed, purpose, tick, cell).

So it does not depend on the agent's orders, the batch size or the thread count.
"""

import math

from numpy import uint64

from backburn.wildfire.kernel.compiler import compiled

(
    TERRAIN,
    VEGETATION,
    ROAD,
    SITE,
    CLIMATE,
    WIND_DRIFT,
    FORECAST,
    EMBER,
    AUTOMATON,
    OVERRUN,
    RETRY,
    LIGHTNING,
) = range(1, 13)


@compiled
def _mix(bits: uint64) -> uint64:
    """The finaliser of SplitMix64 (Steele, Lea and Flood 2014)."""
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))


@compiled
def random_bits(seed: uint64, purpose: int, tick: int, cell: int) -> uint64:
    stream = _mix(seed + uint64(purpose) * uint64(0x9E3779B97F4A7C15))
    return _mix(stream + ((uint64(tick) << uint64(32)) + uint64(cell)) * uint64(0xD1342543DE82EF95))


@compiled
def uniform(seed: uint64, purpose: int, tick: int, cell: int) -> float:
    """In [0, 1)."""
    return float(random_bits(seed, purpose, tick, cell) >> uint64(11)) * 2.0**-53


@compiled
def normal(seed: uint64, purpose: int, tick: int, cell: int) -> float:
    """Mean 0 and deviation 1: a sum of four uniforms, so it is cheap and never beyond ±3.5."""
    bits = random_bits(seed, purpose, tick, cell)
    total = 0.0
    for _ in range(4):
        total += float(bits & uint64(0xFFFF))
        bits >>= uint64(16)
    return (total / 0xFFFF - 2.0) * math.sqrt(3.0)
