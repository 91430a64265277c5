"""Endpoints that differ from OpenAI's, each as its own documents say."""

import itertools
import json

import pytest

pytest.importorskip("openai")

from backburn.kit.evaluate import RunError
from tests.kit.evaluate.endpoint import endpoint
from tests.kit.evaluate.test_llm import able, key, play  # noqa: F401


def assistants(request):
    return [each for each in request["messages"] if each["role"] == "assistant"]


def completion(message, prompt_tokens=100, **choice):
    choices = [{"message": message, "finish_reason": "stop", **choice}]
    return 200, json.dumps({"choices": choices, "usage": {"prompt_tokens": prompt_tokens}})


@pytest.mark.parametrize(
    "sent",
    [{}, {"reasoning_content": "Hm."}, {"reasoning": "Hm.", "reasoning_details": [{"a": 1}]}],
)
def test_just_the_reasoning_that_was_sent_goes_back(sent):
    with endpoint(lambda request: able(request) | {"reasoning": None} | sent) as server:
        play(server.url, episodes=1)
    earlier = assistants(server.requests[-1])
    assert [{k: v for k, v in each.items() if "reason" in k} for each in earlier] == [sent] * 2


@pytest.mark.parametrize(
    ("refused", "words", "requests"),
    [
        ("max_completion_tokens", "Extra inputs are not permitted", 3),  # Mistral
        ("max_tokens", "Unsupported parameter. Use 'max_completion_tokens' instead.", 4),  # OpenAI
    ],
)
def test_a_reply_is_limited_by_the_name_that_the_server_takes(refused, words, requests):
    with endpoint(lambda r: (400, words) if refused in r else able(r)) as server:
        assert play(server.url, episodes=1)["score"] == 3
    (taken,) = {"max_tokens", "max_completion_tokens"} - {refused}
    assert (len(server.requests), server.requests[-1][taken]) == (requests, 4096)


def test_a_limit_that_passes_the_context_is_dropped_before_any_history():
    words = "This model's maximum context length is 4000 tokens. You requested 4096 output tokens"
    with endpoint(lambda r: (400, words) if "max_tokens" in r else able(r)) as server:
        result = play(server.url, episodes=1)
    assert (result["score"], result["llm"]["history_cuts"]) == (3, 0)
    assert len(assistants(server.requests[-1])) == 2


def test_an_error_within_a_200_is_tried_again_if_it_may_pass():
    faults = itertools.cycle(
        [
            (200, '{"error": {"code": 502, "message": "Provider returned error"}}'),
            completion({"content": "I will"}, finish_reason="error"),
            None,
        ]
    )
    with endpoint(lambda request: next(faults) or able(request)) as server:
        assert play(server.url, episodes=1)["score"] == 3
    with endpoint(lambda _: (200, '{"error": {"code": 402, "message": "No credit"}}')) as server:
        with pytest.raises(RunError, match="No credit"):
            play(server.url, episodes=1)
        assert len(server.requests) == 1


def test_a_template_that_wants_no_user_after_a_tool_gets_the_briefing_in_the_tools_reply():
    def strict(request):
        if ("tool", "user") in itertools.pairwise(each["role"] for each in request["messages"]):
            return 400, "Unexpected role 'user' after role 'tool'"
        return able(request)

    with endpoint(strict) as server:
        assert play(server.url, episodes=1)["score"] == 3
    assert len(server.requests) == 3 + 1


def test_the_result_says_who_cut_the_history():
    def small(request):
        return (400, "context length exceeded") if len(request["messages"]) > 5 else able(request)

    def counting(most):
        def answer(request):
            characters = sum(len(each["content"] or "") for each in request["messages"])
            return completion(
                able(request) | {"content": "word " * 200}, min(characters // 4, most)
            )

        return answer

    for answer, cuts in ((small, (2, 0)), (counting(9999), (0, 0)), (counting(300), (0, 2))):
        with endpoint(answer) as server:
            result = play(server.url, episodes=1, turns=4)
        assert (result["llm"]["history_cuts"], result["llm"]["prompt_cuts"]) == cuts
        assert any("cut" in note for note in result["notes"]) == any(cuts)
