import pytest

from backburn.kit.evaluate import compare, evaluate
from tests.kit.evaluate.worlds import ScoredOrchard, choosy, crops, greedy

TRAP = """</title></style>"'><img src=x onerror="document.title='caught'"><b id=caught>&amp;"""


def trapped_step(self, action):
    *outcome, info = ScoredOrchard.step(self, action)
    return *outcome, {"reward_components": {TRAP: info["reward_components"]["crop"]}}


@pytest.mark.slow
def test_the_report_shows_the_figures_and_keeps_names_as_text(page, tmp_path):
    members = {"action_names": ("rest", TRAP), "step": trapped_step, "reward_version": TRAP}
    env = type(TRAP, (ScoredOrchard,), members)
    for name, policy in (("a", choosy), ("b", greedy)):
        evaluate(env, policy, episodes=30, workers=1, out=tmp_path / name)
    report = compare({TRAP: tmp_path / "a", "b": tmp_path / "b"}, out=tmp_path / "both.html")

    page.goto((tmp_path / "a" / "report.html").as_uri())
    assert page.title() == f"choosy on {TRAP}"
    page.goto((tmp_path / "both.html").as_uri())
    assert page.locator("#caught, script").count() == 0
    assert page.locator("#scores tbody th").all_inner_texts() == ["b", TRAP]
    assert page.locator("#components tbody th").all_inner_texts() == [TRAP]
    assert page.locator(".map").last.locator("th").all_inner_texts()[:2] == ["rest", TRAP]
    assert "b is better" in page.inner_text("#differences")

    score, (low, high) = (report["policies"][1][name] for name in ("score", "score_interval"))
    row = page.locator("#scores tbody tr").last
    assert f"{score:.3f} [{low:.3f}, {high:.3f}]" in row.inner_text()
    track, drawn = (row.locator(name).bounding_box() for name in (".track", ".range"))
    assert (drawn["x"] - track["x"]) / track["width"] == pytest.approx(low, abs=0.01)
    assert drawn["width"] / track["width"] == pytest.approx(high - low, abs=0.01)

    offered = crops(30)
    best = ((offered * (offered > 0.5)).sum(axis=1) / offered.sum(axis=1)).argmax()
    shown = page.locator("details").last
    assert "Worst: score 0.000" in shown.locator(".worst").first.inner_text()
    assert f"seed={2**40 + best})" in "".join(shown.locator(".best").all_inner_texts())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [40] * 12

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
