"""The core under both protocols: an environment for each client, a cap, and clean-up."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import gymnasium as gym

from backburn.kit.core.actions import given_mask, mask_method
from backburn.kit.core.environment import judge
from backburn.kit.core.episodes import Episode
from backburn.kit.core.failure import FAILURES
from backburn.kit.serve.codec import Refusal, encode
from backburn.kit.serve.evaluation import Evaluation, Verdict
from backburn.kit.serve.served_env import LONGEST_MESSAGE, ServedEnv

log = logging.getLogger("backburn.serve")

# The rest may hold the seed or the future.
EVALUATION_INFO = ("action_mask", "replies", "refused", "replies_suffice")
CLOSING_SECONDS = 10.0  # how long a stopping server waits for steps under way


class Sessions:
    """The places on a server. As a context, it frees those whose clients fall silent."""

    def __init__(
        self,
        served: ServedEnv,
        limit: int,
        idle_seconds: float,
        evaluation: Evaluation | None = None,
    ) -> None:
        self.served, self.evaluation = served, evaluation
        self.limit, self.idle_seconds = limit, idle_seconds
        self._placed: set[Session] = set()
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def __len__(self) -> int:
        return len(self._placed)

    def __enter__(self) -> "Sessions":
        threading.Thread(target=self._keep_sweeping, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        deadline = time.monotonic() + CLOSING_SECONDS
        for session in self._all():
            session.close(wait=max(deadline - time.monotonic(), 0))
        if self.evaluation:
            self.evaluation.finish()

    def admit(self, session: "Session") -> None:
        with self._lock:
            if len(self._placed) >= self.limit:
                raise Refusal(f"the server is at capacity ({self.limit} at once); try again later")
            self._placed.add(session)

    def release(self, session: "Session") -> None:
        with self._lock:
            self._placed.discard(session)

    def sweep(self, now: float) -> None:
        for session in self._all():
            session.close_if_silent_since(now - self.idle_seconds)
        if self.evaluation:
            self.evaluation.save()

    def _keep_sweeping(self) -> None:
        while not self._stopping.wait(min(self.idle_seconds / 4, 5.0)):
            self.sweep(time.monotonic())

    def _all(self) -> list["Session"]:
        with self._lock:
            return list(self._placed)


class Session:
    """One client's environment. It holds a place from its first reset until it is closed.

    Any thread may call it. All that it returns is JSON, and all that it raises is a `Refusal`.
    """

    def __init__(self, sessions: Sessions) -> None:
        self._sessions, self._served = sessions, sessions.served
        self._evaluation = sessions.evaluation
        self._lock = threading.Lock()
        self._env: gym.Env | None = None
        self._heard = time.monotonic()
        self._running = False
        self._episode = 0
        self._played: Episode | None = None

    @property
    def steps(self) -> int:
        return self._played.length if self._played else 0

    def reset(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        with self._serving():
            seed, options = self._served.read_reset(arguments)
            if self._evaluation and (seed is not None or options):
                raise Refusal("reset: this is an evaluation, so give no seed and no option")
            if self._evaluation and self._running:
                raise Refusal("reset: this is an evaluation, so finish the running episode first")
            if self._env is None:
                self._sessions.admit(self)
                self._env = self._served.make_env()
            if self._evaluation:
                self._episode, seed = self._evaluation.deal()
            self._running, self._played = True, None
            self._played = Episode(self._env, seed, options=options or None)
            return self._result(self._played)

    def step(self, value: Any) -> dict[str, Any]:
        with self._serving():
            if self._played is None or not self._running:
                raise Refusal(self._no_episode())
            action = self._served.read_action(value)
            if isinstance(action, str) and len(action) > LONGEST_MESSAGE:
                raise Refusal(f"action: it is longer than {LONGEST_MESSAGE:,} characters")
            episode = self._played
            episode.take(action)
            result = self._result(episode)
            if episode.is_over:
                verdict = judge(episode.env)  # it runs on into the future, so never before the end
                result["score"] = verdict["score"] if verdict else None
                self._end(episode.ending, verdict)
            return result

    def close(self, wait: float = -1) -> None:
        if self._lock.acquire(timeout=wait):
            try:
                self._discard("abandoned")
            finally:
                self._lock.release()

    def close_if_silent_since(self, moment: float) -> None:
        if self._heard < moment:
            self.close(wait=0)  # one that is in a long step is not silent

    def _no_episode(self) -> str:
        if self._env is not None:
            return "step: the episode is over; call reset to start another"
        return (
            "step: no episode is running; call reset. An episode lasts only as long as its "
            f"connection, and is dropped after {self._sessions.idle_seconds / 60:g} idle minutes"
        )

    def _result(self, episode: Episode) -> dict[str, Any]:
        env, observation, info = episode.env, episode.observation, episode.info
        told = {k: v for k, v in info.items() if not self._evaluation or k in EVALUATION_INFO}
        if not self._served.takes_text:
            mask = given_mask(observation, info, mask_method(env))
            if mask is not None:
                told["action_mask"] = mask
        return {
            "observation": encode(observation),
            "reward": encode(episode.reward) if episode.length else None,
            "terminated": episode.terminated,
            "truncated": episode.truncated,
            "info": encode(told),
            "score": None,
        }

    @contextmanager
    def _serving(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except Refusal:
                raise
            except FAILURES:
                # Its message may hold a path or a seed, so only the operator reads it.
                log.exception("%s failed, and its session was closed", self._served.name)
                self._discard("failed")
                raise Refusal(
                    "the environment failed, and the server's log says why; call reset"
                ) from None
            finally:
                self._heard = time.monotonic()

    def _end(self, ending: str, verdict: Verdict | None) -> None:
        self._running = False
        if self._evaluation:
            total = self._played.total if self._played else 0.0
            self._evaluation.record(self._episode, ending, self.steps, total, verdict)

    def _discard(self, ending: str) -> None:
        env, self._env = self._env, None
        verdict = None
        if env is not None and self._running and self._evaluation and ending == "abandoned":
            with _logging_faults():  # judged as it stands, so that leaving a bad start cannot pay
                verdict = judge(env)
        if self._running:
            with _logging_faults():
                self._end(ending, verdict)
        if env is not None:
            with _logging_faults():
                env.close()
        self._sessions.release(self)


@contextmanager
def _logging_faults() -> Iterator[None]:
    try:
        yield
    except FAILURES:
        log.exception("a session could not be closed cleanly")
