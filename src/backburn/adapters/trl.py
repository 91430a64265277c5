"""The wildfire for TRL's `GRPOTrainer`: give `Wildfire` as its `environment_factory`."""

from typing import Any, Literal

from backburn.adapters.game import Game
from backburn.kit.core.arguments import whole
from backburn.kit.core.seeds import EVALUATION_BASE
from backburn.kit.errors import InputError
from backburn.wildfire.task.score import as_reward

__all__ = ["Wildfire", "prompts"]


def prompts(count: int, first_seed: int = 0) -> list[dict[str, Any]]:
    """Rows for `Dataset.from_list`. Each is one incident, for a whole group of rollouts."""
    seeds = range(whole("first_seed", first_seed, 0), first_seed + whole("count", count, 1))
    return [{"prompt": [{"role": "user", "content": ""}], "seed": seed} for seed in seeds]


class Wildfire:
    """Each public method but `reset` and `get_reward` is a tool, whose docstring the model reads.

    For another id or task, give `functools.partial(Wildfire, env, **arguments)`.
    """

    def __init__(self, env: str = "backburn/Wildfire-Easy-v1", **arguments: Any) -> None:
        self._game = Game(env, arguments)

    def reset(self, seed: int | None = None, **_: Any) -> str:
        """TRL passes the dataset's row, and adds what this returns to the prompt."""
        if seed is None:
            raise InputError(
                "seed: give the dataset this column, as backburn.adapters.trl.prompts does, "
                "or the rollouts of a group would meet different fires"
            )
        briefing = self._game.start(whole("seed", seed, 0, EVALUATION_BASE - 1))
        return f"{self._game.view.instructions}\n\n{briefing}"

    def get_reward(self) -> float:
        """The score, within [-1, 1]. A model that stops early gets what the fire then does."""
        return float(as_reward(self._game.score().score))

    def dispatch(
        self, unit: str, mission: Literal["attack", "protect", "line", "burn out"], target: str
    ) -> str:
        """Send a unit on a mission.

        Args:
            unit: A class, such as crew, or one unit, such as crew 2.
            mission: Attack the front, protect structures, cut a line, or burn out from one.
            target: A place that the briefing names, such as left, or a cell such as r12c7.
        """
        return self._game.call("dispatch", unit=unit, mission=mission, target=target)

    def recall(self, unit: str) -> str:
        """Send a unit home.

        Args:
            unit: One unit, such as crew 2. Of a class, the one in most danger goes.
        """
        return self._game.call("recall", unit=unit)

    def inspect(self, target: str) -> str:
        """Report on a place, or on a unit and the orders that it could take.

        Args:
            target: A place that the briefing names, a cell such as r12c7, or a unit.
        """
        return self._game.call("inspect", target=target)

    def forecast(self) -> str:
        """Read the forecast of wind and humidity."""
        return self._game.call("forecast")

    def wait(self, minutes: int | None = None, until_event: bool | None = None) -> str:
        """Let time pass while the units work, and read a new briefing.

        Args:
            minutes: How long. If left out: until an event, 30 at most.
            until_event: Stop early when a unit wants orders or is in danger, or there is news.
        """
        return self._game.call("wait", minutes=minutes, until_event=until_event)
