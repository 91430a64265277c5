"""`audit`: runs workers until every stage has had its turn, and makes the report."""

import dataclasses
import time
from collections.abc import Callable, Iterable
from typing import Any

from backburn.kit.audit import messages
from backburn.kit.audit.catalogue import CHECKS, STAGES
from backburn.kit.audit.checks import rendering, resources
from backburn.kit.audit.messages import Death, Shift
from backburn.kit.audit.processes.proof import confirm, explain_death
from backburn.kit.audit.processes.supervisor import supervise
from backburn.kit.audit.registry import Phase
from backburn.kit.audit.replays.recipe import recipe_of
from backburn.kit.audit.report import Report, finding_of, plain
from backburn.kit.core.arguments import positive, whole
from backburn.kit.core.workers.shipping import ship
from backburn.kit.errors import InputError, did_you_mean

MOST_WORKERS = 3

Progress = Callable[[float, str], None]


def audit(
    make_env: str | Callable[..., Any],
    *,
    seconds: float = 30.0,
    steps: int | None = None,
    seed: int = 0,
    ignore: Iterable[str] = (),
    policy: Any = None,
    good: Any = None,
    bad: Any = None,
    progress: Progress | None = None,
    actions: Iterable[Any] = (),
) -> Report:
    """Run an environment hard in a worker process, and report what is wrong with it.

    Args:
        make_env: A class or function that makes the environment, or a name: a registered id,
            `module:id` or `file.py:name`.
        seconds: The time budget. A short one leaves out starting up and proving errors.
        steps: A budget of calls to use in place of time, so that the result can be repeated.
        seed: Chooses the actions and the episodes' seeds.
        ignore: Names of checks to leave out.
        policy: A trained agent whose behaviour to check: a name, a function or an object.
        good: A policy that the reward must rank above `bad`, or above random actions.
        bad: A policy that the reward must rank below `good`, or below random actions.
        progress: Called often with the share of the budget used, and the current activity.
        actions: Examples to draw from, where a random action means nothing, as with `Text`.
    """
    seconds, seed = positive("seconds", seconds), whole("seed", seed, 0, 3999)
    steps = None if steps is None else whole("steps", steps, 1)
    examples = (actions,) if isinstance(actions, str) else tuple(actions)
    policies = {
        role: given if isinstance(given, str) else ship(given, role)
        for role, given in {"policy": policy, "good": good, "bad": bad}.items()
        if given is not None
    }
    job = messages.Job(
        recipe_of(make_env), seconds, steps, seed, _ignored(ignore), policies, examples
    )
    attempt = _Audit(job, progress)
    attempt.run()
    if attempt.refused and attempt.refused.unknown_id:
        attempt = _Audit(
            dataclasses.replace(job, recipe=recipe_of(make_env, all_ids=True)), progress
        )
        attempt.run()
    if attempt.refused:
        raise InputError(attempt.refused.message)
    return attempt.report()


def _ignored(names: Iterable[str]) -> frozenset[str]:
    listed = [names] if isinstance(names, str) else names
    ignored = frozenset(part.strip() for name in listed for part in name.split(",") if part.strip())
    for name in sorted(ignored - CHECKS.keys()):
        raise InputError(f"ignore: there is no check {name!r}; {did_you_mean(name, CHECKS)}")
    return ignored


