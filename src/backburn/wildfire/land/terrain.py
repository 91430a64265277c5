"""Generated country: ridges and winding valleys, a lake, roads, and plants where they would grow.

It is compiled, and takes less time than a few dozen steps, so that every episode has new land.
"""

import math

import numpy as np
from numpy import uint64

from backburn.wildfire.kernel import chance
from backburn.wildfire.kernel.bulk import erase
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import (
    BREAK,
    EDGE,
    FARTHEST_ROAD,
    LAKE,
    RISE_STEPS,
    ROAD,
    length,
)

PATCH_WAVELENGTH = 1300.0  # m between patches of one plant; our assumption
VALLEY_FLOOR = 1100.0  # m above the sea; our assumption
LAKE_SHARE = 0.035  # of the map, at most; our assumption
ROCK_SLOPE = 0.62  # rise over run, above which the ground is bare; our assumption

_WAVES = 4


@compiled
def _add_waves(world: World, field: np.ndarray, seed: uint64, tick: int, wavelength: float) -> None:
    """Add a smooth random field of deviation 1: a few waves that fan round the compass."""
    columns, along = world.site.columns, world.wave_row
    first_heading = math.pi * chance.uniform(seed, chance.TERRAIN, tick, 0)
    for wave in range(_WAVES):
        heading = (
            first_heading + (wave + chance.uniform(seed, chance.TERRAIN, tick, 1 + wave)) * 0.8
        )
        size = wavelength * (0.6 + 0.9 * chance.uniform(seed, chance.TERRAIN, tick, 11 + wave))
        number = 2.0 * math.pi * world.site.cell_size / size
        phase = 2.0 * math.pi * chance.uniform(seed, chance.TERRAIN, tick, 21 + wave)
        # Each value is the last one turned by a fixed angle, which spares a sine for each cell.
        turn_x, turn_y = number * math.cos(heading), number * math.sin(heading)
        turn, value = complex(math.cos(turn_x), math.sin(turn_x)), complex(0.7071, 0.0)
        for column in range(columns):
            along[column], along[columns + column] = value.real, value.imag
            value *= turn
        turn = complex(math.cos(turn_y), math.sin(turn_y))
        value = complex(math.cos(phase), math.sin(phase))
        cosines, sines = along[:columns], along[columns : 2 * columns]
        for row in range(world.site.rows):
            line = field[row * columns : (row + 1) * columns]
            real, imaginary = np.float32(value.real), np.float32(value.imag)
            for column in range(len(line)):
                line[column] += real * cosines[column] - imaginary * sines[column]
            value *= turn


@compiled
def _raise_hills(world: World, seed: uint64, relief: float) -> None:
    """Valleys run where a smooth field is zero; smaller ones cut the slopes between them."""
    height, plants, field = world.heights, world.plants, world.wave_field
    erase(height, 0, len(height))
    erase(plants, 0, len(plants))
    _add_waves(world, plants, seed, 0, PATCH_WAVELENGTH)
    _add_waves(world, height, seed, 1, 2.7 * world.country.valley_spacing)
    wavelength, weight, octave = world.country.valley_spacing, 1.0, 2
    while wavelength > 6.0 * world.site.cell_size:
        erase(field, 0, len(field))
        _add_waves(world, field, seed, octave, wavelength)
        scale = np.float32(weight)
        for at in range(len(field)):
            height[at] += scale * np.sqrt(field[at] * field[at] + np.float32(0.05))
            plants[at] += np.float32(0.5 * (octave > 2)) * field[at]
        wavelength, weight, octave = 0.4 * wavelength, 0.27 * weight, octave + 1
    lowest = np.float32(math.inf)
    for at in range(len(height)):
        lowest = min(lowest, height[at])
    for at in range(len(height)):
        height[at] = (height[at] - lowest) * np.float32(relief)


@compiled
def _lake_level(world: World, relief: float) -> float:
    """The highest of a few levels that floods no more than a lake's share of the map."""
    height, level = world.heights, 0.6 * relief
    for _ in range(6):
        flooded = 0
        for at in range(len(height)):
            flooded += height[at] < np.float32(level)
        if flooded <= LAKE_SHARE * len(height):
            break
        level *= 0.7
    return level


