"""The space of all strings."""

import string
from typing import Any

from gymnasium import spaces
from gymnasium.error import CustomSpaceError
from gymnasium.vector.utils import create_shared_memory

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
        return "AnyText()"


@create_shared_memory.register(AnyText)
def _has_no_fixed_size(space: AnyText, *_: Any, **__: Any) -> Any:
    """Gymnasium then tells the user to turn shared memory off."""
    raise CustomSpaceError("text of any length does not fit in shared memory")
