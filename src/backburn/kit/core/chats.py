"""Conversations in OpenAI's chat form."""

from collections.abc import Iterable
from typing import Any

Message = dict[str, Any]


def fold_briefings(messages: Iterable[Message]) -> list[Message]:
    """Some chat templates refuse a user's message straight after a tool's, so it joins that one."""
    folded: list[Message] = []
    for message in messages:
        if message["role"] == "user" and folded and folded[-1]["role"] == "tool":
            folded[-1] = {
                **folded[-1],
                "content": f"{folded[-1]['content']}\n\n{message['content']}",
            }
        else:
            folded.append(message)
    return folded
