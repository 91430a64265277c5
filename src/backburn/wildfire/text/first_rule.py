"""How replies were read for transcripts of version 1, which must still play out as they did."""

import re
from collections.abc import Collection

from backburn.wildfire.text import notations
from backburn.wildfire.text.literals import Reader
from backburn.wildfire.text.notations import Call

_LINE_START = re.compile(r"(?:\A|[\n\[>,;])[\s\d.)*`-]*(?:\w+\.)?\Z")


def calls_by_first_rule(spoken: str, classes: Collection[str]) -> list[Call]:
    """A function within a sentence counts if there is no other call, and words failing that."""
    text = notations.xml_as_objects(spoken)
    reader = Reader(text)
    calls: list[Call] = []
    mentioned: list[Call] = []
    while opening := notations.OPENING.search(text, reader.position):
        before = text[max(reader.position, opening.start() - 60) : opening.start()]
        reader.position = opening.end()
        if opening[1] is None:
            fields = reader.fields("}")
            calls += list(notations.calls_in(fields, classes)) or notations.nameless(fields, before)
        elif notations.is_tool(opening[1]):
            call = notations.make_call(opening[1], reader.fields(")"))
            (calls if _LINE_START.search(before) else mentioned).append(call)
    worded = (notations.in_plain_words(line, classes) for line in re.split(r"[\n;]", spoken))
    return calls or mentioned or list(filter(None, worded))
