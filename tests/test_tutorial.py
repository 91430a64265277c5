import re
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[1]


def test_the_tutorial_ends_measurably_above_the_logging_policy(tmp_path, monkeypatch):
    pytest.importorskip("torchrl")
    shutil.copytree(ROOT / "examples/tutorial", tmp_path / "examples/tutorial")
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs/guide/tutorial.md").read_text(encoding="utf-8"), {}
    for block in re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        exec(block, names)

    assert names["covered"].unseen < 0.2
    assert "are needed" in names["outright"].declined and not names["gradual"].declined
    assert names["shadow"].summary()["failures"] == {}
    assert names["difference"]["first"] == "tuned"
    assert names["difference"]["score_interval"][0] > 0
