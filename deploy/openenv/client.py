"""A client for `backburn serve`."""

from typing import Any

from openenv.core import GenericEnvClient


class WildfireClient(GenericEnvClient):
    """Its `step` also takes a model's reply as it is: a string, or a list of calls."""

    def _step_payload(self, action: Any) -> dict[str, Any]:
        return super()._step_payload(
            {"action": action} if isinstance(action, str | list) else action
        )
