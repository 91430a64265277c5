"""Between chat messages and a text environment's strings."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

Message = dict[str, Any]


def action_of(message: Message) -> str:
    """Tool calls as a JSON list, or else the text. The environment refuses what is malformed."""
    if "tool_calls" not in message:
        return message["content"]
    functions = [call["function"] for call in message["tool_calls"]]
    return json.dumps([{**f, "arguments": _parsed(f["arguments"])} for f in functions])


def answers(message: Message, observation: str, info: Mapping[str, Any]) -> list[Message]:
    """What the environment says back: a reply to each call, and then its observation."""
    replies = [str(reply) for reply in info.get("replies") or ()]
    calls = message.get("tool_calls", [])
    said = [
        {"role": "tool", "tool_call_id": call["id"], "content": reply}
        for call, reply in zip(calls, [*replies, *["No reply."] * len(calls)], strict=False)
    ]
    unsaid = [reply for reply in replies[len(calls) :] if reply not in observation]
    return [*said, {"role": "user", "content": "\n".join([*unsaid, observation])}]


def recent(messages: Sequence[Message], turns: int) -> list[Message]:
    """The instructions, the last `turns` turns and the present, in a form that servers accept."""
    starts = [index for index, message in enumerate(messages) if message["role"] == "user"]
    kept = [*messages[: starts[0]], *messages[starts[-turns - 1 :][0] :]]
    return [_sendable(message) if message["role"] == "assistant" else message for message in kept]


def _sendable(message: Message) -> Message:
    """Servers refuse an empty message or malformed arguments, even their own."""
    if "tool_calls" not in message:
        return message if message["content"].strip() else {**message, "content": "(no reply)"}
    calls = [
        call
        if isinstance(_parsed(call["function"]["arguments"]), dict)
        else {**call, "function": {**call["function"], "arguments": "{}"}}
        for call in message["tool_calls"]
    ]
    return {**message, "content": message["content"] or None, "tool_calls": calls}


def _parsed(arguments: str) -> Any:
    try:
        return json.loads(arguments)
    except (ValueError, RecursionError):
        return arguments
