import subprocess
import sys

import pytest

from backburn.kit.contract import verify
from tests.kit.contract.projects import edit

pytestmark = pytest.mark.slow

TESTS = """
def test_maze_is_unchanged(backburn):
    backburn.verify("maze.lock")

def test_cart_is_unchanged(backburn):
    backburn.verify("cart.lock")

def test_maze_is_sound(backburn):
    backburn.audit("maze.py:make", steps=500)

def test_cart_is_sound(backburn):
    backburn.audit("cart.py:make", steps=500)
"""


def run_pytest(project, *options):
    (project / "test_envs.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "-rA", "-p", "no:hypothesispytest", "clone"]
    done = subprocess.run([*command, *options], cwd=project.parent, capture_output=True, text=True)
    return done.stdout


def test_one_line_tests_pass_and_fail_with_the_environment(project):
    edit(project / "cart.py", ("Box(-50, 50", "Box(0, 50"))
    output = run_pytest(project)
    for verdict, world in (("PASSED", "maze"), ("FAILED", "cart")):
        assert f"{verdict} clone/test_envs.py::test_{world}_is_unchanged" in output
        assert f"{verdict} clone/test_envs.py::test_{world}_is_sound" in output
    assert "drift [spaces]" in output
    assert "out-of-space" in output


def test_update_accepts_drift_and_warns_of_the_unchanged_version(project):
    edit(project / "maze.py", ("STEP_COST = 0.01", "STEP_COST = 0.02"))
    assert not verify(project / "maze.lock").ok
    output = run_pytest(project, "-k", "maze_is_unchanged", "--backburn-update")
    assert "1 passed" in output and "behaviour changed under the same version" in output
    assert verify(project / "maze.lock", strict=True).ok


def test_bad_input_fails_without_a_traceback(project):
    (project / "maze.lock").write_text("junk")
    (project / "maze.py").unlink()
    output = run_pytest(project, "-k", "maze", "--backburn-update")
    assert "2 failed" in output and "not JSON" in output
    assert "InputError" not in output and "JSONDecodeError" not in output
    assert (project / "maze.lock").read_text() == "junk"


def test_the_plugin_imports_nothing_heavy():
    code = "import sys, backburn.kit.contract.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "numba", "rich"} & set(loaded)
