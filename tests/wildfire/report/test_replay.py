"""The replay page, in a real browser, against the same episode played by hand."""

import json
import re

import gymnasium as gym
import numpy as np
import pytest

from backburn.kit.errors import InputError
from backburn.wildfire.report.inputs import Inputs
from backburn.wildfire.report.run import run_incident
from backburn.wildfire.task.snapshot import snapshot
from backburn.wildfire.view.captions import DOING
from tests.wildfire.land.maps import write_tif

HARD = "backburn/Wildfire-Hard-v0"
HTML = '</script><img src=x onerror="window.hacked=1"><b>bold</b> &amp; <!-- $data ${x} \u2028é🔥'
PIXELS = """([name, points]) => {
  const pen = document.querySelector(`#${name} canvas`).getContext("2d");
  return points.map(([x, y]) => [...pen.getImageData(x, y, 1, 1).data.slice(0, 3)]);
}"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr("backburn.kit.core.animation.Reel.write", lambda *_: None)

    def command(name=HARD, *, policy=None, seed=None, transcript=None, **arguments):
        inputs = Inputs(arguments=arguments)
        out = tmp_path / "out"
        return run_incident(name, inputs, policy=policy, seed=seed, transcript=transcript, out=out)

    return command


def visit(page, tmp_path):
    page.set_default_timeout(300_000)
    page.goto((tmp_path / "out" / "replay.html").as_uri())
    page.wait_for_selector("body[data-minute]")


def data_of(tmp_path):
    text = (tmp_path / "out" / "replay.html").read_text(encoding="utf-8")
    return json.loads(re.search('application/json">(.*?)</script>', text)[1])


def by_hand(policy_name, seed, **arguments):
    """The scene and the summed components at each minute."""
    env = gym.make(HARD, **arguments).unwrapped
    observation, info = env.reset(seed=seed)
    policy, ended, sums = env.make_policy(policy_name), False, info["reward_components"]
    minutes = [(snapshot(env._incidents, 0), sums)]
    while not ended:
        observation, _, terminated, truncated, info = env.step(policy(observation, info))
        sums = {name: sums[name] + paid for name, paid in info["reward_components"].items()}
        minutes.append((snapshot(env._incidents, 0), sums))
        ended = terminated or truncated
    return minutes


def saved(tmp_path, **fields):
    transcript = {
        "format": "backburn-transcript",
        "version": 1,
        "env": HARD,
        "arguments": {"actions": "text", "minutes": 20},
        "seed": 2**60 + 1,
        "model": "a model",
        "actions": ['{"name": "wait", "arguments": {"minutes": 20}}'],
        "words": ["Holding."],
    }
    (path := tmp_path / "0.json").write_text(json.dumps(transcript | fields))
    return path


@pytest.mark.slow
def test_the_slider_shows_each_minute_as_it_was(run, page, tmp_path):
    summary = run(seed=3, minutes=120)
    played = {
        "fought": by_hand("doctrine", 3, minutes=120),
        "twin": by_hand("idle", 3, minutes=120),
    }
    visit(page, tmp_path)
    assert page.inner_text("#score") == f"{summary['score']:.3f}"

    for minute in (0, 45, len(played["fought"]) - 1, 10):
        page.fill("#time", str(minute))
        for name, minutes in played.items():
            scene = minutes[minute][0]
            caption = page.inner_text(f"#{name} figcaption")
            assert float(caption.split()[0]) == pytest.approx(scene.area_burned, abs=0.5)
            assert f"cost ${scene.cost:,.0f} " in caption
        scene, sums = played["fought"][minute]
        assert page.inner_text("#clock") == "{:02}:{:02}".format(*divmod(int(scene.clock), 60))
        for name, paid in sums.items():
            shown = page.inner_text(f"[data-component={name}]")
            assert float(shown) == pytest.approx(paid, abs=6e-4)

    final = played["twin"][-1][0]
    arrival = final.arrival - (final.now - final.minute)
    cells = np.argwhere((arrival > 5) & (arrival < 110)).tolist()
    cells = [cell for cell in cells if tuple(cell) not in {each.cell for each in final.structures}]
    points = [
        [int((column + 0.5) * 640 / 25), int((row + 0.5) * 640 / 25)] for row, column in cells
    ]
    page.fill("#time", "0")
    green = np.array(page.evaluate(PIXELS, ["twin", points]))
    page.fill("#time", "60")
    changed = np.abs(page.evaluate(PIXELS, ["twin", points]) - green).max(axis=1) > 10
    late = arrival[tuple(np.transpose(cells))] - 60
    assert (late < -4).sum() > 3 and (late > 4).sum() > 3
    assert changed[late < -4].all() and not changed[late > 4].any()

    page.fill("#time", page.get_attribute("#time", "max"))
    for name, key in (("fought", "loss"), ("twin", "twin_loss")):
        assert page.inner_text(f"#{name} figcaption").endswith(f"loss ${summary[key]:,.0f}")
    assert page.evaluate(PIXELS, ["twin", points]) != page.evaluate(PIXELS, ["fought", points])

    spells = page.locator("#fleet title").all_text_contents()
    assert len(spells) > len(final.units)
    for spell in spells:
        label, doing, start, end = re.match(
            r"(.*): ([a-z ]+\b).*minute (\d+) to (\d+)", spell
        ).groups()
        unit = [each["label"] for each in data_of(tmp_path)["units"]].index(label)
        for scene, _ in played["fought"][int(start) : int(end)]:
            assert DOING[scene.units[unit].phase] == doing.strip()

    page.locator("#turns li").nth(2).click()
    assert "minute 2 " in page.inner_text("#turns .current")
    page.click("#play")
    page.wait_for_selector("body:not([data-minute='2'])")
    assert int(page.input_value("#time")) > 2


@pytest.mark.slow
def test_names_and_words_with_html_stay_text(run, page, tmp_path):
    write_tif(tmp_path / "land.tif", *(np.full((20, 30), n) for n in (1000, 0, 0, 102, 0, 0, 0, 0)))
    title = "</title></script><i>Oak</i> & Elm"
    (tmp_path / "fire.toml").write_text(
        f"version = 1\nname = '{title}'\nminutes = 20\nignitions = [[9, 9]]\n"
        '[landscape]\nfile = "land.tif"\n'
    )
    dispatch = {"name": "dispatch", "arguments": {"unit": "helicopter", "target": "head"}}
    actions = [json.dumps(dispatch), '{"name": "<b>x</b>"}', '{"name": "wait", "minutes": 60}']
    path = saved(
        tmp_path,
        env="backburn/Wildfire-v0",
        arguments={"actions": "text", "scenario": "fire.toml"},
        model="<u>model</u>",
        actions=actions,
        words=[HTML, "", "\ud83d" + "long " * 9000],
    )
    summary = run(None, transcript=path)
    assert (summary["notes"], summary["steps"], summary["minutes"]) == ([], 3, 20)
    visit(page, tmp_path)

    assert (page.title(), page.inner_text("h1")) == (f"Replay: {title}", title)
    assert page.inner_text("#run").endswith(f"policy <u>model</u>, seed {2**60 + 1}")
    assert page.locator(".words").first.text_content() == HTML
    assert page.locator(".words").last.text_content().endswith("more characters]")
    assert re.fullmatch(r"Helicopter 1: attack at row \d+, column \d+", page.inner_text(".order"))
    assert "Refused" in page.locator("#turns li").nth(1).inner_text()
    assert page.locator("#turns b, #turns img, header i, header u").count() == 0
    assert page.evaluate("window.hacked") is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        {"actions": "text"},
        {"actions": "grid", "policy": "random"},
        {"wait_minutes": 7, "policy": "random"},
        {"spread": "alexandridis"},
        {"name": "backburn/Wildfire-Large-v0"},
    ],
)
def test_the_page_ends_on_the_scores_own_losses_in_every_view(run, tmp_path, arguments):
    summary, data = run(seed=1, minutes=70, **arguments), data_of(tmp_path)
    assert data["fought"]["totals"][-1][3] == round(summary["loss"])
    assert data["twin"]["totals"][-1][3] == round(summary["twin_loss"]) != round(summary["loss"])
    assert sum(paid[-1] for paid in data["paid"].values()) == pytest.approx(
        summary["return"], abs=1e-3
    )
    assert (tmp_path / "out" / "replay.html").stat().st_size < 600_000


@pytest.mark.slow
def test_the_longest_name_of_a_class_is_shown_whole(run, page, tmp_path):
    run(policy="doctrine", task={"classes": {"wide_mower_mammoth_w": {"like": "dozer"}}})
    visit(page, tmp_path)
    label = page.locator("#fleet text", has_text="Wide mower mammoth w 1").bounding_box()
    assert label["x"] >= page.locator("#fleet").bounding_box()["x"]
    assert "wide mower mammoth w" in page.inner_text("#map-key")


def test_a_wide_fire_is_sent_in_blocks_that_hold_their_first_arrival(run, tmp_path, monkeypatch):
    monkeypatch.setattr("backburn.wildfire.report.replay.page.MOST_ACROSS", 9)
    run(policy="idle", seed=3, minutes=60)
    twin, scene = data_of(tmp_path)["twin"], by_hand("idle", 3, minutes=60)[-1][0]
    padded = np.pad(scene.arrival - (scene.now - 60), (0, 2), constant_values=np.inf)
    first = padded.reshape(9, 3, 9, 3).min(axis=(1, 3)).ravel()
    sent = dict(zip(np.cumsum(twin["gaps"]).tolist(), np.divide(twin["tenths"], 10), strict=True))
    by_then = {block: minute for block, minute in sent.items() if minute <= 60}
    assert by_then == pytest.approx({n: first[n] for n in np.flatnonzero(first <= 60)}, abs=0.11)


def test_a_text_policys_words_are_its_actions(run, tmp_path):
    said = 'Nothing to do <yet>.\n{"name": "wait", "arguments": {"minutes": 5}}'
    (tmp_path / "talker.py").write_text(f"def talk(briefing):\n    return {said!r}\n")
    run(policy=f"{tmp_path}/talker.py:talk", actions="text", minutes=10)
    turns = data_of(tmp_path)["turns"]
    assert [(turn["from"], turn["to"], turn["words"]) for turn in turns] == [
        (0, 5, said),
        (5, 10, said),
    ]


def test_a_transcript_gets_the_score_that_it_got_when_it_was_played(run, tmp_path):
    env = gym.make(HARD, actions="text", minutes=60).unwrapped
    observation, info = env.reset(seed=2**40)
    doctrine, actions, ended = env.make_policy("doctrine"), [], False
    while not ended:
        actions.append(doctrine(observation, info))
        observation, _, terminated, truncated, info = env.step(actions[-1])
        ended = terminated or truncated
    fields = {"seed": 2**40, "arguments": {"actions": "text", "minutes": 60}, "words": []}
    summary = run(None, transcript=saved(tmp_path, actions=actions, **fields))
    assert (summary["score"], summary["notes"]) == (env.score().score, [])

    summary = run(None, transcript=saved(tmp_path, actions=actions[:1], **fields))
    assert summary["ending"] == "stopped" and "this episode goes on" in summary["notes"][0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"version": 3}, "version: 3 is unknown"),
        ({"format": "other"}, "format"),
        ({"seed": -1}, "seed"),
        ({"seed": "7"}, "seed"),
        ({"actions": []}, "actions"),
        ({"actions": [3]}, "actions.0"),
        ({"words": ["one", "two"]}, "words: there are 2 for 1 actions"),
        ({"env": "theirs.py:Env"}, "could run code"),
        ({"env": "backburn/../theirs.py:Env"}, "could run code"),
        ({"arguments": {}}, "takes no text"),
        ({"arguments": {"actions": "text", "sprad": 1}}, "did you mean 'spread'"),
        ({"arguments": {"landscape": "/vsimem/land.tif"}}, "arguments.landscape: .* is no file"),
    ],
)
def test_a_bad_transcript_is_named_with_its_field(run, tmp_path, fields, message):
    with pytest.raises(InputError, match=f"0.json: .*{message}"):
        run(None, transcript=saved(tmp_path, **fields))
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "policy", "actions"),
    [("Outbreak", "doctrine", "tactical"), ("Hard", "random", "grid"), ("Large", "blind", "text")],
)
def test_a_v1_episode_is_retraced_to_the_same_loss(run, tmp_path, name, policy, actions):
    options = {"policy": policy, "actions": actions, "minutes": 300, "seed": 1}
    summary = run(f"backburn/Wildfire-{name}-v1", **options)
    data = data_of(tmp_path)
    assert data["fought"]["totals"][-1][3] == pytest.approx(summary["loss"], abs=1)
    assert data["twin"]["totals"][-1][3] == pytest.approx(summary["twin_loss"], abs=1)
    assert data["reports"] and (max(data["nights"]) == 1) == (name == "Large")


@pytest.mark.parametrize("version", ["v0", "v1"])
@pytest.mark.parametrize("none", [{"structures": []}, {"fleet": {}}])
def test_an_incident_with_no_structures_or_no_units_is_retraced(run, tmp_path, version, none):
    summary = run(f"backburn/Wildfire-Easy-{version}", policy="doctrine", minutes=20, **none)
    assert data_of(tmp_path)["fought"]["totals"][-1][3] == pytest.approx(summary["loss"], abs=1)