@compiled
def _plant(world: World, seed: uint64, relief: float, lake_level: float) -> None:
    """The palette runs from dry to moist ground: higher and shadier places get its later fuels."""
    site, palette = world.site, world.palette
    height, plants, columns = world.heights, world.plants, site.columns
    kinds = len(palette) - 2  # it ends with water and rock
    mean = 0.0
    for at in range(len(height)):
        mean += height[at]
    mean /= len(height)
    relief = max(relief, 1e-6)  # a plain has none
    moist = 0.53 + 0.1 * chance.normal(seed, chance.VEGETATION, 0, 0)
    shady = math.copysign(0.55, world.day.latitude)
    for row in range(site.rows):
        north, south = max(row - 1, 0), min(row + 1, site.rows - 1)
        per_row = 1.0 / ((south - north) * site.cell_size)
        for column in range(columns):
            west, east = max(column - 1, 0), min(column + 1, columns - 1)
            at = row * columns + column
            rise_x = (height[at + east - column] - height[at + west - column]) / site.cell_size
            rise_x *= 0.5 if east - west == 2 else 1.0
            rise_y = (height[south * columns + column] - height[north * columns + column]) * per_row
            wetness = (
                moist + 0.12 * (height[at] - mean) / relief + shady * rise_y + 0.13 * plants[at]
            )
            kind = min(max(int(wetness * kinds), 0), kinds - 1)
            if height[at] < lake_level:
                kind, rise_x, rise_y = kinds, 0.0, 0.0
            elif rise_x**2 + rise_y**2 > (ROCK_SLOPE + 0.12 * plants[at]) ** 2 or plants[at] < -2.7:
                kind = kinds + 1
            index = (row + 1) * site.stride + column + 1
            world.ground[index] = palette[kind]
            ground = world.ground[index]
            ground.rise_x, ground.rise_y = rise_x * RISE_STEPS, rise_y * RISE_STEPS
            ground.slope_percent = min(100.0 * length(rise_x, rise_y) + 0.5, 255.0)
            ground.elevation = VALLEY_FLOOR + max(height[at], lake_level)
            if east - west < 2 or south - north < 2:
                ground.flags |= EDGE


@compiled
def _lay_road(world: World, seed: uint64, number: int, count: int) -> None:
    """From one side of the map to the other, keeping to low, level ground and off the water."""
    site, height = world.site, world.heights
    eastward = (number + int(2.0 * chance.uniform(seed, chance.ROAD, 0, 0))) & 1
    steps, breadth = (site.columns, site.rows) if eastward else (site.rows, site.columns)
    band = (number // 2 + chance.uniform(seed, chance.ROAD, 1, number)) / ((count + 1) // 2)
    middle = breadth * (0.15 + 0.7 * band)
    side, last_turn, last_height = int(middle), 0, -1.0
    for step in range(steps):
        course = middle + 2.5 * math.sin(0.35 * step + 100.0 * band)
        best, least, best_index, best_height = side, math.inf, 0, 0.0
        for option in range(max(side - 1, 1), min(side + 2, breadth - 1)):
            row, column = (option, step) if eastward else (step, option)
            index, here = (row + 1) * site.stride + column + 1, height[row * site.columns + column]
            cost = 0.35 * here + abs(here - last_height) * (last_height >= 0.0)
            cost += 0.02 * site.cell_size * abs(option - side - last_turn)
            cost += 0.012 * site.cell_size * (option - course) ** 2
            cost += 1e4 * (world.ground[index].flags & LAKE)
            if cost < least:
                best, least, best_index, best_height = option, cost, index, here
        side, last_turn, last_height = best, best - side, best_height
        world.ground[best_index].flags |= ROAD | BREAK * world.country.breaching  # or a bridge
        world.ground[best_index].cells_to_road = 0


@compiled
def _measure_to_roads(world: World) -> None:
    """Steps to the nearest road, in one pass down the map and one back up."""
    ground, site = world.ground, world.site
    for way in (1, -1):
        for step in range(site.rows):
            row = step if way == 1 else site.rows - 1 - step
            index = (row + 1) * site.stride + (1 if way == 1 else site.columns)
            nearest = FARTHEST_ROAD
            for _ in range(site.columns):
                behind = index - way * site.stride
                nearest = min(nearest, ground[behind].cells_to_road)
                nearest = min(nearest, ground[behind - 1].cells_to_road)
                nearest = min(nearest, ground[behind + 1].cells_to_road)
                nearest = min(nearest + 1, ground[index].cells_to_road)
                ground[index].cells_to_road = nearest
                index += way


@compiled
def generate_terrain(world: World, seed: uint64) -> None:
    country, site = world.country, world.site
    relief = country.relief * (0.6 + 0.8 * chance.uniform(seed, chance.VEGETATION, 0, 1))
    _raise_hills(world, seed, relief)
    has_lake = chance.uniform(seed, chance.VEGETATION, 0, 2) < country.lake_chance
    _plant(world, seed, relief, _lake_level(world, relief) if has_lake else -1.0)
    roads = 1 + int(length(site.rows, site.columns) * site.cell_size / country.road_spacing)
    for number in range(roads):
        _lay_road(world, seed, number, roads)
    _measure_to_roads(world)