class _Audit:
    def __init__(self, job: messages.Job, progress: Progress | None) -> None:
        self.job, self.progress = job, progress or (lambda *_: None)
        self.began = time.monotonic()
        self.refused: messages.Refused | None = None
        self.loaded: messages.Loaded | None = None
        self.current: messages.Began | None = None
        self.claims: dict[tuple[str, str], messages.Claim] = {}
        self.proven: list[messages.Claim] = []
        self.skipped: dict[str, str | None] = {}
        self.unreached = "it did not run"
        self.plots: dict[str, Any] = {}
        self.shifts: list[Shift] = []
        self.reach = messages.Reach()

    def run(self) -> None:
        job = self.job
        for _ in range(MOST_WORKERS):
            self.current = None
            self.shifts.append(shift := supervise(job, self._receive, self._tick))
            if shift.death is None:
                return
            self._record_death(shift.death)
            if self.current is None or shift.spent > 1.2:
                return
            # What stops plain play would stop the next worker too.
            if not Phase.EXPLORE < STAGES[self.current.stage].phase < Phase.SOAK:
                return
            job = dataclasses.replace(
                job,
                spent=shift.spent,
                first_stage=self.current.stage + 1,
                unrepeatable=self.current.unrepeatable,
            )

    def report(self) -> Report:
        self.progress(1.0, "proving the errors")
        claims = [*self.proven, *map(confirm, self.claims.values())]
        steps = sum(shift.steps for shift in self.shifts)
        if self.loaded and steps:
            self.skipped[resources.PRINT_FLOOD.name] = None
            claims += resources.print_flood(self.shifts[0], self.loaded)
        with_errors = {claim.check for claim in claims if claim.severity == "error"}
        findings = [
            finding_of(CHECKS[claim.check], claim)
            for claim in claims
            if claim.check not in self.job.ignore
            and not (claim.kind == "rounding" and claim.check in with_errors)
        ]
        order = [(level, name) for level in ("error", "warning", "note") for name in CHECKS]
        findings.sort(key=lambda finding: order.index((finding.severity, finding.check)))
        found = {finding.check for finding in findings}
        rest = [name for name in CHECKS if name not in found and name not in self.job.ignore]
        reasons = {name: self.skipped.get(name, self.unreached) for name in rest}
        return Report(
            env=self.job.recipe.name,
            findings=findings,
            passed=[name for name, reason in reasons.items() if reason is None],
            skipped={name: plain(why) for name, why in reasons.items() if why is not None},
            ignored=sorted(self.job.ignore),
            steps=steps,
            episodes=sum(shift.resets for shift in self.shifts),
            seconds=round(time.monotonic() - self.began, 2),
            **dataclasses.asdict(self.reach),
            _plots=self.plots,
        )

    def _tick(self, spent: float) -> None:
        activity = STAGES[self.current.stage].title if self.current else "starting"
        self.progress(min(spent, 1.0) if self.current else self.job.spent, activity)

    def _receive(self, message: Any) -> None:
        match message:
            case messages.Loaded():
                self.loaded = message
            case messages.Began():
                self.current = message
            case messages.Ended(check, skipped):
                if self.skipped.get(check, "") is not None:  # one stage that ran is enough
                    self.skipped[check] = skipped
            case messages.Claim():
                self.claims.setdefault((message.check, message.kind), message)
            case messages.Measured(plots):
                self.plots = plots
            case messages.Reach():
                if not self.shifts or message.seeds >= self.reach.seeds:
                    self.reach = message
            case messages.Refused():
                self.refused = message
            case messages.Finished(reason):
                if not self.shifts:
                    self.unreached = reason

    def _record_death(self, death: Death) -> None:
        name, how = self.job.recipe.name, "hung" if death.code is None else "died"
        last_words = (death.output.strip().splitlines() or ["no output"])[-1]
        if self.loaded is None:
            raise InputError(f"{name}: the process {how} while loading it: {last_words}")
        self.unreached = f"the environment {how} first"
        check = STAGES[self.current.stage].check if self.current else None
        if death.call in ("", "action_masks", "unlogged"):
            if "Traceback" in death.output and death.code == 1 and not death.call:
                raise RuntimeError(f"The audit's worker failed:\n{death.output[-3000:]}")
            self.unreached = f"the worker {how} outside reset and step: {last_words}"
        elif death.life.frames <= 1 and death.life.mode and rendering.lacks_display(death.output):
            self.skipped["render-changes-state"] = self.skipped["render"] = rendering.NO_DISPLAY
            return
        elif "crash" not in self.job.ignore and not self.proven:
            self.progress(1.0, "shrinking the crash")
            self.proven.append(explain_death(death, self.loaded, self.job.seconds))
        if check:
            self.skipped[check.name] = self.unreached
