"""What a check works with: new instances, the rollouts so far, and a way to report."""

import dataclasses
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from backburn.kit.audit.messages import Claim, Job, Proof
from backburn.kit.audit.play import strategies
from backburn.kit.audit.play.budget import Budget
from backburn.kit.audit.play.journal import Journal
from backburn.kit.audit.play.players import Player
from backburn.kit.audit.play.rollouts import Rollout, Rollouts
from backburn.kit.audit.play.runner import Runner
from backburn.kit.audit.play.subject import Broken, GuardedSubject, Illegal, Subject
from backburn.kit.audit.registry import Check, Severity, Skip
from backburn.kit.audit.replays.playback import ROUNDING, Episodes, Fault, MakeEnv
from backburn.kit.audit.replays.scripts import Case, Exit, run_script, script
from backburn.kit.audit.replays.shrink import Spent, count_steps, shrink, where_in

MOST_FINDINGS_OF_A_CHECK = 3
MOST_CONTESTS = 40
SHRINK_TRIES = 500
SHRINK_STEPS = 250_000


class Lab:
    data: Rollouts
    runner: Runner

    def __init__(
        self,
        job: Job,
        make_env: MakeEnv,
        setup: str,
        journal: Journal,
        send: Callable[[Any], None],
    ) -> None:
        self.job, self.make_env, self.setup, self.send = job, make_env, setup, send
        self.journal = journal
        self.budget = Budget(job.seconds, job.steps, job.spent)
        self.reported: dict[str, dict[str, Severity]] = {}
        self.plain_actions: list[Any] = []
        self.policies: dict[str, Player] = {}
        self.start_seconds = 0.0
        self.frame_seconds = 0.0  # known only if it is slow
        self.unrepeatable: str | None = job.unrepeatable  # why two runs cannot be compared
        self.process_state: Episodes | None = None  # they run differently in a used process
        self.play_failed: str | None = None
        self.thin: str | None = None  # why play says too little to judge the design
        self._executed: Episodes = []
        self._exceptions: set[str] = set()

    def new(self, **arguments: Any) -> Subject:
        return Subject(self.make_env, self.journal, self.budget, arguments)

    def has_error(self, check: Check) -> bool:
        return "error" in self.reported.get(check.name, {}).values()

    def wants(self, check: Check, kind: str = "") -> bool:
        kinds = self.reported.get(check.name, {})
        room = len(kinds) < MOST_FINDINGS_OF_A_CHECK
        return room and kind not in kinds and check.name not in self.job.ignore

    def need_repeatable(self) -> None:
        if self.unrepeatable:
            raise Skip(f"runs cannot be compared, since {self.unrepeatable}")

    def head_to_head(self, role: str, rival: str) -> tuple[list[Rollout], list[Rollout]]:
        """Episodes of two policies on the same seeds. Random actions stand in for a missing one."""
        sides: tuple[list[Rollout], list[Rollout]] = ([], [])
        runner = self.runner
        for seed in range(1000 * self.job.seed, 1000 * self.job.seed + MOST_CONTESTS):
            if self.budget.over:
                break
            pair = [
                self.policies[name].play(seed)
                if name in self.policies
                else runner.run("random", strategies.random(runner.sampler), seed, keep=False)
                for name in (role, rival)
            ]
            if all(rollout.whole for rollout in pair):
                sides[0].append(pair[0])
                sides[1].append(pair[1])
        if len(sides[0]) < 4:
            raise Skip("there was time for fewer than 4 episodes of the policy")
        return sides

    def attempt(self, case: Case, allowance: int | None = None) -> Fault | Broken | Illegal | None:
        """Run a probe on new instances, and return what stopped it."""
        made: list[Subject] = []

        def make_env(**arguments: Any) -> Subject:
            subject = GuardedSubject(self.make_env, self.journal, self.budget, arguments)
            subject.allowance = allowance or subject.allowance
            made.append(subject)
            return subject

        try:
            case.probe(make_env, case.episodes, **case.arguments)
        except (Fault, Broken, Illegal) as outcome:
            return outcome
        except (TypeError, ValueError, IndexError, KeyError):
            if "api" not in self.reported:  # else the probe choked on a malformed result
                raise
            return Illegal()
        finally:
            self._executed = made[-1].history if made else []
            for subject in made:
                with suppress(Broken):
                    subject.close()
        return None

    def attempt_bare(self, case: Case, excuse: str) -> Fault | None:
        """Run a probe that must hold the environment itself. Any other failure skips the check."""
        self.journal.begin(-1, "unlogged")
        try:
            case.probe(self.make_env, case.episodes, **case.arguments)
        except Fault as fault:
            return fault
        except Exception as error:
            raise Skip(f"{excuse}: {error!r:.200}") from error
        finally:
            self.journal.end()
        return None

    def search(self, cases: Iterable[Case]) -> tuple[Case, Fault] | None:
        """The first case with a fault, trying at least one. One of rounding is a last resort."""
        found, tried = None, 0
        for case in cases:
            outcome = self.attempt(case)
            for _ in range(6):  # a run that diverges meets other masks, so stop short of that
                if not isinstance(outcome, Illegal):
                    break
                halves = [(seed, actions[: len(actions) // 2]) for seed, actions in case.episodes]
                case = dataclasses.replace(case, episodes=halves)
                outcome = self.attempt(case)
            if isinstance(outcome, Fault) and ROUNDING not in str(outcome):
                return case, outcome
            if isinstance(outcome, Broken):
                raise outcome
            found = found or ((case, outcome) if isinstance(outcome, Fault) else None)
            tried += not isinstance(outcome, Illegal)
            if self.budget.over and tried:
                break
        if not tried:
            raise Skip("no episode could be played again")
        return found

    def prove(
        self,
        check: Check,
        case: Case,
        seen: Fault | Broken,
        *,
        kind: str = "",
        severity: Severity | None = None,
    ) -> None:
        """Shrink a case and report it. It is an error only once its replay has failed too."""
        if ROUNDING in str(seen):
            kind, severity = "rounding", "warning"
        if not self.wants(check, kind):
            return
        if isinstance(seen, Broken):  # one exception is one finding, whichever check meets it
            if seen.kind in self._exceptions:
                return
            self._exceptions.add(seen.kind)
        original = dataclasses.replace(case, episodes=[(s, list(a)) for s, a in case.episodes])
        with self.budget.paused():
            shrunk, outcome, reliable = self._shrink(original, seen)
        # Chance, or a count kept by the whole process, needs as many tries as it had here.
        cost = count_steps(original.episodes) + len(original.episodes) + 20
        attempts = min(2000, max(10, 5 * self.budget.calls // cost))
        expected = type(seen.error).__name__ if isinstance(seen, Broken) else None
        proofs = [self.proof(check, shrunk, outcome, 1 if reliable else 20 * attempts, expected)]
        proofs.append(self.proof(check, original, seen, attempts, expected))
        self.claim(check, kind, severity or check.severity, proofs)

    def warn(
        self, check: Check, message: str, case: Case, *, kind: str = "", **evidence: Any
    ) -> None:
        """Report what statistics suggest. The replay shows an example."""
        if self.wants(check, kind):
            replay = script(case, self.setup, f"{check.name}: {message}")
            severity: Severity = "note" if check.severity == "note" else "warning"
            self.claim(check, kind, severity, [Proof(message, replay)], evidence)

    def proof(
        self, check: Check, case: Case, seen: Any, attempts: int = 1, raises: str | None = None
    ) -> Proof:
        steps, resets = count_steps(case.episodes), len(case.episodes)
        message = str(seen)
        if isinstance(seen, Broken) and seen.call in ("reset", "step") and case.episodes:
            message += f", {where_in(case.episodes)}"
        replay = script(case, self.setup, f"{check.name}: {message}", attempts)
        return Proof(message, replay, self.patience((steps + resets) * attempts), raises)

    def claim(
        self,
        check: Check,
        kind: str,
        severity: Severity,
        proofs: list[Proof],
        evidence: dict[str, Any] | None = None,
    ) -> None:
        self.reported.setdefault(check.name, {})[kind] = severity
        if severity == "error":  # its replay will be run in a new process
            self.budget.charge(self.start_seconds)
        self.send(Claim(check.name, kind, severity, proofs, evidence or {}))

    def outside(self, case: Case, hash_seed: int = 0) -> Exit:
        """Run a probe in a new process."""
        patience = self.patience(count_steps(case.episodes))
        return run_script(script(case, self.setup, "audit"), patience, hash_seed)

    def patience(self, calls: int) -> float:
        """Seconds to wait for a script that makes this many calls."""
        running = min(10 * calls * self.budget.seconds_per_call, 4 * self.job.seconds)
        return 30 + 10 * self.start_seconds + running

    def _shrink(self, case: Case, seen: Fault | Broken) -> tuple[Case, Fault | Broken, bool]:
        latest, tries = seen, 0
        allowance = 2 * count_steps(case.episodes) + 100
        last_call = self.budget.calls + SHRINK_STEPS
        deadline = time.monotonic() + max(1.5, self.job.seconds / 12)

        def recurs(episodes: Episodes) -> Any:
            outcome = self.attempt(dataclasses.replace(case, episodes=episodes), allowance)
            return outcome if _same_fault(outcome, seen) else None

        def fails(episodes: Episodes) -> Episodes | None:
            nonlocal latest, tries
            tries += 1
            late = not self.job.steps and time.monotonic() > deadline and tries > 4
            if late or tries > SHRINK_TRIES or self.budget.calls > last_call:
                raise Spent
            if (outcome := recurs(episodes)) is None:
                return None
            latest = outcome
            return episodes if case.paired or not self._executed else self._executed

        best = shrink(case.episodes, fails, self.plain_actions, paired=case.paired)
        cheap = count_steps(best) * self.budget.seconds_per_call < 0.05
        reliable = all(recurs(best) for _ in range(4 if cheap else 1))
        return dataclasses.replace(case, episodes=best), latest, reliable


def _same_fault(outcome: Any, seen: Fault | Broken) -> bool:
    if isinstance(seen, Broken):
        return isinstance(outcome, Broken) and outcome.kind == seen.kind
    return isinstance(outcome, Fault) and (ROUNDING in str(outcome)) == (ROUNDING in str(seen))
