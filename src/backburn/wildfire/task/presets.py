"""The presets. A version of an id is this data and the reward's weights."""

from dataclasses import dataclass

# From dry to moist ground: fuel model, and canopy cover (fraction), height, base (m) and density.
PALETTE = (
    (102, 0.0, 0.0, 0.0, 0.0),
    (102, 0.0, 0.0, 0.0, 0.0),
    (121, 0.0, 0.0, 0.0, 0.0),
    (122, 0.0, 0.0, 0.0, 0.0),
    (6, 0.0, 0.0, 0.0, 0.0),
    (162, 0.15, 16.0, 4.0, 0.06),
    (165, 0.5, 20.0, 3.5, 0.1),
)


@dataclass(frozen=True, kw_only=True)
class Preset:
    size: int  # cells on a side
    cell_size: float = 120.0  # m
    minutes: int
    relief: float  # m
    lake_chance: float = 0.6
    wind: tuple[float, float]  # m/s at 10 m at the afternoon peak, the range
    humidity: tuple[float, float]  # at the peak, the range
    shift_chance: float
    head_start: tuple[float, float]  # min from the ignition to the report, the range
    structures: int
    settlements: int
    fleet: tuple[int, ...]  # crews, engines, helicopters, tankers, dozers, smokejumpers


PRESETS = {
    "Easy": Preset(
        size=15,
        minutes=180,
        relief=35.0,
        wind=(1.5, 4.5),
        humidity=(0.25, 0.45),
        shift_chance=0.1,
        head_start=(40, 90),
        structures=2,
        settlements=1,
        fleet=(1, 1, 1, 1, 1, 1),
    ),
    "Medium": Preset(
        size=20,
        minutes=180,
        relief=55.0,
        wind=(2.0, 6.2),
        humidity=(0.15, 0.35),
        shift_chance=0.3,
        head_start=(45, 90),
        structures=4,
        settlements=1,
        fleet=(2, 1, 1, 1, 1, 1),
    ),
    "Hard": Preset(
        size=25,
        minutes=180,
        relief=75.0,
        wind=(2.5, 9.0),
        humidity=(0.1, 0.25),
        shift_chance=0.5,
        head_start=(45, 85),
        structures=6,
        settlements=2,
        fleet=(2, 1, 1, 1, 1, 1),
    ),
    "Large": Preset(
        size=128,
        cell_size=50.0,
        minutes=480,
        relief=90.0,
        lake_chance=1.0,
        wind=(4.0, 10.0),
        humidity=(0.1, 0.25),
        shift_chance=0.5,
        head_start=(60, 120),
        structures=24,
        settlements=4,
        fleet=(6, 4, 2, 2, 3, 2),
    ),
    # What a scenario does not say.
    "Custom": Preset(
        size=64,
        cell_size=50.0,
        minutes=360,
        relief=75.0,
        wind=(3.0, 7.0),
        humidity=(0.12, 0.3),
        shift_chance=0.3,
        head_start=(45, 90),
        structures=8,
        settlements=2,
        fleet=(4, 2, 2, 1, 2, 1),
    ),
}
