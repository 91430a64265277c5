"""The colours of the map and of its legend."""

import numpy as np

Colour = tuple[int, int, int]

PAPER: Colour = (22, 25, 29)
RULE: Colour = (54, 59, 66)
TEXT: Colour = (238, 235, 228)
FAINT_TEXT: Colour = (152, 158, 166)
INK: Colour = (24, 22, 22)
WHITE: Colour = (255, 255, 255)

GRASS: Colour = (180, 170, 118)
BRUSH: Colour = (132, 144, 88)
TIMBER: Colour = (76, 110, 72)
BARE: Colour = (184, 172, 158)
TOWN: Colour = (150, 148, 150)
FARMLAND: Colour = (172, 192, 128)
SNOW: Colour = (232, 236, 240)
SHRUB: Colour = (92, 112, 64)
TREE: Colour = (52, 92, 60)
LAKE: Colour = (52, 108, 146)
SHALLOWS: Colour = (112, 168, 184)
ROAD: Colour = (240, 233, 214)
ROAD_EDGE: Colour = (104, 92, 72)

SCAR: Colour = (47, 43, 42)
SMOKE: Colour = (206, 200, 196)
FLAME: Colour = (255, 138, 36)
LINE: Colour = (240, 214, 160)
LINE_EDGE: Colour = (58, 32, 16)
WATER: Colour = (70, 180, 255)
RETARDANT: Colour = (226, 52, 124)
SAFE: Colour = (110, 204, 140)
DANGER: Colour = (255, 96, 80)
HAZARD: Colour = (196, 30, 24)
NIGHT: Colour = (10, 16, 44)

UNITS: tuple[Colour, ...] = (  # by class: the six standard ones, and then those that a task adds
    *((30, 140, 84), (204, 44, 52), (28, 120, 214), (176, 48, 140), (186, 126, 10), (108, 84, 204)),
    *((0, 150, 160), (226, 96, 24), (44, 62, 120), (122, 74, 48), (118, 140, 20), (104, 112, 124)),
)

_HEATS = (0.0, 0.25, 0.5, 0.75, 1.0)
_GLOWS = ((100, 14, 8), (200, 38, 10), (250, 108, 20), (255, 196, 56), (255, 252, 218))
FIRE_RAMP = np.stack(
    [np.interp(np.linspace(0, 1, 256), _HEATS, channel) for channel in np.transpose(_GLOWS)], axis=1
).astype(np.uint8)
