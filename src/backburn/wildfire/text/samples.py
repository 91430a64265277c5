"""A game's chat as the samples that a trainer wants."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from backburn.kit.core.arguments import one_of, whole
from backburn.kit.core.chats import Message, fold_briefings
from backburn.kit.errors import InputError
from backburn.wildfire.text import wording

FORMS = ("openai", "transformers")
# Tokens that we allow a chat template: round each message, and for its own words on tools.
_PER_MESSAGE, _PER_SAMPLE = 24, 300


@dataclass(frozen=True)
class Layout:
    form: str = FORMS[0]
    one_call: bool = False  # in each of the assistant's messages
    max_tokens: int | None = None

    def __post_init__(self) -> None:
        one_of("--format", self.form, FORMS)
        if self.max_tokens is not None:
            whole("--max-tokens", self.max_tokens, 1)

    def samples(self, game: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Each has the instructions, and then whole turns from a briefing on."""
        system, *messages = game["messages"]
        starts = [at for at, message in enumerate(messages) if message["role"] == "user"]
        turns = [self._turn(messages[start:end]) for start, end in pairwise([*starts, None])]
        fixed = _tokens([system]) + wording.tokens(json.dumps(game["tools"])) + _PER_SAMPLE
        for number, part in enumerate(self._parts(turns, fixed)):
            while part[-1]["role"] == "tool":  # fine-tuning services want the assistant last
                part.pop()
            about = game["metadata"] | ({} if self.max_tokens is None else {"part": number})
            shown = part if self.form == "openai" else _for_transformers(part)
            yield game | {"messages": [system, *shown], "metadata": about}

    def _turn(self, messages: list[Message]) -> list[Message]:
        briefing, said, *replies = messages
        if not self.one_call or "tool_calls" not in said:
            return messages
        pairs = zip(said["tool_calls"], replies, strict=True)
        return [
            briefing,
            *(m for call, reply in pairs for m in ({**said, "tool_calls": [call]}, reply)),
        ]

    def _parts(self, turns: list[list[Message]], fixed: int) -> Iterator[list[Message]]:
        part: list[Message] = []
        used = fixed
        for turn in turns:
            cost = _tokens(turn) if self.max_tokens else 0
            if self.max_tokens and fixed + cost > self.max_tokens:
                raise InputError(
                    f"--max-tokens: the instructions, the tools and one turn need {fixed + cost:,}"
                )
            if self.max_tokens and used + cost > self.max_tokens:
                yield part
                part, used = [], fixed
            part, used = part + turn, used + cost
        yield part


def _tokens(messages: list[Message]) -> int:
    texts = (
        m["content"] + "".join(json.dumps(c["function"]) for c in m.get("tool_calls", ()))
        for m in messages
    )
    return sum(wording.tokens(text) + _PER_MESSAGE for text in texts)


def _for_transformers(messages: list[Message]) -> list[Message]:
    """Its templates take arguments as a mapping, and some want each reply's tool named."""
    names, changed = {}, []
    for message in fold_briefings(messages):
        if "tool_calls" in message:
            names = {call["id"]: call["function"]["name"] for call in message["tool_calls"]}
            message = {**message, "tool_calls": list(map(_with_mapping, message["tool_calls"]))}
        elif message["role"] == "tool":
            message = {**message, "name": names[message["tool_call_id"]]}
        changed.append(message)
    return changed


def _with_mapping(call: dict[str, Any]) -> dict[str, Any]:
    function = call["function"]
    return {**call, "function": {**function, "arguments": json.loads(function["arguments"])}}
