"""Reading JSON and Python as models write them, in one pass that never goes back."""

import json
import re
from typing import Any

DEEPEST = 16

_GAP = re.compile(r"(?:[\s,;]+|//[^\n]*|#\s[^\n]*|/\*.*?(?:\*/|\Z))*", re.S)
_STRING = re.compile(
    r'"((?:[^"\\]|\\.)*)("?)'
    r"|'((?:[^'\\\n]|\\.)*)('?)"
    r"|[“”„]([^“”\"\n]*)([“”\"]?)"
    r"|[‘’]([^‘’\n]*)([‘’]?)",
    re.S,
)
_BARE = re.compile(r"""[^,;:={}\[\]()\n"<`]+""")
_ASSIGNS = re.compile(r"\s*(?::|=>?)")
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}


class Fields(dict[str, Any]):
    """An object, or the arguments of a function."""

    def __init__(self) -> None:
        super().__init__()
        self.unnamed: list[Any] = []
        self.closed = False


class Reader:
    """A bracket that does not close ends where it stops making sense, with what it held so far."""

    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0

    def fields(self, closer: str, depth: int = 0) -> Fields:
        """From just after an opening bracket."""
        found = Fields()
        while depth < DEEPEST:
            self._take(_GAP)
            if self.text.startswith(closer, self.position):
                self.position += 1
                found.closed = True
                break
            start = self.position
            first = self._value(depth)
            if self.position == start:
                break
            if isinstance(first, str) and self._take(_ASSIGNS):
                found[first] = self._value(depth)
            else:
                found.unnamed.append(first)
        return found

    def _value(self, depth: int) -> Any:
        self._take(_GAP)
        opener = self.text[self.position : self.position + 1]
        if opener and opener in "{[(":
            self.position += 1
            inside = self.fields("}])"["{[(".index(opener)], depth + 1)
            return inside if opener == "{" else inside.unnamed + ([inside] if inside else [])
        if string := self._take(_STRING):
            assert string.lastindex is not None
            return _unescaped(string[string.lastindex - 1])
        if bare := self._take(_BARE):
            word = bare[0].strip()
            return _CONSTANTS.get(word.lower(), word)  # numbers are read where they are wanted
        return None

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match


def _unescaped(body: str) -> str:
    try:
        return json.loads(f'"{body}"', strict=False)
    except ValueError:
        return re.sub(r"\\(.)", r"\1", body)
