import importlib

import pytest

from benchmarks.constants.equations import EQUATIONS
from benchmarks.constants.page import PAGE, render
from benchmarks.constants.scan import all_constants, constants_in, is_documented


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == render(), "run: python -m benchmarks.constants"


def test_every_constant_has_a_unit_and_a_source():
    constants = all_constants()
    assert {"PARTICLE_DENSITY", "CREW_LINE"} <= {constant.name for constant in constants}
    assert [f"{c.module}.{c.name}" for c in constants if not is_documented(c)] == []


@pytest.mark.parametrize(
    ("line", "documented"),
    [
        ("SPEED = 4.0 / 3.6  # m/s; our assumption", True),
        ("SPEED = (\n    1,\n    -2,\n)  # m/s, by class; Tobler (1993)", True),
        ("SPEED = 4.0", False),
        ("SPEED: float = 4.0  # m/s", False),
        ("SPEED = 4.0  # ; our assumption", False),
        ("SPEED = 4.0  # m/s; seems about right", False),
        ("LOW, HIGH = 1.0, 2.0", False),
    ],
)
def test_a_missing_unit_or_source_is_noticed(line, documented):
    (constant,) = constants_in("fleet/travel", line)
    assert is_documented(constant) == documented


@pytest.mark.parametrize("where", [row[1] for row in EQUATIONS])
def test_each_equation_is_where_the_page_says(where):
    module, _, function = where.partition(".")
    found = importlib.import_module(f"backburn.wildfire.{module.replace('/', '.')}")
    assert not function or callable(getattr(found, function))
