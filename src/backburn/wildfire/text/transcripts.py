"""A policy's games as chat transcripts with tool calls, for fine-tuning."""

import json
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.errors import InputError
from backburn.kit.evaluate.failure import suspecting
from backburn.kit.evaluate.seeds import EVALUATION_BASE, policy_seed
from backburn.kit.files import atomic_path
from backburn.kit.loading import ArgumentError, env_factory
from backburn.kit.policy import Policy, load_policy
from backburn.kit.seeding import seed_globals
from backburn.kit.workers import spread
from backburn.wildfire.task.score import Score, overall_score
from backburn.wildfire.text.calls import read_calls
from backburn.wildfire.text.env import TextEnv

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
) -> dict[str, Any]:
    """Write one game a line, and return a summary."""
    if episodes < 1:
        raise InputError(f"--episodes: give 1 or more, not {episodes}")
    if not 0 <= seed <= EVALUATION_BASE - episodes:
        raise InputError(
            f"--seed: the seeds must lie from 0 to {EVALUATION_BASE - 1}, as those above are kept "
            f"for evaluation; these run from {seed} to {seed + episodes - 1}"
        )
    if out.is_dir():
        raise InputError(f"--out {out}: that is a folder; name a file, such as games.jsonl")
    with suspecting(env, policy, "starting"):
        player = _Player(env, policy, arguments)
    scores, turns = [], 0
    with (
        atomic_path(out) as scratch,
        scratch.open("w", encoding="utf-8", newline="\n") as file,
        closing(spread(player, range(seed, seed + episodes), workers=workers)) as games,
    ):
        for game, score in games:
            file.write(json.dumps(game, allow_nan=False) + "\n")
            scores.append(score)
            turns += game["metadata"]["turns"]
    return {
        "env": env,
        "policy": policy,
        "episodes": episodes,
        "seed": seed,
        "turns": turns,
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
        with suspecting(self._factory.spec, str(self._about["policy"]), f"on seed {seed}, play"):
            return self._play(seed)

    def _play(self, seed: int) -> tuple[dict[str, Any], Score]:
        env, policy = self._opened = self._opened or self._open()
        seed_globals(policy_seed(policy_seed(seed)))
        view: Any = env.unwrapped
        briefing, info = env.reset(seed=seed)
        policy.reset(policy_seed(seed))
        messages: list[dict[str, Any]] = [{"role": "system", "content": view.instructions}]
        turns, ended = 0, False
        while not ended:
            action = policy(briefing, info)
            messages.append({"role": "user", "content": briefing})
            briefing, _, terminated, truncated, info = env.step(action)
            turns, ended = turns + 1, terminated or truncated
            # A game ends on the assistant's words, as fine-tuning services ask.
            messages += _exchange(action, info["replies"], turns, view)[: 1 if ended else None]
        score = view.score()
        about = {"format": FORMAT, "version": VERSION, **self._about, "revision": view.revision}
        return {
            "messages": messages,
            "tools": [{"type": "function", "function": tool} for tool in view.tools],
            "metadata": about | {"seed": seed, "turns": turns, "score": score.score},
        }, score


def _exchange(action: str, replies: list[str], turn: int, view: TextEnv) -> list[dict[str, Any]]:
    """The assistant's message, and the reply to each of its calls."""
    calls = read_calls(action, view.task.classes)
    if any(call.fault for call in calls):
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
