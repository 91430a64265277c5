"""The process that holds the environment and runs the checks."""

import faulthandler
import pickle
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.audit import messages, plots
from backburn.kit.audit.catalogue import STAGES
from backburn.kit.audit.checks import contract, crashes, resources
from backburn.kit.audit.checks.watch import Watch
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.features import Layout
from backburn.kit.audit.play.journal import Journal
from backburn.kit.audit.play.players import Player
from backburn.kit.audit.play.rollouts import Rollouts
from backburn.kit.audit.play.runner import Runner
from backburn.kit.audit.play.subject import Broken, Subject
from backburn.kit.audit.registry import Phase, Skip, Stage
from backburn.kit.core.actions import action_reader
from backburn.kit.core.children import Receive, Send
from backburn.kit.core.environment import require_env, time_limit
from backburn.kit.core.failure import explain
from backburn.kit.core.loading import literal
from backburn.kit.errors import InputError, within
from backburn.kit.policy import open_policy

BEAT_SECONDS = 0.2
_COMPILERS = ("numba.core", "jax._src.compiler", "jax._src.interpreters", "torch._dynamo")


def main(first: tuple[messages.Job, Path], _: Receive, send: Send) -> None:
    job, journal = first
    faulthandler.enable()
    warnings.simplefilter("ignore")
    try:
        send(messages.Finished(run_stages(job, Journal(journal), send, _start_beating)))
    except InputError as error:
        send(messages.Refused(str(error)))
    except gym.error.UnregisteredEnv as error:
        send(messages.Refused(f"{job.recipe.name}: {error}", unknown_id=True))


def run_stages(
    job: messages.Job,
    journal: Journal,
    send: Callable[[Any], None],
    on_start: Callable[[Lab], None],
) -> str:
    """Run the stages, and return why any that are left did not run."""
    began = time.perf_counter()
    make_env, setup = job.recipe.load()
    send(messages.Loaded(setup))
    lab = Lab(job, lambda **kw: require_env(make_env(**kw), job.recipe.name), setup, journal, send)
    on_start(lab)
    lab.budget.charge(time.perf_counter() - began)
    with lab.budget.paused():
        if not _start(lab):
            return "the environment could not be made"
        lab.start_seconds = time.perf_counter() - began
        send(messages.Loaded(setup, lab.plain_actions, lab.start_seconds))
        _load_policies(lab)
    for number, stage in enumerate(STAGES):
        # A worker that replaces a dead one needs episodes of its own.
        if number < job.first_stage and (stage.check or stage.phase > Phase.EXPLORE):
            continue
        send(messages.Began(number, lab.unrepeatable))
        try:
            _run(lab, stage, STAGES[number:])
        except resources.OutOfMemory:
            return "the environment's memory grew too fast to go on"
    return "it did not run"


def _start(lab: Lab) -> bool:
    """Make the veteran, and take the first step, in which an environment may compile."""
    try:
        subject = lab.new()
    except Broken as broken:
        if isinstance(broken.error, InputError | gym.error.UnregisteredEnv):
            raise broken.error from None
        was_given_arguments = lab.job.recipe.factory and lab.job.recipe.factory.kwargs
        is_missing = isinstance(broken.error, gym.error.DependencyNotInstalled | ImportError)
        if is_missing or was_given_arguments:
            raise InputError(f"{lab.job.recipe.name}: {broken}") from None
        if isinstance(broken.error, TypeError) and broken.raised_in == Path(__file__):
            raise InputError(f"make_env: must work with no arguments: {broken.error}") from None
        crashes.report_crash(lab, broken)
        return False
    if not contract.has_spaces(lab, subject):
        return False
    lab.data = Rollouts(Layout(subject.env.observation_space), time_limit(subject.env))
    lab.runner = _runner(lab, subject)
    lab.plain_actions = lab.runner.sampler.constants()
    lab.runner.run("edge", iter(lab.plain_actions), 0, 1, record=False)
    lab.runner.watch.forgive_global_draws()
    return True


def _runner(lab: Lab, subject: Subject) -> Runner:
    space, examples = subject.env.action_space, []
    for example in lab.job.examples:
        with within("actions"):
            if isinstance(example, str) and not isinstance(space, gym.spaces.Text):
                example = literal(example)  # from the command line
            examples.append(action_reader(space)(example))
    return Runner(Watch(lab, subject), lab.new, lab.data, lab.budget, lab.job.seed, examples)


def _load_policies(lab: Lab) -> None:
    for role, given in lab.job.policies.items():
        runner = _runner(lab, lab.new())
        source = given if isinstance(given, str) else pickle.loads(given)
        player = lab.policies[role] = Player(role, open_policy(source, runner.subject.env), runner)
        runner.run(role, player.actions(0), 0, 1, record=False)  # a bad one is refused at once


def _share(lab: Lab, stage: Stage, to_come: list[Stage]) -> float:
    """Its own share of the time, or less if what is left would not go round."""
    wanted = sum(each.share for each in to_come if lab.policies or each.phase is not Phase.POLICY)
    if lab.job.steps or not stage.share:
        return stage.share
    return stage.share * min(1.0, max(0.3, (1 - lab.budget.spent) / max(wanted, stage.share)))


def _is_of_design(stage: Stage) -> bool:
    if stage.check is None or stage.check is resources.MEMORY_GROWTH:
        return False
    return stage.phase >= Phase.DESIGN and stage.check.severity != "error"


def _run(lab: Lab, stage: Stage, to_come: list[Stage]) -> None:
    if stage.check and stage.check.name in lab.job.ignore:
        return
    lab.budget.allot(_share(lab, stage, to_come))
    skipped = None
    try:
        plays = stage.phase < Phase.POLICY or (stage.phase is Phase.POLICY and lab.policies)
        if stage.share and plays and lab.budget.overdrawn:
            raise Skip("the time ran out; give it more seconds")
        if lab.thin and _is_of_design(stage):
            raise Skip("play was too thin to judge the design")
        stage.work(lab)
        if not stage.check and stage.phase in (Phase.POLICY, Phase.EXPLORE):
            lab.send(messages.Measured(plots.measure(lab.data)))
    except Skip as skip:
        skipped = str(skip)
    except Broken as broken:
        crashes.report_crash(lab, broken)
        skipped = str(broken)
    except (InputError, resources.OutOfMemory):
        raise
    except Exception as error:  # one check that trips must not lose the others' findings
        skipped = f"the check itself failed: {explain(error)}"
        if stage.check is None:
            lab.play_failed = skipped
    lab.runner.watch.forgive_global_draws()
    data = lab.data
    seeds = len(data.seeds) - (None in data.seeds)
    lab.send(messages.Reach(seeds, data.compared_seeds, data.longest, lab.thin))
    if stage.check:
        lab.send(messages.Ended(stage.check.name, skipped))


def _start_beating(lab: Lab) -> None:
    threading.Thread(target=_beat, args=(lab, threading.get_ident()), daemon=True).start()


def _beat(lab: Lab, main_thread: int) -> None:
    """Tell the parent how far we are, and whether a long call is only a compiler at work."""
    while True:
        time.sleep(BEAT_SECONDS)
        stack = traceback.walk_stack(sys._current_frames()[main_thread])
        compiling = any(str(f.f_globals.get("__name__")).startswith(_COMPILERS) for f, _ in stack)
        if compiling:
            lab.budget.excuse(BEAT_SECONDS)
        lab.journal.beat(lab.budget.spent, compiling)
