"""Least travel time by brute force. It shares no code with the kernel.

Dijkstra's search joins points on a finer grid by straight lines in some hundreds of directions,
and charges each line for its exact length in every cell. Each path is one that fire can take, so
the result can only be late, and falls toward the true time as the stencil grows.
"""

import heapq
import itertools
import math
from dataclasses import dataclass

import numba
import numpy as np

from backburn.wildfire import Landscape, surface_fire
from benchmarks.truth import fires


@dataclass(frozen=True)
class Ellipses:
    """Crossing (x, y) cells east and south takes pace · length on the ground − push · (x, y)."""

    pace: np.ndarray  # min; inf where nothing burns
    push_x: np.ndarray
    push_y: np.ndarray
    rise_x: np.ndarray
    rise_y: np.ndarray

    @classmethod
    def on_flat(cls, land: Landscape, midflame_wind: float, wind_from: float) -> "Ellipses":
        pace, push = np.full(land.shape, np.inf), np.zeros(land.shape)
        for code in np.unique(land.fuel).tolist():
            fire = surface_fire(code, fires.MOISTURE, midflame_wind)
            if fire.spread_rate > 0.0:
                eccentricity = math.sqrt(1.0 - fire.length_to_breadth**-2)
                minutes = land.cell_size / (fire.spread_rate * (1.0 - eccentricity))
                pace[land.fuel == code], push[land.fuel == code] = minutes, minutes * eccentricity
        x, y = fires.downwind(wind_from)
        return cls(pace, push * x, push * y, np.zeros(land.shape), np.zeros(land.shape))


def least_time(
    ellipses: Ellipses, ignition: tuple[int, int], minutes: float, finer: int = 3, reach: int = 8
) -> np.ndarray:
    """Arrival at each cell's centre. `finer` is odd; lines span up to `reach` of the fine steps."""
    layers = np.stack(list(vars(ellipses).values()), axis=-1)
    fine = np.pad(layers.repeat(finer, 0).repeat(finer, 1), [(reach, reach)] * 2 + [(0, 0)])
    inside = np.pad(np.ones(np.multiply(layers.shape[:2], finer), bool), reach)
    fine[~inside, 0] = np.inf
    width, first = fine.shape[1], reach + finer // 2
    start = (first + finer * ignition[0]) * width + first + finer * ignition[1]
    times = _dijkstra(fine.reshape(-1, 5), *_stencil(reach, width, finer), start, minutes)
    return times.reshape(-1, width)[first:-reach:finer, first:-reach:finer]


def _stencil(reach: int, width: int, finer: int) -> tuple[np.ndarray, ...]:
    """Each line's vector in cells, and the fine cells under it with its share in each.

    At a corner it has a share of 0 in the two cells that it touches, which may close the way.
    """
    span = range(-reach, reach + 1)
    lines = [(x, y) for x in span for y in span if math.gcd(x, y) == 1]
    offsets = np.zeros((len(lines), 3 * reach + 2, 2), np.int64)
    shares, counts = np.zeros(offsets.shape[:2]), np.zeros(len(lines), np.int64)
    for number, (x, y) in enumerate(lines):
        cuts = {round((i + 0.5) / abs(n), 9) for n in (x, y) for i in range(abs(n))}
        pieces, last = [], (0, 0)
        for low, high in itertools.pairwise(sorted({0.0, 1.0, *cuts})):
            column, row = round(x * (low + high) / 2), round(y * (low + high) / 2)
            if column != last[0] and row != last[1]:
                pieces.append((last[1] * width + column, row * width + last[0], 0.0))
            pieces.append((row * width + column, row * width + column, high - low))
            last = column, row
        counts[number] = len(pieces)
        offsets[number, : len(pieces)] = [piece[:2] for piece in pieces]
        shares[number, : len(pieces)] = [piece[2] for piece in pieces]
    return np.array(lines) / finer, offsets, shares, counts


@numba.njit
def _dijkstra(
    cells: np.ndarray,
    lines: np.ndarray,
    offsets: np.ndarray,
    shares: np.ndarray,
    counts: np.ndarray,
    start: int,
    minutes: float,
) -> np.ndarray:
    times = np.full(len(cells), np.inf)
    times[start] = 0.0
    heap = [(0.0, start)]
    while heap:
        now, here = heapq.heappop(heap)
        if now > times[here]:
            continue
        for line in range(len(lines)):
            there = here + offsets[line, counts[line] - 1, 0]
            x, y, time = lines[line, 0], lines[line, 1], now
            for piece in range(counts[line]):
                cell, beside = here + offsets[line, piece, 0], here + offsets[line, piece, 1]
                if min(cells[cell, 0], cells[beside, 0]) == np.inf:
                    time = np.inf
                if time >= times[there]:
                    break
                if shares[line, piece] > 0.0:
                    climb = cells[cell, 3] * x + cells[cell, 4] * y
                    whole = cells[cell, 0] * math.sqrt(x * x + y * y + climb * climb)
                    time += shares[line, piece] * (whole - cells[cell, 1] * x - cells[cell, 2] * y)
            if time < times[there] and time <= minutes:
                times[there] = time
                heapq.heappush(heap, (time, there))
    return times
