"""Hidden episodes: each is dealt once, on a seed that no client sees, and scored in a file."""

import json
import logging
import os
import secrets
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError
from backburn.kit.evaluate.seeds import EVALUATION_BASE, NARROW_BASE
from backburn.kit.evaluate.statistics import estimate, interval
from backburn.kit.files import write_text
from backburn.kit.serve.codec import Refusal, encode
from backburn.kit.serve.offer import Offer

log = logging.getLogger("backburn.serve")

FORMAT, VERSION = "backburn-served-evaluation", 1
SECRET_SEEDS = 2**52  # too many to search, and still exact in any reader of JSON
FINISHED = ("terminated", "truncated")


Verdict = Mapping[str, float]  # a score, and its numerator and denominator if it has them


class Evaluation:
    """Episode i is episode i of `backburn eval --seed`. With no seed, a secret one is drawn."""

    def __init__(
        self, offer: Offer, arguments: Mapping[str, Any], count: int, out: Path, seed: int | None
    ) -> None:
        if os.path.lexists(out):
            raise InputError(f"--out {out}: it exists, and scores are never overwritten")
        self.count, self._out = count, out
        if seed is None:
            is_wide = offer.evaluation_base == EVALUATION_BASE
            seed = secrets.randbelow(SECRET_SEEDS if is_wide else NARROW_BASE // 2)
        elif offer.evaluation_base != EVALUATION_BASE and seed >= NARROW_BASE // 2:
            raise InputError("--seed: give one below 2²⁹, as the environment takes only 32 bits")
        self._first_seed = offer.evaluation_base + seed
        self._subject = {"env": offer.spec, "arguments": dict(arguments), "seed": seed}
        self._episodes: list[dict[str, Any]] = []
        self._lock = threading.Lock()
        self._write()

    def deal(self) -> tuple[int, int]:
        """The next episode's number and seed."""
        with self._lock:
            episode = len(self._episodes)
            if episode == self.count:
                raise Refusal(f"reset: the evaluation has no episode left, of its {self.count}")
            self._episodes.append(_row(episode, "running", 0, 0.0, None))
            self._write()
            return episode, self._first_seed + episode

    def record(
        self, episode: int, ending: str, steps: int, total: float, verdict: Verdict | None
    ) -> None:
        with self._lock:
            self._episodes[episode] = _row(episode, ending, steps, total, verdict)
            self._write()
            if sum(row["ending"] != "running" for row in self._episodes) == self.count:
                log.info("The evaluation is over. Its scores are in %s", self._out)

    def _write(self) -> None:
        rows = self._episodes
        report = {
            "format": FORMAT,
            "version": VERSION,
            **self._subject,
            "episodes": self.count,
            **_overall(rows if len(rows) == self.count else []),
            "results": rows,
        }
        write_text(self._out, json.dumps(encode(report), indent=2, allow_nan=False) + "\n")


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
