import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.wildfire.text.calls import LONGEST_MESSAGE, read_calls
from backburn.wildfire.text.literals import Reader
from tests.wildfire.text.crowded import call, meadow, turn

ARGUMENTS = '{"unit": "crew", "mission": "attack", "target": "left"}'
SEND = f'{{"name": "dispatch", "arguments": {ARGUMENTS}}}'
WAIT = '{"name": "wait", "arguments": {"minutes": 7}}'
OPENAI = [
    {"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}}
    for name, arguments in (("dispatch", ARGUMENTS), ("wait", '{"minutes": 7}'))
]

# Each sends a crew to attack the left flank, and then waits 7 minutes.
AS_MODELS_WRITE = {
    "fence": f"Here is my plan:\n```json\n[{SEND},\n {WAIT}]\n```\nThat's it!",
    "two fences": f"```\n{SEND}\n```\nthen\n```JSON\n{WAIT}\n```",
    "prose with brackets": f"I'll take {{the flank}} [it's cooler] :) {SEND} and then {WAIT}.",
    "stray brace": f"Plan {{ it's simple\n{SEND}\n{WAIT}",
    "stray quote": f'The 6" hose is no use. {SEND} {WAIT}',
    "thinking": f"<think>Perhaps {WAIT}? No.</think>\n{SEND}\n{WAIT}",
    "thinking opened by the template": f"Perhaps {WAIT}? No.\n</think>\n{SEND}\n{WAIT}",
    "long thinking": f"<think>{'hmm ' * 100_000}</think>{SEND}{WAIT}",
    "tags": f"<tool_call>\n{SEND}\n</tool_call>\n<tool_call>\n{WAIT}\n</tool_call>",
    "openai": json.dumps({"role": "assistant", "content": None, "tool_calls": OPENAI}),
    "openai in prose": f"Calls: {json.dumps(OPENAI)}",
    "anthropic": f'[{{"type": "tool_use", "name": "dispatch", "input": {ARGUMENTS}}}, {WAIT}]',
    "llama": f'<|python_tag|>{{"name": "dispatch", "parameters": {ARGUMENTS}}}; {WAIT}<|eom_id|>',
    "llama tags": f'<function=dispatch>{ARGUMENTS}</function><function=wait>{{"minutes": 7}}',
    "mistral": f'[TOOL_CALLS]dispatch[ARGS]{ARGUMENTS}[TOOL_CALLS]wait[ARGS]{{"minutes": 7}}',
    "react": f"Thought: flank it.\nAction: dispatch\nAction Input: {ARGUMENTS}\n\n{WAIT}",
    "xml": "<function=dispatch>\n<parameter=unit>\ncrew\n</parameter>\n<parameter=target>\nleft\n"
    "</parameter>\n</function>\n<function=wait><parameter=minutes>7</parameter></function>",
    "flat": '{"tool": "dispatch", "unit": "crew", "mission": "attack", "target": "left"}\n'
    '{"action": "wait", "minutes": 7}',
    "keyed": f'{{"reasoning": "wait 5", "dispatch": {ARGUMENTS}, "wait": 7}}',
    "wrapped": f'{{"thoughts": ["wait 5"], "orders": [{SEND}, {WAIT}]}}',
    "nameless": f'[{ARGUMENTS}, {{"minutes": 7}}]',
    "mission as the tool": f'[{{"action": "attack", "unit": "crew", "target": "left"}}, {WAIT}]',
    "namespaces": SEND.replace("dispatch", "functions.dispatch")
    + WAIT.replace("wait", "mcp__backburn__wait"),
    "single quotes": f"[{SEND}, {WAIT}]".replace('"', "'"),
    "curly quotes": "{“name”: “dispatch”, “unit”: “crew”, “target”: “left”}" + WAIT,
    "no quotes": f"[{SEND}, {WAIT}]".replace('"', ""),
    "trailing commas": f"[{SEND}, {WAIT},]".replace("}", ",}"),
    "comments": f'[{SEND}, // it\'s "cool" there\n {WAIT[:-1]} /* then see */}}]',
    "last braces missing": f"{SEND[:-1]}\n{WAIT[:-1]}",
    "last braces missing in tags": f"<tool_call>{SEND[:-1]}</tool_call><tool_call>{WAIT[:-1]}",
    "extra brace": f"{SEND}}}{WAIT}}}",
    "encoded twice": json.dumps(f"[{SEND}, {WAIT}]"),
    "upper case": f"[{SEND}, {WAIT}]".upper(),
    "synonyms": '{"Tool": "send", "Args": {"resource": "Hand Crew", "task": "direct attack", '
    '"location": "the left flank"}} {"name": "hold", "args": {"duration": "7 minutes"}}',
    "number as a string": SEND + WAIT.replace("7", '"7"'),
    "number as a float": SEND + WAIT.replace("7", "7.0"),
    "nulls": SEND + WAIT.replace("7", '7, "until_event": null'),
    "false as a string": SEND + WAIT.replace("7", '7, "until_event": "False"'),
    "python": '[dispatch(unit="crew", mission="attack", target="left"), wait(minutes=7)]',
    "python by position": "```python\ndispatch('crew', 'attack', 'left')  # anchor\nwait(7)\n```",
    "python without a mission": "1. dispatch(crew_1, left)\n2. wait(7)",
    "python after a label": 'Action: dispatch("crew", "attack", "left")\nwait(7)',
    "python with an object": f"dispatch({ARGUMENTS})\ntools.wait(7)",
    "python in strings": '["dispatch(crew, attack, left)", "wait 7"]',
    "a draft in analysis": "<|channel|>analysis<|message|>wait(30)<|end|><|start|>assistant"
    "<|channel|>final<|message|>dispatch(crew, attack, left)\nwait(7)",
    "typed in bold": "1. **Dispatch** crew 1 to attack the left flank.\n2. **Wait** 7 minutes.",
    "typed": "Send crew 1 to attack the left flank.\nWait 7 minutes.",
    "typed as a list": "Wait, the head is hot.\n- crew attack left\n- wait 7",
    "typed on one line": "dispatch crew attack left; wait 7",
}


@pytest.fixture(scope="module")
def env():
    return meadow()


@pytest.mark.parametrize("message", AS_MODELS_WRITE.values(), ids=AS_MODELS_WRITE)
def test_each_way_of_writing_gives_the_same_turn(env, message):
    env.reset(seed=0)
    expected = env.step(f"[{SEND}, {WAIT}]")
    assert expected[4]["minute"] == 8 and "crew 1: attack left" in expected[4]["replies"][0]
    env.reset(seed=0)
    assert env.step(message) == expected


@pytest.mark.parametrize(
    ("message", "minute", "told"),
    [
        ('I should not dispatch("crew","attack","head") yet.', 0, "dispatch("),
        ("I will dispatch(crew, attack, left) and then wait(7).", 0, "wait(7)"),
        (f"I could wait(30), but no.\n{WAIT}", 7, "wait(30)"),
        (f"Send crew 1 to attack the left flank.\n{WAIT}", 7, "Send crew 1"),
        (f'[{{"unit": "crew"}}, {WAIT}]', 7, "crew"),
        ("The head is hot.\nWait.\nIs it?", 0, "Wait."),
        ('{"name":"wait","arguments":{"seconds":60}}', 0, 'no such argument as "seconds"'),
    ],
)
def test_what_is_not_run_is_named(env, message, minute, told):
    env.reset(seed=0)
    info = env.step(message)[4]
    assert info["minute"] == minute and info["refused"]
    assert any(reply.startswith("Refused") and told in reply for reply in info["replies"])


def test_the_first_rule_still_reads_as_old_transcripts_need():
    sentence = 'I should not dispatch("tanker","attack","head") yet.'
    assert [(each.name, each.fault) for each in read_calls(sentence, rule=1)] == [("dispatch", "")]


@pytest.mark.parametrize(
    "arguments",
    [
        {"target": "r12c7"},
        {"target": "R12 C7"},
        {"target": "(12, 7)"},
        {"target": "row 12, column 7"},
        {"target": [12, "7"]},
        {"target": {"row": 12.0, "col": 7}},
        {"row": "12", "column": 7},
        {"target": "cell", "x": 7, "y": 12},
    ],
    ids=str,
)
def test_each_way_of_writing_a_cell(env, arguments):
    env.reset(seed=0)
    info = turn(env, call("dispatch", unit="crew", mission="Burn_Out", **arguments))[4]
    assert "burn out r12c7" in info["replies"][0]


def test_a_cell_by_position(env):
    for message in ("inspect(12, 7)", "inspect((12, 7))", "inspect 12 7", "look at r12c7"):
        assert env.step(message)[4]["replies"][0].startswith("r12c7: grass")


@pytest.mark.parametrize(
    ("message", "fault"),
    [
        ("", "missing"),
        ("[]", "missing"),
        ("I would rather not dispatch anyone, nor wait.", "missing"),
        ("Wait, that cannot be right", "missing"),
        ('{"name": "Ranch", "value": 2}', "missing"),
        (f"<think>I might say {WAIT}", "missing"),
        ('{"name": "wait", "arguments": {"minutes": 1', "unfinished"),
        ('{"name": "wait", "argum', "unfinished"),
        ("wait(minutes=1", "unfinished"),
        ('{"name": "pray", "arguments": {"minutes": 5}}', "unknown"),
        ('{"name": "", "arguments": ""}', "unknown"),
        ('{"action": "pray"}', "unknown"),
        (WAIT + " " * LONGEST_MESSAGE, "too long"),
    ],
    ids=lambda value: value[:40],
)
def test_what_is_no_call_is_not_taken_for_one(message, fault):
    assert [each.fault for each in read_calls(message)] == [fault]


def test_a_briefing_echoed_back_gives_no_order(env):
    briefing, _ = env.reset(seed=0)
    assert [each.fault for each in read_calls(briefing)] == ["missing"]


@pytest.mark.parametrize(
    "piece",
    ["{", "[", '{"a":', "wait(", '{"', "{“", "{/*", "<think>", "</think>{", "a", "{ ", "1 "],
)
def test_hostile_messages_are_read_once(piece, monkeypatch):
    """Work is counted, not timed: the characters that the reader's patterns take."""
    taken, take = [0], Reader._take

    def counting(reader, pattern):
        match = take(reader, pattern)
        taken[0] += 1 + (len(match[0]) if match else 0)
        return match

    monkeypatch.setattr(Reader, "_take", counting)
    for length in (LONGEST_MESSAGE, 1_000_000):
        taken[0] = 0
        assert all(each.fault for each in read_calls(piece * (length // len(piece))))
        assert taken[0] < 10 * LONGEST_MESSAGE


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=6,
)
SLOTS = st.sampled_from(["unit", "mission", "target", "row", "column", "minutes", "until_event"])
WORDS = st.sampled_from(["crew", "engine 1", "attack", "head", "S1", "r3c3", "wait", "<think>"])
CALLS = st.builds(
    lambda name, arguments: {"name": name, "arguments": arguments},
    st.sampled_from(["dispatch", "recall", "inspect", "forecast", "wait"]) | st.text(max_size=8),
    st.dictionaries(SLOTS, WORDS | VALUES, max_size=4) | WORDS | VALUES,
)


@given(st.lists(CALLS, min_size=1, max_size=4))
def test_each_call_of_a_list_gets_one_reply_whatever_its_arguments(env, calls):
    env.reset(seed=0)
    assert len(env.step(json.dumps(calls))[4]["replies"]) == len(calls)


PIECES = st.sampled_from([SEND, WAIT, *"{}[]()\"':,\n\\", "wait", "recall", "crew", "</think>"])


@given(st.lists(PIECES | st.text(st.characters(exclude_categories=()), max_size=6)).map("".join))
def test_any_text_is_answered(env, message):
    env.reset(seed=0)
    assert env.action_space.contains(message)
    briefing, _, _, _, info = env.step(message)
    assert info["replies"] and briefing.encode() and env.observation_space.contains(briefing)
    assert info["minute"] == 0 or info["refused"] < len(info["replies"])
