"""The batch beside PyTorchFire, which runs Alexandridis' automaton on one map at a time."""

import gymnasium as gym
import torch
from pytorchfire import WildfireModel

from backburn.wildfire.bench import Figure
from backburn.wildfire.bench.loops import HARD, batch_loop
from backburn.wildfire.bench.race import Loop, race
from backburn.wildfire.bench.stepping import BATCH

SIDE = 25
MODELS = ("rothermel", "alexandridis")


def pytorchfire_loop() -> Loop:
    """Only its fire, with no gradients: no units, observations or rewards."""
    torch.set_num_threads(1)
    ignition = torch.zeros(SIDE, SIDE, dtype=torch.bool)
    ignition[SIDE // 2, SIDE // 2] = True
    ground = {
        "p_veg": torch.zeros(SIDE, SIDE),
        "wind_velocity": torch.full((SIDE, SIDE), 5.0),
        "initial_ignition": ignition,
    }
    published = {"p_h": 0.58, "c_1": 0.045, "c_2": 0.131, "a": 0.078}
    model = WildfireModel(ground, {name: torch.tensor(x) for name, x in published.items()}).eval()

    def loop() -> int:
        with torch.inference_mode():
            model.reset(seed=0)
            for _ in range(SIDE):
                model.compute()
        return SIDE

    loop()
    return loop


def measure(seconds: float) -> list[Figure]:
    loops = {name: batch_loop(gym.make_vec(HARD, num_envs=BATCH, spread=name)) for name in MODELS}
    rates = race({**loops, "peer": pytorchfire_loop()}, seconds)
    return [
        Figure(
            f"pytorchfire_{name}",
            f"the batch, with map observations, against PyTorchFire: {name.title()}",
            rates[name] / rates["peer"],
            "×",
            at_least=140.0,
            behind={"steps/s": rates[name], "for PyTorchFire": rates["peer"]},
        )
        for name in MODELS
    ]
