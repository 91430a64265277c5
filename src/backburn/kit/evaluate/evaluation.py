"""Evaluating policies."""

import json
import os
import shlex
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.core.arguments import whole
from backburn.kit.core.environment import EnvFactory, relative
from backburn.kit.core.episodes import STEP_CAP
from backburn.kit.core.frozen import thawed
from backburn.kit.core.identity.describe import plain
from backburn.kit.core.loading import parse_arguments
from backburn.kit.core.seeds import EVALUATION_BASE, keeping_globals
from backburn.kit.core.workers import core_count, spread
from backburn.kit.errors import InputError
from backburn.kit.evaluate.batches import in_batches, offered_batch
from backburn.kit.evaluate.episodes import Match, Played
from backburn.kit.evaluate.llm.conversation import Talk
from backburn.kit.evaluate.llm.endpoint import LanguageModel
from backburn.kit.evaluate.results import FORMAT, RESULT_FILE, VERSION, Evaluator, Outputs, Result
from backburn.kit.evaluate.summary import extremes, summarise
from backburn.kit.evaluate.usage import Usage
from backburn.kit.evaluate.world import World, files_read, survey
from backburn.kit.policy import open_policy

EVALUATOR_VERSION = 1  # rises when the same episodes would be played or scored differently
_BLOCKS, _LONGEST_BLOCK = 64, 16
_MOST = 2**29 - 1  # so that narrow seeds stay within 32 bits
_FEW = 30  # episodes, below which a bootstrap interval is too narrow


def evaluate(
    env: str | Callable[..., gym.Env],
    policy: Any,
    *,
    episodes: int = 100,
    seed: int = 0,
    arguments: Mapping[str, Any] | None = None,
    max_steps: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: Callable[[int], None] | None = None,
) -> dict[str, Any]:
    """Play `policy` on fixed evaluation seeds, and return the result as plain data.

    `env` is a name or a factory. `policy` is a name, a file, a function, a class, an object or a
    `LanguageModel`. `out` is a .json file, an .html report, or a folder for both. `progress` is
    told of each further number of episodes played.
    """
    outputs = None if out is None else Outputs.at(out, RESULT_FILE)
    trial = Trial(EnvFactory(env, dict(arguments or {})), episodes, seed, max_steps, workers, ray)
    (result,) = trial.run([policy], outputs, progress)
    data = as_data(result)
    if outputs:
        from backburn.kit.evaluate.report import page

        framed = {**data, "frames": result.frames}
        data["files"] = outputs.write(framed, lambda: page({result.policy: result}, None))
    return data


def as_data(result: Result) -> dict[str, Any]:
    rest = result.model_dump(mode="json", by_alias=True, exclude={"frames"})
    head = {name: rest.pop(name) for name in ("env", "arguments", "policy", "seed")}
    return {"format": FORMAT, "version": VERSION, **head, **summarise(result), **rest}


