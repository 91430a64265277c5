import inspect

import gymnasium as gym
import pytest

from backburn.adapters.game import OVER
from backburn.adapters.trl import Wildfire, prompts
from backburn.kit.core.seeds import EVALUATION_BASE
from backburn.kit.errors import InputError
from backburn.wildfire.text.calls import read_calls

pytestmark = pytest.mark.slow

EASY = "backburn/Wildfire-Easy-v1"


def test_transformers_types_the_tools_as_the_text_view_does():
    utils = pytest.importorskip("transformers.utils")
    methods = dict(inspect.getmembers(Wildfire(), inspect.ismethod))
    public = {name for name in methods if name[0] != "_"} - {"reset", "get_reward"}
    tools = {tool["name"]: tool for tool in gym.make(EASY, actions="text").unwrapped.tools}
    assert public == tools.keys()
    for name, tool in tools.items():
        ours = utils.get_json_schema(methods[name])["function"]["parameters"]["properties"]
        theirs = tool["parameters"]["properties"]
        assert {k: v["type"] for k, v in ours.items()} == {k: v["type"] for k, v in theirs.items()}


def test_doctrine_earns_its_score_one_call_at_a_time():
    env, fire = gym.make(EASY, actions="text"), Wildfire()
    doctrine = env.unwrapped.make_policy("doctrine")
    briefing, info = env.reset(seed=3)
    assert fire.reset(**prompts(1, 3)[0]) == f"{env.unwrapped.instructions}\n\n{briefing}"
    ended = False
    while not ended:
        action = doctrine(briefing, info)
        briefing, _, terminated, truncated, info = env.step(action)
        ended = terminated or truncated
        for call in read_calls(action):
            said = getattr(fire, call.name)(**call.arguments)
            assert call.name != "dispatch" or "INCIDENT" not in said
    assert said.endswith(OVER) and fire.wait() == OVER
    assert fire.get_reward() == env.unwrapped.score().score > 0


def test_stopping_early_earns_what_waiting_does():
    quitter, waiter = Wildfire(), Wildfire()
    for fire in (quitter, waiter):
        fire.reset(seed=3)
        fire.dispatch("helicopter", "attack", "head")
    while not waiter.wait(120).endswith(OVER):
        pass
    assert quitter.get_reward() == pytest.approx(waiter.get_reward()) != 0


@pytest.mark.parametrize("seed", [None, EVALUATION_BASE])
def test_a_row_needs_a_training_seed(seed):
    with pytest.raises(InputError, match="seed"):
        Wildfire().reset(seed=seed)
