"""Hidden episodes: each is dealt once, on a seed that no client sees, and scored in a file."""

import json
import logging
import os
import secrets
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from backburn.kit.core.files import write_text
from backburn.kit.core.seeds import EVALUATION_BASE, NARROW_BASE
from backburn.kit.core.statistics import estimate, interval
from backburn.kit.errors import InputError
from backburn.kit.serve.codec import Refusal, encode
from backburn.kit.serve.served_env import ServedEnv

log = logging.getLogger("backburn.serve")

FORMAT, VERSION = "backburn-served-evaluation", 1
SECRET_SEEDS = 2**52  # too many to search, and still exact in any reader of JSON
_ROWS_A_CHANGE = 16  # a longer file is rewritten less often, so that each episode costs the same
FINISHED = ("terminated", "truncated")


Verdict = Mapping[str, float]  # a score, and its numerator and denominator if it has them


class Evaluation:
    """Episode i is episode i of `backburn eval --seed`. With no seed, a secret one is drawn."""

    def __init__(
        self,
        served: ServedEnv,
        arguments: Mapping[str, Any],
        count: int,
        out: Path,
        seed: int | None,
    ) -> None:
        if os.path.lexists(out):
            raise InputError(f"--out {out}: it exists, and scores are never overwritten")
        self.count, self._out = count, out
        if seed is None:
            is_wide = served.evaluation_base == EVALUATION_BASE
            seed = secrets.randbelow(SECRET_SEEDS if is_wide else NARROW_BASE // 2)
        elif served.evaluation_base != EVALUATION_BASE and seed >= NARROW_BASE // 2:
            raise InputError("--seed: give one below 2²⁹, as the environment takes only 32 bits")
        self._first_seed = served.evaluation_base + seed
        self._subject = {"env": served.spec, "arguments": dict(arguments), "seed": seed}
        self._episodes: list[dict[str, Any]] = []
        self._lock = threading.Lock()
        self._ended = self._unsaved = 0
        self._failure: InputError | None = None
        write_text(out, self._report())

    def deal(self) -> tuple[int, int]:
        """The next episode's number and seed."""
        with self._lock:
            episode = len(self._episodes)
            if episode == self.count:
                raise Refusal(f"reset: the evaluation has no episode left, of its {self.count}")
            self._episodes.append(_row(episode, "running", 0, 0.0, None))
            self._note_change()
            return episode, self._first_seed + episode

    def record(
        self, episode: int, ending: str, steps: int, total: float, verdict: Verdict | None
    ) -> None:
        with self._lock:
            self._episodes[episode] = _row(episode, ending, steps, total, verdict)
            self._ended += 1
            self._note_change()
            if self._ended == self.count:
                self._write()
                where = "not yet saved" if self._unsaved else f"in {self._out}"
                log.info("The evaluation is over. Its scores are %s", where)

    def save(self) -> None:
        """Call it every few seconds."""
        with self._lock:
            self._write()

    def finish(self) -> None:
        """If the scores still cannot be saved, they go to the log, and that is an error."""
        self.save()
        if self._failure:
            log.error("The scores that could not be saved:\n%s", self._report())
            raise self._failure

    def _note_change(self) -> None:
        self._unsaved += 1
        if self._unsaved * _ROWS_A_CHANGE > len(self._episodes) and not self._failure:
            self._write()

    def _write(self) -> None:
        """A failure must not cost a client its episode."""
        try:
            if self._unsaved:
                write_text(self._out, self._report())
            self._unsaved, self._failure = 0, None
        except InputError as error:
            if not self._failure:
                log.error("%s. The scores are kept, and it will be tried again", error)
            self._failure = error

    def _report(self) -> str:
        rows = self._episodes
        report = {
            "format": FORMAT,
            "version": VERSION,
            **self._subject,
            "episodes": self.count,
            **_overall(rows if len(rows) == self.count else []),
            "results": rows,
        }
        return json.dumps(encode(report), indent=2, allow_nan=False) + "\n"


def _row(
    episode: int, ending: str, steps: int, total: float, verdict: Verdict | None
) -> dict[str, Any]:
    judged: Mapping[str, Any] = verdict or {"score": None}
    return {"episode": episode, "ending": ending, "steps": steps, "return": total, **judged}


def _overall(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """A figure needs every episode, or else a client could choose which of them count."""
    overall: dict[str, Any] = dict.fromkeys(("score", "score_interval", "return"))
    if rows and all(row["score"] is not None for row in rows):
        tops = [row.get("numerator", row["score"]) for row in rows]
        bottoms = [row.get("denominator", 1.0) for row in rows]
        overall.update(score=estimate(tops, bottoms), score_interval=interval(tops, bottoms))
    if rows and all(row["ending"] in FINISHED for row in rows):
        overall["return"] = estimate([row["return"] for row in rows])
    return overall
