"""The space of all strings."""

import json
import string
from typing import Any

from gymnasium import spaces
from gymnasium.error import CustomSpaceError
from gymnasium.vector.utils import create_shared_memory

from backburn.wildfire.task.actions import tactics
from backburn.wildfire.task.command.menu import ACTIONS
from backburn.wildfire.task.task import Task
from backburn.wildfire.text.tools import call, call_for, call_for_unit

_SAMPLED_LENGTH = 200


class AnyText(spaces.Text):
    """Contains every string. Its length and characters only say what `sample` draws."""

    def __init__(self) -> None:
        super().__init__(_SAMPLED_LENGTH, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class AnyMessage(AnyText):
    """Contains every string too, but draws what a random commander would say."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self._classes, self._decisions = task.classes, task.decisions

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        orders, minutes = self.np_random.integers((0, 1), (3, 16)).tolist()
        if self._decisions:
            units = self.np_random.choice(list(self._classes), orders).tolist()
            calls = list(map(call_for_unit, units, self.np_random.integers(1, ACTIONS, orders)))
        else:
            actions = 1 + self.np_random.integers(len(tactics(self._classes)), size=orders)
            calls = [call_for(self._classes, action, "structure") for action in actions]
        return json.dumps([*calls, call("wait", minutes=minutes)])


@create_shared_memory.register(AnyText)
def _has_no_fixed_size(space: AnyText, *_: Any, **__: Any) -> Any:
    """Gymnasium then tells the user to turn shared memory off."""
    raise CustomSpaceError("text of any length does not fit in shared memory")
