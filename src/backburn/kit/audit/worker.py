"""The process that holds the environment and runs the checks."""

import faulthandler
import os
import pickle
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import gymnasium as gym

from backburn.kit.audit import messages, players, plots
from backburn.kit.audit.catalogue import STAGES
from backburn.kit.audit.checks import contract, crashes, resources
from backburn.kit.audit.features import Layout
from backburn.kit.audit.journal import Journal
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.registry import Phase, Skip, Stage
from backburn.kit.audit.rollouts import Rollouts
from backburn.kit.audit.runner import Runner
from backburn.kit.audit.subject import Broken
from backburn.kit.errors import InputError
from backburn.kit.loading import require_env
from backburn.kit.time_limit import time_limit

BEAT_SECONDS = 0.2
_COMPILERS = ("numba.core", "jax._src.compiler", "jax._src.interpreters", "torch._dynamo")


def main(folder: Path) -> NoReturn:
    job: messages.Job = pickle.loads((folder / "job").read_bytes())
    journal = Journal(folder / "journal")
    faulthandler.enable()
    warnings.simplefilter("ignore")

    def send(message: Any) -> None:
        record = pickle.dumps(message)
        with (folder / "messages").open("ab") as file:
            file.write(len(record).to_bytes(8) + record)

    try:
        send(messages.Finished(run_stages(job, journal, send, _start_beating)))
    except InputError as error:
        send(messages.Refused(str(error)))
    except gym.error.UnregisteredEnv as error:
        send(messages.Refused(f"{job.target.name}: {error}", unknown_id=True))
    sys.stdout.flush()
    os._exit(0)  # the environment's threads and exit handlers must not hold us up


def run_stages(
    job: messages.Job,
    journal: Journal,
    send: Callable[[Any], None],
    on_start: Callable[[Lab], None],
) -> str:
    """Run the stages, and return why any that are left did not run."""
    began = time.perf_counter()
    make_env, setup = job.target.load()
    send(messages.Loaded(setup))
    lab = Lab(job, lambda **kw: require_env(make_env(**kw), job.target.name), setup, journal, send)
    on_start(lab)
    with lab.budget.paused():
        if not _start(lab):
            return "the environment could not be made"
        lab.start_seconds = time.perf_counter() - began
        send(messages.Loaded(setup, lab.plain_actions, lab.start_seconds))
        players.load_policies(lab)
    for number, stage in enumerate(STAGES):
        # A worker that replaces a dead one needs episodes of its own.
        if number < job.first_stage and (stage.check or stage.phase > Phase.EXPLORE):
            continue
        send(messages.Began(number, lab.unrepeatable))
        try:
            _run(lab, stage)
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
        was_given_arguments = lab.job.target.factory and lab.job.target.factory.kwargs
        is_missing = isinstance(broken.error, gym.error.DependencyNotInstalled | ImportError)
        if is_missing or was_given_arguments:
            raise InputError(f"{lab.job.target.name}: {broken}") from None
        if isinstance(broken.error, TypeError) and broken.raised_in == Path(__file__):
            raise InputError(f"make_env: must work with no arguments: {broken.error}") from None
        crashes.report_crash(lab, broken)
        return False
    if not contract.has_spaces(lab, subject):
        return False
    lab.data = Rollouts(Layout(subject.env.observation_space), time_limit(subject.env))
    lab.runner = Runner(lab, subject)
    lab.plain_actions = lab.runner.sampler.constants()
    lab.runner.run("edge", iter(lab.plain_actions), 0, 1, record=False)
    lab.runner.watch.forgive_global_draws()
    return True


def _run(lab: Lab, stage: Stage) -> None:
    if stage.check and stage.check.name in lab.job.ignore:
        return
    lab.budget.allot(stage.share)
    skipped = None
    try:
        if stage.share and stage.phase < Phase.SOAK and lab.budget.overdrawn:
            raise Skip("the time ran out; give it more seconds")
        stage.work(lab)
        if stage.phase is Phase.POLICY or stage.phase is Phase.EXPLORE:
            lab.send(messages.Measured(plots.measure(lab.data)))
    except Skip as skip:
        skipped = str(skip)
    except Broken as broken:
        crashes.report_crash(lab, broken)
        skipped = str(broken)
    except (InputError, resources.OutOfMemory):
        raise
    except Exception as error:  # one check that trips must not lose the others' findings
        frame = traceback.extract_tb(error.__traceback__)[-1]
        skipped = f"the check itself failed: {error!r} ({Path(frame.filename).name}:{frame.lineno})"
        if stage.check is None:
            lab.play_failed = skipped
    lab.runner.watch.forgive_global_draws()
    if stage.check:
        lab.send(messages.Ended(stage.check.name, skipped))


def _start_beating(lab: Lab) -> None:
    threading.Thread(target=_beat, args=(lab, threading.get_ident()), daemon=True).start()


def _beat(lab: Lab, main_thread: int) -> None:
    """Tell the parent how far we are, and whether a long call is only a compiler at work."""
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(BEAT_SECONDS)
        stack = traceback.walk_stack(sys._current_frames()[main_thread])
        compiling = any(str(f.f_globals.get("__name__")).startswith(_COMPILERS) for f, _ in stack)
        if compiling:
            lab.budget.excuse(BEAT_SECONDS)
        lab.journal.beat(lab.budget.spent, compiling)
    os._exit(1)
