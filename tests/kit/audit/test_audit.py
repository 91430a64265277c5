"""`audit` from end to end: worker, proof and report."""

import json
import string
import subprocess
import sys
import threading
from html.parser import HTMLParser
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from backburn.kit.audit import audit
from backburn.kit.audit.catalogue import CHECKS
from backburn.kit.errors import InputError
from tests.kit.audit.zoo import SPECIMENS
from tests.kit.audit.zoo.bases import Guess, Walk

pytestmark = pytest.mark.slow

BY_NAME = {specimen.name: specimen for specimen in SPECIMENS}


def audit_for(make_env, *checks, steps=3000, **options):
    return audit(make_env, steps=steps, seconds=1, ignore=CHECKS.keys() - set(checks), **options)


def replayed(finding, folder):
    """Run a replay where Backburn cannot be imported."""
    (folder / "backburn.py").write_text("raise ImportError('a replay needs only Gymnasium')")
    (path := folder / "replay.py").write_text(finding.replay)
    return subprocess.run([sys.executable, path], capture_output=True, text=True, cwd=folder)


@pytest.mark.parametrize(
    ("name", "check", "words", "output"),
    [
        ("Segfault", "crash", "SIGSEGV", "Segmentation fault"),
        ("QuietExit", "crash", "exit code 0", "ended the process"),
        ("Hangs", "crash", "hangs", "Timeout"),
        ("HashOrder", "not-reproducible", "two new processes", "Fault: two new processes"),
        ("ShortMask", "mask-wrong", "shape (2,)", "Fault: after reset"),
    ],
)
def test_an_error_is_shown_by_its_replay(tmp_path, name, check, words, output):
    (finding,) = audit_for(BY_NAME[name].maker(True), check).errors
    assert finding.check == check and words in finding.message
    if name != "Hangs":  # the audit has run this one, and it takes its time
        done = replayed(finding, tmp_path)
        assert done.returncode != 0 and output in done.stderr


def test_state_that_a_process_has_used_up_is_found_from_a_new_one():
    report = audit_for(BY_NAME["EatsTheTemplate"].maker(True), "not-reproducible", "shared-state")
    assert "shared-state" in [finding.check for finding in report.errors]


def test_a_local_class_behind_an_id_that_only_this_process_knows(tmp_path, monkeypatch):
    edge = 0.9

    class Local(Walk):
        def observations(self):
            return gym.spaces.Box(-edge, edge, (2,), np.float32)

    spec = gym.envs.registration.EnvSpec("Local-v0", Local)
    monkeypatch.setitem(gym.registry, spec.id, spec)
    (finding,) = audit_for(lambda: gym.make("Local-v0"), "out-of-space").errors
    assert "outside its bounds [-0.9, 0.9]" in replayed(finding, tmp_path).stderr


def test_a_script_with_no_main_guard_can_audit_its_own_class(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from backburn.kit.audit import audit\n"
        "from tests.kit.audit.zoo.bases import Walk\n"
        "class Mine(Walk):\n"
        "    def pay(self, progress): return float('nan')\n"
        "print([f.check for f in audit(Mine, steps=300, ignore='not-reproducible').errors])\n"
    )
    root = Path(__file__).parents[3]
    code = f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=root)
    assert done.stdout == "['non-finite']\n"


def test_an_error_whose_replay_does_not_fail_is_only_a_warning(tmp_path):
    class Once(Walk):
        def pay(self, progress):
            if not (mark := tmp_path / "mark").exists():
                mark.touch()
                raise RuntimeError("only ever once")
            return 0.0

    (finding,) = audit_for(Once, "crash", steps=300).findings
    assert finding.severity == "warning" and "replay did not fail" in finding.message


def test_rounding_between_runs_is_a_warning():
    class Jitters(Walk):
        def pay(self, progress):
            return 1 + 1e-14 * np.random.default_rng().integers(1000)

    (finding,) = audit_for(Jitters, "not-reproducible").findings
    assert finding.severity == "warning" and "size of rounding" in finding.message


def test_checks_that_could_not_run_are_skipped_not_passed():
    def broken():
        raise OSError("no licence server")

    report = audit(broken, steps=300)
    assert [finding.check for finding in report.errors] == ["crash"]
    assert report.passed == []
    assert set(report.skipped.values()) == {"the environment could not be made"}


def test_a_report_accounts_for_every_check_and_keeps_text_as_text():
    class Shouts(Walk):
        def pay(self, progress):
            print("step")
            if self.t == 30:
                raise ValueError("<script>\x1b[2J[bold]")
            return super().pay(progress)

    shares = []
    report = audit(
        Shouts, steps=3000, ignore=["not-reproducible"], progress=lambda s, _: shares.append(s)
    )
    found = [finding.check for finding in report.findings]
    assert found[0] == "crash" and "print-flood" in found
    assert sorted([*set(found), *report.passed, *report.skipped, *report.ignored]) == sorted(CHECKS)
    assert shares[0] == 0 and shares[-1] == 1
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["format"] == 1
    assert "\x1b" not in str(report) and "<script>" in str(report)

    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    parser.feed(report.to_html())
    assert "svg" in tags and not {"script", "link", "src", "href"} & set(tags)


@pytest.mark.parametrize(
    ("make_env", "options", "words"),
    [
        (Walk(), {}, "got a Walk object"),
        (Walk, {"actions": [9]}, "actions: the action 9 is outside"),
        (type("Duel", (), {"__module__": "pettingzoo.utils"}), {}, "PettingZoo.*one agent"),
        (Walk, {"seconds": 0}, "seconds"),
        (Walk, {"seconds": float("nan")}, "seconds"),
        (Walk, {"ignore": ["reset-leek"]}, "did you mean 'reset-leak'"),
        (lambda lock=threading.Lock(): Walk(), {}, "cannot be sent to the worker"),  # noqa: B008
        (lambda size: Walk(), {}, "must work with no arguments"),
        (Walk, {"policy": lambda observation: 7}, "the action 7 is outside the action space"),
    ],
)
def test_bad_input(make_env, options, words):
    with pytest.raises(InputError, match=words):
        audit(make_env, **options)


class Riddle(gym.Env):
    """Whatever is not a number in brackets ends the game. The third guess raises."""

    observation_space = action_space = gym.spaces.Text(20, charset=string.printable)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.hints = ["low", "high"]
        return "Guess: [n]", {}

    def step(self, action):
        if action != "[7]":
            return "What?", -0.1, True, False, {}
        return self.hints.pop(), 0.0, False, False, {}


def test_a_thin_pass_says_so_and_holds_back_warnings_of_design():
    report = audit(Riddle, steps=3000, ignore="not-reproducible")
    assert report.findings == [] and report.depth == 1 and report.seeds > report.compared_seeds > 20
    assert "thin" in report.skipped["fixed-start"] and "crash" in report.passed
    for text in (str(report), report.to_html(), report.to_dict()["thin"]):
        assert "understood" in text and "--policy" in text


@pytest.mark.parametrize("help_", [{"actions": ["[7]"]}, {"policy": lambda observation: "[7]"}])
def test_examples_or_a_policy_open_up_a_text_game(help_):
    report = audit(Riddle, steps=3000, ignore="not-reproducible", **help_)
    assert report.thin is None
    assert ["IndexError" in finding.message for finding in report.errors] == [True]


def test_a_game_of_one_step_whose_actions_matter_is_not_thin():
    class Bandit(Guess):
        limit = 1

    report = audit(Bandit, steps=3000, ignore="not-reproducible")
    assert (report.thin, report.depth) == (None, 1) and "reward-ignores-action" in report.passed
