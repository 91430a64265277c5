import re

import numpy as np

from backburn.wildfire import Weather
from tests.wildfire.view.scenes import GRASS, LAKE, TIMBER, meadow, wait


def test_the_text_shows_the_incident_as_it_was_given():
    fuel = np.full((4, 5), GRASS)
    fuel[0, 3:], fuel[3, 0] = LAKE, TIMBER
    env = meadow(
        4,
        5,
        fuel=fuel,
        mode="ansi",
        weather=Weather.steady(wind=5, wind_from=225),
        ignitions=[(2, 1)],
        structures=[(3, 4)],
        fleet={"crew": 2, "dozer": 1},
        minutes=90,
    )
    lines = env.render().splitlines()
    assert "minute 0 of 90" in lines[0] and "18 km/h from SW" in lines[1]
    assert lines[4:8] == ["B . . ~ ~", ". . . . .", ". * . . .", "^ . . . S"]
    assert lines[-2:] == ["crew: 2 ready", "dozer: 1 ready"]


def test_the_text_fits_a_terminal_on_any_map():
    ignitions = [(5, 50), (490, 390)]
    text = wait(meadow(500, 400, mode="ansi", ignitions=ignitions), 5).render()
    lines = text.splitlines()
    assert len(lines) <= 53 and max(map(len, lines)) <= 80
    assert sum(row.count("*") for row in lines if re.fullmatch(r"(\S )+\S", row)) == 2
