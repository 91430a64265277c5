import json

import gymnasium as gym
import pytest

from backburn.suites.suite import Suite
from backburn.wildfire.text.calls import read_calls

pytestmark = pytest.mark.slow

FIRST = Suite.named("command-v1", "short").incidents[0]


@pytest.fixture
def evaluated(tmp_path, monkeypatch):
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai import model

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def run(replies, **options):
        def answer(*_):
            reply = next(replies)
            if isinstance(reply, str):
                output = model.ModelOutput.from_content("mock", reply)
            else:
                output = model.ModelOutput.for_tool_call("mock", reply.name, reply.arguments)
            output.usage = model.ModelUsage()  # or the mock fetches a tokenizer to count with
            return output

        mock = model.get_model("mockllm/model", custom_outputs=answer, memoize=False)
        (log,) = inspect_ai.eval(
            "backburn/command", mock, limit=1, log_dir=str(tmp_path), display="none", **options
        )
        assert log.status == "success", log.error
        return log.samples[0], {k: v.value for k, v in log.results.scores[0].metrics.items()}

    return run


def doctrines_turns():
    env = gym.make(FIRST.env, actions="text")
    doctrine = env.unwrapped.make_policy("doctrine")
    briefing, info = env.reset(seed=FIRST.seed)
    while True:
        yield (action := doctrine(briefing, info))
        briefing, _, _, _, info = env.step(action)


@pytest.mark.parametrize("by_tools", [True, False])
def test_a_model_that_plays_as_doctrine_gets_its_shipped_score(evaluated, by_tools):
    turns = doctrines_turns()
    sample, metrics = evaluated((c for t in turns for c in read_calls(t)) if by_tools else turns)
    assert metrics["score"] == pytest.approx(FIRST.built_in["doctrine"].score, abs=1e-5)
    assert metrics["score"] == pytest.approx(metrics["doctrine"], abs=1e-5)
    assert str(FIRST.seed) not in json.dumps([each.text for each in sample.messages])
    offered = {tool.name for event in sample.events for tool in getattr(event, "tools", ())}
    assert offered == {"dispatch", "recall", "inspect", "forecast", "wait"}


def test_a_model_that_is_stopped_gets_what_the_fire_then_does(evaluated):
    assert evaluated(iter(["I give up."] * 9), message_limit=6)[1]["score"] == 0
