"""A policy's games as chat transcripts with tool calls, for fine-tuning."""

import json
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.core.environment import ArgumentError, env_factory
from backburn.kit.core.episodes import Episode, Policy
from backburn.kit.core.failure import blaming
from backburn.kit.core.files import atomic_path, require_writable
from backburn.kit.core.seeds import training_seeds
from backburn.kit.core.workers import spread
from backburn.kit.errors import InputError
from backburn.kit.policy import load_policy
from backburn.wildfire.task.score import Score, overall_score
from backburn.wildfire.text.calls import read_calls
from backburn.wildfire.text.env import TextEnv
from backburn.wildfire.text.samples import Layout

FORMAT, VERSION = "backburn-chat", 1


def export(
    env: str,
    out: Path,
    *,
    policy: str,
    episodes: int,
    seed: int,
    arguments: Mapping[str, Any],
    workers: int | None,
    layout: Layout | None = None,
) -> dict[str, Any]:
    """Write one game a line, or its parts as `layout` asks, and return a summary."""
    seeds = training_seeds(seed, episodes)
    require_writable(out)
    with blaming("starting", env, policy):
        player = _Player(env, policy, arguments)
    scores, turns, lines = [], 0, 0
    with (
        atomic_path(out) as scratch,
        scratch.open("w", encoding="utf-8", newline="\n") as file,
        closing(spread(player, seeds, workers=workers)) as games,
    ):
        for game, score in games:
            for sample in (layout or Layout()).samples(game):
                file.write(json.dumps(sample, allow_nan=False) + "\n")
                lines += 1
            scores.append(score)
            turns += game["metadata"]["turns"]
    return {
        "env": env,
        "policy": policy,
        "episodes": episodes,
        "seed": seed,
        "turns": turns,
        "samples": lines,
        "score": overall_score(scores),
        "out": str(out),
    }


class _Player:
    """Plays the game of a seed. Each worker makes its own environment and policy."""

    def __init__(self, env: str, policy: str, arguments: Mapping[str, Any]) -> None:
        if arguments.get("actions", "text") != "text":
            raise InputError("--arg actions: transcripts are always of the text view; leave it out")
        self._factory = env_factory(env, {**arguments, "actions": "text"})
        self._about = {"env": env, "arguments": dict(arguments), "policy": policy}
        try:
            json.dumps(self._about, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"--arg: a transcript records it as JSON: {error}") from error
        self._opened: tuple[gym.Env, Policy] | None = self._open()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_opened": None}

    def _open(self) -> tuple[gym.Env, Policy]:
        no_text = f"{self._factory.spec}: it has no text view; name a wildfire, such as "
        no_text += "backburn/Wildfire-Hard-v0"
        try:
            env = self._factory()
        except ArgumentError as error:
            raise InputError(no_text) from error
        if not isinstance(env.unwrapped, TextEnv):
            raise InputError(no_text)
        return env, load_policy(str(self._about["policy"]), env)

    def __call__(self, seed: int) -> tuple[dict[str, Any], Score]:
        env, policy = self._opened = self._opened or self._open()
        view: Any = env.unwrapped
        episode = Episode(env, seed, self._factory.name)
        messages: list[dict[str, Any]] = [{"role": "system", "content": view.instructions}]
        for action in episode.decisions(policy, str(self._about["policy"])):
            messages.append({"role": "user", "content": episode.observation})
            episode.take(action)
            messages += _exchange(action, episode.info["replies"], episode.length, view)
        score = view.score()
        about = {"format": FORMAT, "version": VERSION, **self._about, "revision": view.revision}
        return {
            "messages": messages,
            "tools": [{"type": "function", "function": tool} for tool in view.tools],
            "metadata": about | {"seed": seed, "turns": episode.length, "score": score.score},
        }, score


def _exchange(action: str, replies: list[str], turn: int, view: TextEnv) -> list[dict[str, Any]]:
    """The assistant's message, and the reply to each of its calls."""
    calls = read_calls(action, view.task.classes)
    if any(call.fault or call.surplus for call in calls):
        return [{"role": "assistant", "content": action}]
    # Some chat templates take only ids of nine letters and digits.
    ids = [f"c{turn:05}{number:03}" for number in range(len(calls))]
    made = [
        {
            "id": id_,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for id_, call in zip(ids, calls, strict=True)
    ]
    return [
        {"role": "assistant", "content": "", "tool_calls": made},
        *(
            {"role": "tool", "tool_call_id": id_, "content": reply}
            for id_, reply in zip(ids, replies, strict=True)
        ),
    ]
