"""Exports, through the chat templates of real models as TRL ships them."""

import json
from importlib import resources

import pytest

from backburn.kit.errors import InputError
from tests.wildfire.text.test_transcripts import export

HARD = "backburn/Wildfire-Hard-v0"


def calls_of(samples):
    messages = (message for sample in samples for message in sample["messages"])
    return [call["function"] for message in messages for call in message.get("tool_calls", ())]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    out = tmp_path_factory.mktemp("samples") / "games.jsonl"
    return lambda *options: export(out, "--episodes", "1", *options, env=HARD)[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "template",
    ["qwen2_5", "qwen3", "gptoss", "llama3_1", "glm4moe", "mistral_medium_3_5", "gemma4"],
)
def test_a_template_shows_each_call_and_briefing_once_encoded(exported, template):
    templates = pytest.importorskip("transformers.utils.chat_template_utils")
    pytest.importorskip("trl")
    text = (resources.files("trl") / "chat_templates" / f"{template}.jinja").read_text("utf-8")
    (sample,) = exported("--format", "transformers", "--one-call")
    (shown,), _ = templates.render_jinja_template(
        [sample["messages"]], sample["tools"], chat_template=text, bos_token="", eos_token=""
    )
    orders = [call["arguments"] for call in calls_of([sample]) if call["name"] == "dispatch"]
    assert len(orders) > 1 and all(each["target"] in shown for each in orders)
    assert '\\"unit\\"' not in shown
    assert shown.count("INCIDENT at") == sample["metadata"]["turns"]


def test_every_layout_has_the_same_calls(exported):
    plain = [call | {"arguments": json.loads(call["arguments"])} for call in calls_of(exported())]
    samples = exported("--format", "transformers", "--one-call", "--max-tokens", "6000")
    assert calls_of(samples) == plain and len(samples) > 1
    for number, sample in enumerate(samples):
        roles = [message["role"] for message in sample["messages"]]
        assert (roles[:2], roles[-1], roles.count("user")) == (["system", "user"], "assistant", 1)
        assert all(len(each.get("tool_calls", ())) <= 1 for each in sample["messages"])
        assert sample["metadata"]["part"] == number


def test_a_length_that_no_turn_fits_is_refused(exported):
    with pytest.raises(InputError, match="--max-tokens: the instructions, the tools and one turn"):
        exported("--max-tokens", "500")
