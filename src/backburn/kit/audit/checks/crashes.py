"""Exceptions on legal use. Hangs and deaths are seen from outside, by the supervisor."""

from pathlib import Path

import gymnasium as gym

from backburn.kit.audit.checks import contract, isolation, values
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.playback import Episodes, Fault, run_through
from backburn.kit.audit.registry import Check, Phase
from backburn.kit.audit.replay import Case
from backburn.kit.audit.subject import Broken

CRASH = Check(
    "crash",
    "error",
    fault="`reset`, `step`, `render` or `close` raises, hangs or kills the process on legal use.",
    method="One instance lives through the whole audit: thousands of seeds, resets in mid-episode "
    "and twice running, every strategy, a search for new states, and one episode for as long as it "
    "will last. Others are closed unused, and twice.",
    why="Training makes millions of calls, so it will meet this one, and die hours in.",
    fix="Run the replay to see the stack, and handle that state. If the action should be "
    "impossible there, mask it.",
)
CRASH.runs(Phase.VERDICT)(contract.watched)


def report_crash(lab: Lab, broken: Broken, closes: int = 0) -> None:
    if broken.raised_in.is_relative_to(Path(gym.__file__).parent) and broken.call != "close":
        for inspect, check in (
            (contract.api_fault, contract.API),
            (values.space_fault, values.OUT_OF_SPACE),
        ):
            if contract.explains_crash(lab, broken, inspect, check):
                return
    if isinstance(broken.error, TypeError) and broken.call == "reset":
        case = Case(contract.takes_seed_and_options, [])
        if isinstance(outcome := lab.attempt(case), Fault):
            lab.prove(contract.API, case, outcome)
            return
    if broken.call == "make" and lab.plain_actions and isolation.refuses_a_second(lab):
        return
    closing = {"closes": closes or 1} if broken.call == "close" else {}
    lab.prove(CRASH, Case(run_through, broken.history, closing), broken, kind=broken.kind)


@CRASH.runs(Phase.COMPARE, 0.01)
def short_lives(lab: Lab) -> None:
    played: Episodes = next(lab.data.batches(min(30, lab.budget.affordable(0.003)), 1), [(0, [])])
    lives: list[tuple[Episodes, int]] = [(played, 1), (played[:1], 2), ([], 1), ([(None, [])], 1)]
    for episodes, closes in lives:
        outcome = lab.attempt(Case(run_through, episodes, {"closes": closes}))
        if isinstance(outcome, Broken):
            report_crash(lab, outcome, closes)
    contract.watched(lab)
