"""Asking a model for its next message."""

import json
import os
import time
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from backburn.kit.core.arguments import whole
from backburn.kit.core.chats import fold_briefings
from backburn.kit.core.extras import require
from backburn.kit.core.failure import RunError
from backburn.kit.errors import InputError

KEY_VARIABLE = "OPENAI_API_KEY"
REPLY_TOKENS = 4096  # a model that repeats itself must stop somewhere
_SHORTEST_SECRET = 6  # a shorter one is a placeholder, and would match ordinary words
_TOO_LONG = ("context length", "context_length", "context size", "context window", "too long")
_REASONING = ("reasoning_content", "reasoning", "reasoning_details")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 8.0  # s between tries, as the client has them
OLD_LIMIT, NEW_LIMIT = "max_tokens", "max_completion_tokens"


@dataclass(frozen=True)
class LanguageModel:
    """A policy for `evaluate` and `compare`. The key is read from OPENAI_API_KEY.

    The model sees the last `history` turns. `request` adds fields to each request, such as
    `temperature`; a field set to None is left out.
    """

    base_url: str = field(repr=False)
    model: str
    _: KW_ONLY
    history: int = 4
    retries: int = 5
    request: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            url = urlsplit(self.base_url)
            is_sound = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except (ValueError, AttributeError):
            is_sound = False
        if not is_sound:
            raise InputError("--base-url: give a URL such as http://127.0.0.1:8080/v1")
        if url.username is not None:
            raise InputError(f"--base-url: leave the login out, and set {KEY_VARIABLE}")
        if not isinstance(self.model, str) or not self.model.strip():
            raise InputError("--model: give the name by which the endpoint knows the model")
        for name in ("history", "retries"):
            vars(self)[name] = whole(f"--{name}", getattr(self, name), 0)
        for name in {"messages", "model", "stream"} & set(self.request):
            raise InputError(f"--request {name}: Backburn sets that field itself")
        try:
            json.dumps(dict(self.request), allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"--request: its values must be JSON: {error}") from error


class _Refused(Exception):
    """The server's error, whether its status or the body of a 200 told of it."""

    def __init__(self, status: int, said: str, in_body: bool = False) -> None:
        self.status, self.said, self.in_body = status, said, in_body

    def says(self, *phrases: str) -> bool:
        return any(phrase in self.said.lower() for phrase in phrases)


class TooLongError(RunError):
    """The messages do not fit in the model's context."""


@dataclass(frozen=True)
class Reply:
    message: dict[str, Any]
    prompt_tokens: int
    completion_tokens: int
    was_cut: bool
    history_cut: bool = False
    prompt_cut: bool = False