@dataclass(frozen=True)
class Trial:
    """One world, one evaluator and one set of seeds, for any number of policies."""

    factory: EnvFactory
    episodes: int
    seed: int
    max_steps: int | None
    workers: int | None
    ray: str | None
    numbers: Sequence[int] = ()  # of the episodes, if they do not simply run on from `seed`

    def __post_init__(self) -> None:
        vars(self)["seed"] = whole("seed", self.seed, 0, 2**52 - 1)
        vars(self)["episodes"] = whole("episodes", self.episodes, 1, _MOST)
        for name in ("max_steps", "workers"):
            if (given := getattr(self, name)) is not None:
                vars(self)[name] = whole(name, given, 1, _MOST)

    def run(
        self,
        policies: Sequence[Any],
        outputs: Outputs | None,
        progress: Callable[[int], None] | None,
    ) -> list[Result]:
        policies = [os.fspath(p) if isinstance(p, os.PathLike) else p for p in policies]
        with keeping_globals():
            world = survey(self.factory)
            if world.seed_base != EVALUATION_BASE and self.seed >= 2**29:
                raise InputError("seed: give one below 2²⁹, as the environment takes only 32 bits")
            cap = self.max_steps or world.time_limit or STEP_CAP
            ready = [self._prepare(policy, world, cap, outputs) for policy in policies]
            return [self._judge(*pair, world, outputs is not None, progress) for pair in ready]

    def _prepare(
        self, policy: Any, world: World, cap: int, outputs: Outputs | None
    ) -> tuple[Match, list[Path]]:
        """The match, and the files that its policy reads. A mistake shows before any play."""
        with self.factory.opened() as env, files_read(policy, {}) as files:
            if isinstance(policy, LanguageModel):
                if self.ray:
                    raise InputError("ray: a language model's calls are all made from this machine")
                folder = outputs.folder / "transcripts" if outputs else None
                return Talk.of(env, self.factory, policy, cap, folder, world.seed_base), []
            open_policy(policy, env)
        if isinstance(policy, str) and os.path.isfile(policy):
            files.append(Path(policy))
        return Match(self.factory, policy, cap), files

    def _judge(
        self,
        match: Match,
        files: list[Path],
        world: World,
        framed: bool,
        progress: Callable[[int], None] | None,
    ) -> Result:
        played, usage = [], Usage()
        with closing(self._play(match, [*world.files, *files], world.seed_base)) as blocks:
            for records, used in blocks:
                played += records
                usage.merge(used)
                if progress:
                    progress(len(records))
        measure: Any = "ratio" if "numerator" in played[0] else "mean"
        result = Result(
            env=self.factory.name,
            arguments=plain(self.factory.kwargs),
            policy=match.policy_name,
            seed=self.seed,
            command=self._command(match),
            lock=world.lock,
            reward=world.reward,
            evaluator=Evaluator(
                version=EVALUATOR_VERSION,
                measure=measure if world.has_score else "return",
                max_steps=match.max_steps,
                probes=world.scores,
            ),
            per_episode=played,  # type: ignore[arg-type]
            actions=usage.table(),  # type: ignore[arg-type]
            llm=match.totals(played) if isinstance(match, Talk) else None,
        )
        result.notes = _notes(result, world, is_part=bool(self.numbers))
        if framed:
            from backburn.kit.evaluate.frames import last_frames

            result.frames = last_frames(match, [e for end in extremes(result) for e in end])
        return result

    def _play(self, match: Match, files: list[Path], base: int) -> Generator[Played, None, None]:
        seeds: Sequence[int] = range(base + self.seed, base + self.seed + self.episodes)
        seeds = [base + number for number in self.numbers] or seeds
        if isinstance(match, Talk):
            return match.at_once(seeds, self.workers)
        if not self.ray and (
            envs := offered_batch(match, len(seeds), self.workers or core_count())
        ):
            return in_batches(match, envs, seeds)
        # The blocks are the same however many workers there are.
        size = min(-(-self.episodes // _BLOCKS), _LONGEST_BLOCK)
        blocks = [seeds[start : start + size] for start in range(0, self.episodes, size)]
        if self.ray:
            match = Match(match.factory.portable(), relative(match.policy), match.max_steps)
        return spread(match, blocks, workers=self.workers, ray=self.ray, files=files)

    def _command(self, match: Match) -> str | None:
        """What plays it again, given a seed. None if part of it is an object or a secret."""
        if not (isinstance(self.factory.spec, str) and isinstance(match.policy, str)):
            return None
        words = ["backburn", "eval", self.factory.spec, "--policy", match.policy]
        for name, value in self.factory.kwargs.items():
            value = os.fspath(value) if isinstance(value, os.PathLike) else thawed(value)
            forms = [f"{name}={text}" for text in (value, repr(value))]
            same = [form for form in forms if repr(parse_arguments([form])[name]) == repr(value)]
            if not same or "<hidden>" in json.dumps(plain({name: value})):
                return None
            words += ["--arg", same[0]]
        return shlex.join(words + (["--max-steps", str(self.max_steps)] if self.max_steps else []))


def _notes(result: Result, world: World, is_part: bool) -> list[str]:
    count, notes = len(result.per_episode), []
    if stopped := sum(episode.ending == "stopped" for episode in result.per_episode):
        notes.append(
            f"{stopped:,} of {count:,} episodes had not ended, and were stopped at "
            f"{result.evaluator.max_steps:,} steps; --max-steps sets that"
        )
    if masked := sum(episode.masked_actions for episode in result.per_episode):
        notes.append(f"{result.policy} took {masked:,} actions that the mask forbade")
    if cuts := (result.llm or {}).get("history_cuts"):
        notes.append(f"in {cuts:,} turns the history was cut, as the endpoint called it too long")
    if cuts := (result.llm or {}).get("prompt_cuts"):
        notes.append(
            f"in {cuts:,} turns the endpoint counted too few tokens for the prompt, so it seems to "
            "have cut it; give the model a longer context, or give a shorter --history"
        )
    if world.lock.probes is None:
        notes.append(
            "one seed gives different runs, so this result cannot be repeated, and a change in "
            "the dynamics would go unseen; `backburn audit` looks for the cause"
        )
    if world.seed_base != EVALUATION_BASE:
        notes.append(
            f"the environment refuses seeds of over 32 bits, so these start at "
            f"{world.seed_base:,}; keep training seeds below that"
        )
    if 1 < count < _FEW and not is_part:
        notes.append(f"with fewer than {_FEW} episodes, intervals tend to be too narrow")
    return notes
