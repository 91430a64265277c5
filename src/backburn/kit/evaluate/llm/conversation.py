"""Playing episodes through a language model."""

import json
import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.core.chats import Message
from backburn.kit.core.environment import EnvFactory
from backburn.kit.core.failure import RunError
from backburn.kit.core.identity.describe import plain
from backburn.kit.errors import InputError
from backburn.kit.evaluate.episodes import Match, Played
from backburn.kit.evaluate.llm.endpoint import (
    NEW_LIMIT,
    Endpoint,
    LanguageModel,
    Reply,
    TooLongError,
)
from backburn.kit.evaluate.llm.transcript import Cost, Transcript, unusable
from backburn.kit.evaluate.usage import Usage

CONCURRENCY = 4

_MOST_CHARACTERS_A_TOKEN = 6  # prose has about 4, and a briefing fewer


@dataclass(frozen=True)
class Talk(Match):
    """A match whose policy is a `LanguageModel`."""

    folder: Path | None
    seed_base: int
    endpoint: Endpoint
    stop: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def of(
        cls,
        env: gym.Env,
        factory: EnvFactory,
        model: LanguageModel,
        max_steps: int,
        folder: Path | None,
        seed_base: int,
    ) -> "Talk":
        if not all(
            isinstance(s, gym.spaces.Text) for s in (env.action_space, env.observation_space)
        ):
            raise InputError(
                f"{factory.name}: a language model needs Text spaces of actions and observations"
            )
        return cls(factory, model, max_steps, folder, seed_base, Endpoint(model))

    @property
    def policy_name(self) -> str:
        return f"llm:{self.policy.model}"

    def at_once(self, seeds: Sequence[int], workers: int | None) -> Generator[Played, None, None]:
        """Threads suffice, as the time goes in waiting. One failure stops them all."""
        failures: list[Exception] = []

        def play(seed: int) -> Played | None:
            try:
                return None if self.stop.is_set() else self([seed])
            except Exception as error:
                failures.append(error)
                self.stop.set()
                return None

        threads = ThreadPool(min(workers or CONCURRENCY, len(seeds)))
        try:
            for played in threads.imap(play, seeds):
                if played is None:
                    threads.close()
                    threads.join()  # the replies that are on their way get saved
                    raise self._with_advice(failures[0])
                yield played
        finally:
            self.stop.set()  # from here on, only what is saved can be played
            threads.terminate()  # Ctrl-C does not wait for them
            self.endpoint.close()

    def _with_advice(self, error: Exception) -> Exception:
        if isinstance(error, RunError) and self.folder and any(self.folder.glob("*.json")):
            return RunError(
                f"{error}. The turns so far are in {self.folder}; run it again to resume"
            )
        return error

    def player(self, env: gym.Env, usage: Usage) -> Callable[[int], dict[str, Any]]:
        def play(seed: int) -> dict[str, Any]:
            conversation = Conversation(self, env, seed)
            record, episode = self.play(env, conversation, seed, usage)
            conversation.hear(episode.observation, episode.info)
            conversation.save()
            return {**record, "llm": conversation.counts()}

        return play

    def totals(self, played: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        model = self.policy
        sums = {name: sum(record["llm"][name] for record in played) for name in played[0]["llm"]}
        return {
            "model": model.model,
            "history": model.history,
            "request": plain(model.request),
            **sums,
        }


class Conversation:
    """The policy for one episode. Saved turns are played again, and only the rest are asked for."""

    def __init__(self, talk: Talk, env: gym.Env, seed: int) -> None:
        self.talk, self.bare, self.refused = talk, env.unwrapped, 0
        tools = [{"type": "function", "function": tool} for tool in getattr(self.bare, "tools", ())]
        self.transcript = Transcript(
            env=talk.factory.name,
            arguments={name: _kept(name, value) for name, value in talk.factory.kwargs.items()},
            seed=seed,
            model=talk.policy.model,
            history=talk.policy.history,
            request=plain(talk.policy.request),
            tools=json.loads(json.dumps(tools)),
        )
        self.path = talk.folder and talk.folder / f"{seed - talk.seed_base}.json"
        self.saved = self.transcript.earlier(self.path) if self.path else None
        self.transcript.reply_rule = getattr(type(self.bare), "reply_rule", 1)
        if self.saved:  # it goes on as it began
            self.transcript.version = self.saved.version
            self.transcript.reply_rule = self.saved.reply_rule
        if hasattr(self.bare, "reply_rule"):
            self.bare.reply_rule = self.transcript.reply_rule
        self._longest = 0, 0  # the characters and the tokens of the longest whole prompt so far

    def reset(self, seed: int | None = None) -> None:
        pass

    def __call__(self, observation: str, info: dict[str, Any]) -> str:
        self.hear(observation, info)
        reply = self._recall() or self._ask()
        transcript, message = self.transcript, reply.message
        _name_calls(message, len(transcript.actions))
        transcript.messages.append(message)
        transcript.actions.append(action_of(message))
        transcript.words.append(message["content"])
        transcript.usage.append(Cost.model_validate(reply, from_attributes=True))
        self.save()
        return transcript.actions[-1]

    def hear(self, observation: str, info: Mapping[str, Any]) -> None:
        messages = self.transcript.messages
        if messages:
            self.refused += int(info.get("refused", 0))
            messages += answers(messages[-1], observation, info)
            return
        if instructions := getattr(self.bare, "instructions", None):
            messages.append({"role": "system", "content": instructions})
        messages.append({"role": "user", "content": observation})

    def save(self) -> None:
        known = len(self.saved.messages) if self.saved else 0
        if self.path and len(self.transcript.messages) > known:
            self.transcript.save(self.path)

    def counts(self) -> dict[str, int]:
        usage = self.transcript.usage
        return {
            "turns": len(usage),
            "prompt_tokens": sum(cost.prompt_tokens for cost in usage),
            "completion_tokens": sum(cost.completion_tokens for cost in usage),
            "refused": self.refused,
            "empty_replies": sum(not action.strip() for action in self.transcript.actions),
            "cut_replies": sum(cost.was_cut for cost in usage),
            "history_cuts": sum(cost.history_cut for cost in usage),
            "prompt_cuts": sum(cost.prompt_cut for cost in usage),
        }

    def _recall(self) -> Reply | None:
        saved, messages, turn = self.saved, self.transcript.messages, len(self.transcript.usage)
        if saved is None or self.path is None or turn >= len(saved.usage):
            return None
        if saved.messages[: len(messages)] != messages or len(saved.messages) == len(messages):
            raise unusable(self.path, f"at turn {turn + 1}, the environment now says other things")
        return Reply(saved.messages[len(messages)], **saved.usage[turn].model_dump())

    def _ask(self) -> Reply:
        turns = wanted = min(self.talk.policy.history, len(self.transcript.usage))
        limit_name = NEW_LIMIT if self.transcript.version == 1 else None
        while not self.talk.stop.is_set():
            try:
                messages = recent(self.transcript.messages, turns)
                reply = self.talk.endpoint.ask(messages, self.transcript.tools, limit_name)
                is_cut = self._seems_cut(messages, reply.prompt_tokens)
                return replace(reply, history_cut=turns < wanted, prompt_cut=is_cut)
            except TooLongError:
                if turns == 0:
                    raise
                turns //= 2
        raise RunError("the evaluation was stopped")

    def _seems_cut(self, messages: list[Message], tokens: int) -> bool:
        """Ollama, for one, drops what does not fit in its context, and says nothing.

        The tokens are then too few for the text, or have not grown with it.
        """
        characters = sum(len(message["content"] or "") for message in messages)
        were_characters, were_tokens = self._longest
        more = max(characters - were_characters, 0) / _MOST_CHARACTERS_A_TOKEN
        least = max(characters / _MOST_CHARACTERS_A_TOKEN, were_tokens + more if more > 100 else 0)
        is_cut = 0 < tokens < least
        if not is_cut:
            self._longest = max(self._longest, (characters, tokens))
        return is_cut


def _name_calls(message: Message, turn: int) -> None:
    """Some servers give calls no ids, or all the same one."""
    calls = message.get("tool_calls", [])
    if len({str(call["id"]) for call in calls if call.get("id")}) < len(calls):
        for index, call in enumerate(calls):
            call["id"] = f"c{turn:05}{index:03}"  # nine letters and digits suit every server


def _kept(name: str, value: Any) -> Any:
    """An argument as it was given, so that the episode can be made again, unless it is a secret."""
    described = plain({name: value})[name]
    return str(value) if isinstance(value, str | Path) and described != "<hidden>" else described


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