class Endpoint:
    def __init__(self, model: LanguageModel) -> None:
        require("agents", "--policy llm", "openai")
        import openai

        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE}: it holds a character that no key has")
        url = urlsplit(model.base_url)
        query = dict(parse_qsl(url.query))
        self._model, self._secrets = model, [key, *query.values()]
        # What the server has shown that it wants. Only OpenAI's newer models refuse the old name.
        self._limit_name, self._folds_briefings = OLD_LIMIT, False
        self._place = self._hidden(f"{url.scheme}://{url.netloc}{url.path}")
        self._client = openai.OpenAI(
            base_url=url._replace(query="", fragment="").geturl(),
            default_query=query,
            api_key=key or "none",  # a local server needs none, but the client does
            max_retries=model.retries,
        )

    def close(self) -> None:
        self._client.close()

    def ask(
        self,
        messages: list[dict[str, Any]],
        tools: list[dict[str, Any]],
        limit_name: str | None = None,
    ) -> Reply:
        """A request that is refused for its form is sent again in another, if there is one."""
        request, tries = self._model.request, 0
        is_limited = not {OLD_LIMIT, NEW_LIMIT} & request.keys()
        while True:
            name, folded = limit_name or self._limit_name, self._folds_briefings
            fields = {
                "tools": tools or None,
                **({name: REPLY_TOKENS} if is_limited else {}),
                **request,
            }
            try:
                return self._post(fold_briefings(messages) if folded else messages, fields)
            except _Refused as refused:
                is_long = refused.status < 500 and refused.says(*_TOO_LONG)
                if is_limited and is_long and refused.says(str(REPLY_TOKENS)):
                    is_limited = False  # vLLM counts the limit against the context
                elif is_limited and not is_long and name == OLD_LIMIT and refused.says(NEW_LIMIT):
                    self._limit_name = NEW_LIMIT
                elif not folded and refused.says("role") and fold_briefings(messages) != messages:
                    self._folds_briefings = True
                elif refused.in_body and _may_pass(refused.status) and tries < self._model.retries:
                    time.sleep(min(_FIRST_PAUSE * 2**tries, _LONGEST_PAUSE))
                    tries += 1
                else:
                    hint = f"; is {KEY_VARIABLE} right?" if refused.status in (401, 403) else ""
                    what = (
                        "sent no chat completion"
                        if refused.in_body
                        else f"answered {refused.status}"
                    )
                    # Not chained, as the server's words may hold the key.
                    raise (TooLongError if is_long else RunError)(
                        self._failure(what, refused.said) + hint
                    ) from None

    def _post(self, messages: list[dict[str, Any]], fields: dict[str, Any]) -> Reply:
        import openai

        try:
            text = self._client.chat.completions.with_raw_response.create(
                model=self._model.model,
                messages=messages,
                extra_body={name: value for name, value in fields.items() if value is not None},
            ).text
        except openai.APIStatusError as error:
            raise _Refused(error.status_code, error.response.text) from None
        except openai.OpenAIError as error:
            raise RunError(self._failure("did not answer", error.__cause__ or error)) from None
        try:
            completion = json.loads(self._hidden(text))
            if (status := _error_within(completion)) is not None:
                raise _Refused(status, text, in_body=True)
            return _reply(completion)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise RunError(self._failure("sent no chat completion", text)) from None

    def _failure(self, what: str, said: object) -> str:
        return f"{self._place} {what}: {' '.join(self._hidden(str(said)).split())[:300]}"

    def _hidden(self, text: str) -> str:
        """Servers echo a key that they refuse."""
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_SECRET:
                escaped = json.dumps(secret)[1:-1]
                for form in (secret, quote(secret, safe=""), escaped, escaped.replace("/", "\\/")):
                    text = text.replace(form, "<hidden>")
        return text


def _may_pass(status: int) -> bool:
    return status in (408, 409, 429) or status >= 500


def _error_within(completion: dict[str, Any]) -> int | None:
    """OpenRouter answers 200 at once, and then tells in the body of an error and its status."""
    choice = (completion.get("choices") or [{}])[0]
    error = completion.get("error") or choice.get("error")
    if not error and choice.get("finish_reason") != "error":
        return None
    code = error.get("code") if isinstance(error, dict) else None
    return code if isinstance(code, int) else 500


def _reply(completion: dict[str, Any]) -> Reply:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    said = choice["message"]
    content = said.get("content") or said.get("refusal") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    message: dict[str, Any] = {"role": "assistant", "content": _encodable(content)}
    # DeepSeek wants these back, and Mistral refuses any that it did not send.
    message |= {name: _encodable(said[name]) for name in _REASONING if said.get(name) is not None}
    if said.get("tool_calls"):
        message["tool_calls"] = [_call(call) for call in said["tool_calls"]]
    tokens = [int(usage.get(f"{kind}_tokens") or 0) for kind in ("prompt", "completion")]
    return Reply(message, tokens[0], tokens[1], choice.get("finish_reason") == "length")


def _call(call: dict[str, Any]) -> dict[str, Any]:
    function = call.get("function") or {}
    arguments = function.get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    named = {"name": _encodable(function.get("name") or "unnamed"), "arguments": _encodable(text)}
    # Some servers want back the further fields that they sent.
    rest = {name: value for name, value in call.items() if name != "index" and value is not None}
    return {**rest, "type": "function", "function": named}


def _encodable(text: Any) -> Any:
    """A reply cut within a character holds half of it."""
    return text.encode(errors="replace").decode() if isinstance(text, str) else text
