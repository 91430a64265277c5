import copy
import json

import gymnasium as gym
import pytest

from backburn.kit.errors import InputError
from backburn.kit.evaluate import compare, evaluate
from tests.kit.evaluate.worlds import Orchard, ScoredOrchard, choosy, crops, greedy


def judged(policy=greedy, env=ScoredOrchard, episodes=30, **options):
    return evaluate(env, policy, episodes=episodes, workers=1, **options)


def edited(**members):
    return type("ScoredOrchard", (ScoredOrchard,), members)


def doubled(make):
    return lambda: gym.wrappers.TransformReward(make(), lambda reward: 2 * reward)


@pytest.fixture(scope="module")
def usual():
    return judged()


def test_a_real_difference_is_clear_and_as_large_as_it_should_be(usual):
    report = compare([judged(choosy), usual])
    offered = crops(30)
    (pair,) = report["differences"]
    assert [row["policy"] for row in report["policies"]] == ["greedy", "choosy"]
    assert pair["score"] == pytest.approx(offered[offered <= 0.5].sum() / offered.sum())
    assert (pair["clear"], pair["verdict"]) == (True, "greedy is better")
    assert pair["ties"] == (offered > 0.5).all(axis=1).sum() == 30 - pair["wins"]


def test_equally_good_policies_show_no_clear_difference():
    def digit(place):
        return lambda observation: int(observation[0] * 10**place) % 2

    (pair,) = compare({"a": judged(digit(5)), "b": judged(digit(6))})["differences"]
    assert pair["score_interval"][0] < 0 < pair["score"] < pair["score_interval"][1]
    assert pair["verdict"] == "no clear difference"


def test_three_wins_are_not_yet_clear():
    (pair,) = compare([judged(episodes=3), judged("idle", episodes=3)])["differences"]
    assert (pair["wins"], pair["clear"]) == (3, False)


def late_frost(self, action):
    observation, *rest = Orchard.step(self, action)
    return observation * (0.9 if self.day == 2 else 1), *rest


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"env": Orchard}, "worlds: the environment is ScoredOrchard against Orchard"),
        ({"arguments": {"days": 5}}, "worlds: the argument days is 4 against 5"),
        ({"env": edited(revision=2)}, "worlds: the revision is null against 2"),
        ({"env": edited(step=late_frost)}, "worlds: the dynamics differ: probe 0 takes another"),
        ({"env": lambda: gym.wrappers.TimeLimit(ScoredOrchard(), 2)}, "the time limit is null"),
        ({"env": lambda: gym.wrappers.StickyAction(ScoredOrchard(), 0.1)}, "wrappers.*Sticky"),
        ({"env": edited(score=lambda self: 1)}, 'evaluators: .* measure is "ratio" against "mean"'),
        ({"max_steps": 2}, "evaluators: episodes were stopped at 10,000 steps against 2"),
        ({"seed": 1}, "seeds: --seed 0 --episodes 30 against --seed 1 --episodes 30"),
        ({"episodes": 31}, "seeds: .* against --seed 0 --episodes 31"),
    ],
)
def test_what_differs_is_refused_by_name(usual, options, named):
    with pytest.raises(InputError, match=f"result 1 and result 2 .*{named}"):
        compare([usual, judged(**options)])


def test_another_rule_of_scoring_is_another_evaluator():
    results = [judged(env=edited(score=lambda self, k=k: k * self.picked)) for k in (1, 2)]
    with pytest.raises(InputError, match=r"evaluators: score\(\) gives"):
        compare(results)


def test_an_edited_file_is_named_and_a_moved_one_is_the_same(tmp_path):
    def reading(name, text):
        path = tmp_path / name / "soil.txt"
        path.parent.mkdir()
        path.write_text(text)
        return judged(env=lambda: (path.read_text(), ScoredOrchard())[1], episodes=2)

    first = reading("a", "clay")
    assert compare([first, reading("b", "clay")])["differences"][0]["ties"] == 2
    with pytest.raises(InputError, match=r"the file soil\.txt differs"):
        compare([first, reading("c", "sand")])


@pytest.mark.parametrize("arguments", [{"days": 4}, {"scaled": True}, {"render_mode": "rgb_array"}])
def test_a_view_or_a_spelt_out_default_is_the_same_world(usual, arguments):
    report = compare([usual, judged(arguments=arguments)])
    assert (report["differences"][0]["return"], report["notes"]) == (0, [])
    assert [row["policy"] for row in report["policies"]] == [
        "greedy (result 1)",
        "greedy (result 2)",
    ]


def test_under_two_rewards_scores_compare_and_returns_do_not(usual):
    report = compare([usual, judged(choosy, doubled(ScoredOrchard))])
    assert (report["differences"][0]["clear"], report["differences"][0]["return"]) == (True, None)
    assert "returns of greedy and choosy cannot be compared" in report["notes"][0]


def test_with_no_score_the_reward_is_the_evaluator():
    def dearer(self, action):
        self.wage = 0.3
        return Orchard.step(self, action)

    for env, named in (
        (doubled(Orchard), "the reward's wrappers"),
        (type("Orchard", (Orchard,), {"step": dearer}), "the reward gives"),
        (type("Orchard", (Orchard,), {"reward_version": "2"}), 'version is null against "2"'),
    ):
        with pytest.raises(InputError, match=f"judged by return, and .*{named}"):
            compare([judged(env=Orchard), judged(env=env)])


def test_another_processors_last_digits_are_the_same_world(usual):
    other = copy.deepcopy(usual)
    for probe in other["lock"]["probes"]:
        for view in (*probe["views"].values(), probe["path"]):
            view["obs"][0] *= 1 + 2e-6
    assert compare([usual, other])["differences"][0]["score"] == 0


def test_saved_results_compare_as_they_did_in_memory(usual, tmp_path):
    judged(out=tmp_path / "a")
    judged(choosy, out=tmp_path / "b.json")
    (tmp_path / "b.json").write_text((tmp_path / "b.json").read_text(), "utf-16", newline="\r\n")
    assert compare([tmp_path / "a", tmp_path / "b.json"]) == compare([usual, judged(choosy)])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda r: r.update(version=2), "version: 2 is unknown"),
        (lambda r: r.pop("format"), "format: it is not a backburn-result"),
        (lambda r: r["per_episode"][3].update(score=float("nan")), r"per_episode\.3\.score"),
        (lambda r: r["per_episode"][0].pop("numerator"), "lacks its numerator"),
        (lambda r: r["actions"].update(steps=[]), r"actions\.steps"),
        (lambda r: r.update(frames={"1": 'x" onerror="'}), r"frames\.1"),
    ],
)
def test_a_damaged_result_is_named_with_its_field(usual, tmp_path, damage, message):
    damaged = copy.deepcopy(usual)
    damage(damaged)
    (tmp_path / "bad.json").write_text(json.dumps(damaged))
    with pytest.raises(InputError, match=rf"bad\.json: .*{message}"):
        compare([usual, tmp_path / "bad.json"])


def test_one_result_is_not_a_comparison(usual):
    for results in (usual, [usual], "a.json"):
        with pytest.raises(InputError, match="two or more"):
            compare(results)
