import subprocess
import sys

from tests.kit.contract.projects import edit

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


def test_one_line_tests_pass_and_fail_with_the_environment(project):
    (project / "test_envs.py").write_text(TESTS)
    edit(project / "cart.py", ("Box(-50, 50", "Box(0, 50"))
    command = [sys.executable, "-m", "pytest", "-q", "-rA", "-p", "no:hypothesispytest", "clone"]
    output = subprocess.run(command, cwd=project.parent, capture_output=True, text=True).stdout
    for verdict, world in (("PASSED", "maze"), ("FAILED", "cart")):
        assert f"{verdict} clone/test_envs.py::test_{world}_is_unchanged" in output
        assert f"{verdict} clone/test_envs.py::test_{world}_is_sound" in output
    assert "drift [spaces]" in output
    assert "out-of-space" in output


def test_the_plugin_imports_nothing_heavy():
    code = "import sys, backburn.kit.contract.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "numba", "rich"} & set(loaded)
