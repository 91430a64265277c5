"""The places that an order can name, and the actions: each is a mission and a place."""

import numpy as np

from backburn.wildfire.fleet.state import ATTACK, BURN_OUT, CUT_LINE, MISSION_NAMES, PROTECT, RECALL

FIRE_NAMES = ("fire_1", "fire_2", "fire_3", "fire_4", "spot")
FIRES, SPOTS = len(FIRE_NAMES), FIRE_NAMES.index("spot")
PART_NAMES = ("head", "left", "right", "heel")
PARTS = len(PART_NAMES)
HOMES = 12  # with fewer, to be listed is to be in danger, and the mask does the looking
BEARING_NAMES = ("ahead", "left", "right")

PLACE_NAMES = (
    *PART_NAMES,
    *(f"{fire}_{part}" for fire in FIRE_NAMES[1:] for part in PART_NAMES),
    *(f"homes_{number + 1}" for number in range(HOMES)),
    *(f"{feature}_{bearing}" for feature in ("road", "ridge") for bearing in BEARING_NAMES),
    "lake",
    "road_beyond",
)
FIRST_HOMES, FIRST_ROAD, FIRST_RIDGE, SHORE, FAR_ROAD = (
    PLACE_NAMES.index(name)
    for name in ("homes_1", "road_ahead", "ridge_ahead", "lake", "road_beyond")
)
PLACES = len(PLACE_NAMES)

# Action 1 + i is row i. A recall names no place.
ORDERS = (
    *((ATTACK, place) for place in range(FIRST_HOMES)),
    *((PROTECT, place) for place in range(FIRST_HOMES, FIRST_ROAD)),
    *((mission, place) for mission in (CUT_LINE, BURN_OUT) for place in range(FIRST_ROAD, PLACES)),
    (RECALL, PLACES),
)
ACTIONS = 1 + len(ORDERS)
RECALL_ACTION = ACTIONS - 1
MISSION_OF = np.array([-1, *(mission for mission, _ in ORDERS)])
PLACE_OF = np.array([PLACES, *(place for _, place in ORDERS)])
ACTION_NAMES = (
    "wait",
    *(f"{MISSION_NAMES[mission]} {PLACE_NAMES[place]}" for mission, place in ORDERS[:-1]),
    "recall",
)
