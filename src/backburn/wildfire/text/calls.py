"""Finding the calls in a model's reply.

A call runs if it is JSON, a chat template's tool call, or a function alone on its line; failing
those, so does each line that is one order in words. Thinking is skipped, and anything else that
looks like a call is refused by name.
"""

import json
import re
from collections.abc import Collection
from dataclasses import replace

from backburn.wildfire.text import notations
from backburn.wildfire.text.first_rule import calls_by_first_rule
from backburn.wildfire.text.literals import Reader
from backburn.wildfire.text.notations import Call
from backburn.wildfire.text.vocabulary import TOOLS, class_named, key

RULE = 2  # transcripts record it
LONGEST_MESSAGE = 20_000  # characters, thinking aside
_MOST_IDLE_BRACES = 60  # that open no call; the rest of the message is then left unread
_MOST_NOT_RUN = 3  # that are named

_THINKING = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>|\[(/?)THINK\]", re.I)
_ANALYSIS = re.compile(r"<\|channel\|>analysis<\|message\|>.*?(?:<\|end\|>|\Z)", re.S)
_OF_TEMPLATES = re.compile(
    r"<\|start\|>assistant|<\|channel\|>final|<\|\w{1,30}\|>|</?tool_\w{1,20}>|\[TOOL_CALLS\]"
)
_LABEL = r"(?:(?:action|order|command|call|step)s? ?\d*[* ]*:)"
_MARKS_BEFORE = re.compile(rf"[\W\d_]*(?:{_LABEL}[\W\d_]*)?(?:[a-z]\w*\.)?", re.I)
_MUSING = re.compile(r"(?!wait\Z|(?i:forecast))\w+\W*")  # "Wait." is a second thought, not an order
_MARKS_AFTER = re.compile(r"\W*?(?:(?:#|//).*)?")


def read_calls(message: str, classes: Collection[str] = (), rule: int = RULE) -> list[Call]:
    """The calls in order, then what is not to be run. A message with neither gives one fault.

    An order in plain words is told by its unit, so it needs the names of the task's `classes`.
    """
    try:
        whole = json.loads(message) if len(message) <= LONGEST_MESSAGE else None
    except (ValueError, RecursionError):
        whole = None
    unread: list[object] = []
    if isinstance(whole, dict | list) and (calls := list(notations.calls_in(whole, classes))):
        unread += notations.unread_in(whole, classes)
    else:
        spoken = _without_thinking(whole if isinstance(whole, str) else message)
        spoken = spoken if rule == 1 else _ANALYSIS.sub("\n", spoken)
        if len(spoken) > LONGEST_MESSAGE:
            return [Call("", fault="too long")]
        calls = (
            calls_by_first_rule(spoken, classes) if rule == 1 else _scan(spoken, classes, unread)
        )
    if rule == 1:
        calls, unread = [replace(call, surplus=()) for call in calls], []
    calls += [Call(str(text).strip(), fault="not run") for text in unread[:_MOST_NOT_RUN]]
    return calls or [Call("", fault="missing")]


def _without_thinking(message: str) -> str:
    """A chat template may open the thought itself, and a thought that was cut off never closes."""
    kept: list[str] = []
    start, thinking = 0, False
    for tag in _THINKING.finditer(message):
        closes = bool(tag[1] or tag[2])
        if not thinking and not closes:
            kept.append(message[start : tag.start()])
        start, thinking = tag.end(), not closes
    return "".join(kept) + ("" if thinking else message[start:])


def _scan(spoken: str, classes: Collection[str], unread: list[object]) -> list[Call]:
    text = notations.xml_as_objects(spoken)
    reader, idle_braces = Reader(text), 0
    placed: list[tuple[int, Call]] = []
    functions: list[tuple[Call, int, int]] = []
    spans = []
    while opening := notations.OPENING.search(text, reader.position):
        before = text[max(reader.position, opening.start() - 60) : opening.start()]
        reader.position = opening.end()
        if opening[1] is None:
            fields = reader.fields("}")
            named = list(notations.calls_in(fields, classes))
            found = named or notations.nameless(fields, before)
            placed += [(opening.start(), call) for call in found]
            if named or not found:
                unread += (
                    text[opening.start() : reader.position] if part is fields else part
                    for part in notations.unread_in(fields, classes)
                )
            if (idle_braces := idle_braces + (not found)) > _MOST_IDLE_BRACES:
                unread.append(text[reader.position :])
                reader.position = len(text)
        elif notations.is_tool(opening[1]):
            call = notations.make_call(opening[1], reader.fields(")"))
            functions.append((call, opening.start(), reader.position))
        else:
            continue
        spans.append((opening.start(), reader.position))

    prose = _blanked(text, spans)
    for call, start, end in functions:
        if _is_alone(prose, start, end):
            placed.append((start, call))
        else:
            unread.append(text[start:end])
    calls = [call for _, call in sorted(placed, key=lambda pair: pair[0])]
    return calls + _in_words(prose, classes, unread, may_run=not calls)


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """With NULs in place of the calls, and line breaks in place of a template's tokens."""
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], "\0" * (end - start)]
        done = end
    return _OF_TEMPLATES.sub(lambda token: "\n" * len(token[0]), "".join(pieces) + text[done:])


def _is_alone(prose: str, start: int, end: int) -> bool:
    """On its line, but for other calls, a list's marks, a label and a comment."""
    before = prose[max(start - 2000, 0) : start].rpartition("\n")[2].replace("\0", "")
    after = prose[end : end + 2000].partition("\n")[0].replace("\0", "")
    is_short = len(before) + len(after) < 200
    return bool(is_short and _MARKS_BEFORE.fullmatch(before) and _MARKS_AFTER.fullmatch(after))


def _in_words(
    prose: str, classes: Collection[str], unread: list[object], may_run: bool
) -> list[Call]:
    calls = []
    for line in re.split(r"[\n;]", re.sub(r"[*`]", "", prose)):
        if "\0" in line or not line.strip():
            continue
        call = notations.in_plain_words(line, classes)
        is_musing = _MUSING.fullmatch(line.strip()) is not None
        if call and may_run and not is_musing:
            calls.append(call)
        elif (call.arguments or may_run) if call else _is_like_an_order(line, classes):
            unread.append(line)
    return calls


def _is_like_an_order(line: str, classes: Collection[str]) -> bool:
    """It starts with a tool's name, and goes on to a unit or a number."""
    match = re.match(rf"[\W\d]*{_LABEL}?\W*(\w+) (.*)", line[:300], re.I)
    if match is None or TOOLS.get(key(match[1])) not in ("dispatch", "recall", "wait"):
        return False
    return any(word[0].isdigit() or class_named(key(word), classes) for word in match[2].split())
