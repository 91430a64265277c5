"""The notations in which models write a tool call, each turned into a `Call`."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from backburn.wildfire.text.literals import DEEPEST, Fields, Reader
from backburn.wildfire.text.vocabulary import ARGUMENTS, MISSIONS, TOOLS, class_named, key

_NAME_KEYS = ("name", "tool", "toolname", "function", "functionname", "action", "command", "type")
_ARGUMENT_KEYS = ("arguments", "args", "parameters", "params", "input", "actioninput", "toolinput")
_PROSE_KEYS = ("thought", "thoughts", "reason", "reasoning", "notes", "analysis")
_IN_ORDER = {
    "dispatch": ("unit", "mission", "target", "column"),
    "recall": ("unit",),
    "inspect": ("target", "column"),
    "forecast": (),
    "wait": ("minutes", "until_event"),
}

_ALSO_TAKES = {"dispatch": ("row",), "inspect": ("row", "unit"), "wait": ("hours",)}
_XML_CALL = re.compile(r"""<(?:function=|invoke name=)["']?([\w.]{1,40})["']?>(?!\s{0,9}\{)""")
_XML_ARGUMENT = re.compile(r"""<parameter(?:=| name=)["']?(\w{1,40})["']?>([^<]*)</parameter>""")
OPENING = re.compile(r"\{|(?<!\w)(\w{1,40})\(")
# What may stand between a tool's name and its arguments, in one chat template or another.
_NAMED_BEFORE = re.compile(
    r"(\w+)(?:[\W_]|action input|arguments|args|json|constrain|message)*\Z", re.I
)
_PLAIN = re.compile(r"[\W\d]*(?:(?:action|order|command):\W*)?(\w+)\b:?(.*)", re.I)
_PLAIN_WAIT = re.compile(r"(?:(?:for|up to) )?(\d\S*(?: [hm]\w*)?)?\W*((?:or )?until\b.*)?", re.I)
_FILLER = {"the", "a", "an", "to", "on", "at", "for"}


@dataclass(frozen=True)
class Call:
    name: str  # of a tool, unless it has a fault
    arguments: dict[str, Any] = field(default_factory=dict)
    fault: str = ""  # "unknown", "unfinished", "too long", "missing" or "not run"
    surplus: tuple[str, ...] = ()  # what it was given that its tool does not take


def xml_as_objects(text: str) -> str:
    text = _XML_ARGUMENT.sub(lambda m: f'"{m[1]}": {json.dumps(m[2].strip())},', text)
    return re.sub(r"</(?:function|invoke)>", "}", _XML_CALL.sub(r"\n\1 {", text))


def unread_in(value: Any, classes: Collection[str], depth: int = 0) -> Iterator[Any]:
    """The parts of some JSON that speak of a tool or a unit, and from which no call comes."""
    if depth > DEEPEST or not isinstance(value, dict | list | str):
        return
    if not any(calls_in([value], classes)):
        words = re.findall(r"\w+", str(value)[:300])
        if any(key(word) in (*_IN_ORDER, "unit", "mission") for word in words):
            yield value
    elif isinstance(value, list):
        for item in value:
            yield from unread_in(item, classes, depth + 1)
    elif isinstance(value, dict):
        for name, item in value.items():
            if isinstance(item, list) and key(name) not in (
                *_PROSE_KEYS,
                *_ARGUMENT_KEYS,
                *ARGUMENTS,
                *_IN_ORDER,
            ):
                yield from unread_in(item, classes, depth + 1)


def nameless(fields: Fields, before: str) -> list[Call]:
    for word in re.finditer(r"\w+", before):
        if key(word[0]) in TOOLS and _NAMED_BEFORE.match(before, word.start()):
            return [make_call(word[0], fields)]
    given = _arguments(fields)
    if "unit" in given and given.keys() & {"mission", "target", "row"}:
        return [make_call("dispatch", fields)]
    return [make_call("wait", fields)] if given.keys() & {"minutes", "until_event"} else []


def is_tool(name: object) -> bool:
    return _bare(name) in TOOLS or _bare(name) in MISSIONS


def _bare(name: object) -> str:
    """Without a namespace, as in "functions.wait" or "mcp__backburn__wait"."""
    return key(re.split(r"[./:]|__", name)[-1]) if isinstance(name, str) else ""


def calls_in(value: Any, classes: Collection[str], depth: int = 0) -> Iterator[Call]:
    if depth > DEEPEST:
        return
    if isinstance(value, list):
        for item in value:
            if isinstance(item, str):
                yield from _in_words(item, classes)
            elif found := list(calls_in(item, classes, depth + 1)):
                yield from found
            elif isinstance(item, dict):
                yield from nameless(item, "")  # type: ignore[arg-type]
    elif isinstance(value, dict):
        yield from _calls_of_object(value, classes, depth)


def _calls_of_object(value: dict[str, Any], classes: Collection[str], depth: int) -> Iterator[Call]:
    fields = {key(name): item for name, item in value.items()}
    names = [fields[name] for name in (*_NAME_KEYS, "order") if isinstance(fields.get(name), str)]
    holder = next((name for name in _ARGUMENT_KEYS if name in fields), None)
    known = sorted(filter(is_tool, names), key=lambda name: _bare(name) not in TOOLS)
    if known:
        call = make_call(known[0], value if holder is None else fields[holder])
        for other in known[1:]:  # as in {"tool": "dispatch", "action": "protect", ...}
            call.arguments.setdefault("mission", other)
        yield call
    elif holder is not None and names:
        yield Call(names[0], fault="unknown")
    elif worded := [call for name in names for call in _in_words(name, classes)]:
        yield from worded
    elif any(isinstance(fields.get(name), str) for name in ("tool", "toolname", "action")):
        yield Call(names[0], fault="unknown")
    else:
        for name, item in value.items():
            if key(name) not in _IN_ORDER:
                yield from (
                    calls_in(item, classes, depth + 1) if key(name) not in _PROSE_KEYS else ()
                )
            elif isinstance(item, list) and item and all(isinstance(i, dict) for i in item):
                yield from (make_call(name, each) for each in item)
            elif item is True or item == {} or make_call(name, item).arguments:
                yield make_call(name, item)
    for item in getattr(value, "unnamed", ()):  # what follows a brace that was left open
        yield from calls_in(item, classes, depth + 1)


def _in_words(text: str, classes: Collection[str]) -> list[Call]:
    """A string that is itself a call, as in ["wait(5)"] or {"action": "wait 5"}."""
    opening = OPENING.match(text)
    if opening and opening[1] and is_tool(opening[1]):
        return [make_call(opening[1], Reader(text[opening.end() :]).fields(")"))]
    return [call] if (call := in_plain_words(text, classes)) else []


def make_call(name: str, given: Any) -> Call:
    tool = TOOLS.get(_bare(name), "dispatch")
    if isinstance(given, str) and given.lstrip().startswith("{"):
        given = Reader(given.lstrip()[1:]).fields("}")
    unnamed = getattr(given, "unnamed", given if isinstance(given, list) else [given])
    arguments = _arguments(given) if isinstance(given, dict) else {}
    surplus = [name for part in (given, *unnamed[:1]) for name in _not_taken(tool, part)]
    if _bare(name) not in TOOLS:
        arguments.setdefault("mission", name)
    if len(unnamed) == 1 and isinstance(unnamed[0], dict):
        arguments, unnamed = _arguments(unnamed[0]) | arguments, []
    elif tool == "dispatch" and len(unnamed) == 2 and key(unnamed[1]) not in MISSIONS:
        arguments.setdefault("mission", None)
    if given is not None and given is not True and given != "":
        free = [slot for slot in _IN_ORDER[tool] if slot not in arguments]
        arguments |= dict(zip(free, unnamed, strict=False))
        surplus += [str(item) for item in unnamed[len(free) :] if not isinstance(item, dict)]
    arguments = {slot: item for slot, item in arguments.items() if item not in (None, "")}
    return Call(
        tool, arguments, "" if getattr(given, "closed", True) else "unfinished", tuple(surplus)
    )


def _not_taken(tool: str, given: Any) -> list[str]:
    takes = (*_IN_ORDER[tool], *_ALSO_TAKES.get(tool, ()))
    return [
        name
        for name, item in (given.items() if isinstance(given, dict) else ())
        if item not in (None, "")
        and ARGUMENTS.get(key(name)) not in takes
        and key(name) not in (*_NAME_KEYS, *_PROSE_KEYS, "order", "id")
    ]


def _arguments(given: dict[str, Any]) -> dict[str, Any]:
    return {ARGUMENTS[key(name)]: item for name, item in given.items() if key(name) in ARGUMENTS}


def in_plain_words(line: str, classes: Collection[str]) -> Call | None:
    """A command as a person types it, such as "send crew 2 to attack the left flank"."""
    match = _PLAIN.match(line.strip(" \t\r.!*`\"'")) if len(line) <= 100 else None
    if match is None:
        return None
    tool, rest = TOOLS.get(key(match[1])), match[2].strip()
    words = [word for word in rest.split() if word.lower() not in _FILLER]
    if tool == "wait":
        how = _PLAIN_WAIT.fullmatch(rest)
        return how and make_call(tool, {"minutes": how[1], "until": how[2] and True})
    if tool == "forecast":
        return None if words else Call(tool)
    if tool in ("recall", "inspect"):
        return make_call(tool, " ".join(words)) if 0 < len(words) <= 4 else None
    return _plain_dispatch(words if tool else [match[1], *words], tool is not None, classes)


def _plain_dispatch(words: list[str], has_verb: bool, classes: Collection[str]) -> Call | None:
    """A unit, its number, a mission and a target. After a verb the mission may be left out."""
    length = next((n for n in (2, 1) if _is_unit("".join(words[:n]), classes)), 0)
    length += "".join(words[length : length + 1]).strip("#,").isdigit()
    rest = words[length:]
    taken = next((n for n in (2, 1) if key("".join(rest[:n])) in MISSIONS), 0)
    if not length or not (has_verb or taken):
        return None
    given = {"unit": words[:length], "mission": rest[:taken], "target": rest[taken:]}
    return make_call("dispatch", {slot: " ".join(said) for slot, said in given.items()})


def _is_unit(word: str, classes: Collection[str]) -> bool:
    return class_named(key(word).rstrip("0123456789"), classes) is not None
