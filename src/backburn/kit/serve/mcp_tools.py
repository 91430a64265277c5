"""An environment as MCP tools, and its results as words for a model."""

import json
from collections.abc import Mapping
from typing import Any

from mcp import types

from backburn.kit.errors import did_you_mean
from backburn.kit.serve import codec
from backburn.kit.serve.codec import Refusal
from backburn.kit.serve.served_env import OWN_TOOLS, ServedEnv
from backburn.kit.serve.sessions import Session, Sessions

HOW_TO_START = (
    "Call reset to start an episode, and read the rules in its result. "
    "Then act until a result says that it is over."
)


def list_tools(sessions: Sessions) -> list[types.Tool]:
    served = sessions.served
    choices = {} if sessions.evaluation else served.choices
    reset = {name: codec.schema(space) for name, space in choices.items()}
    step = "Make several calls of the other tools in one turn." if served.tools else "Act once."
    return [
        types.Tool(
            name="reset",
            description="Start a new episode, and read its first observation. Call this first.",
            inputSchema=codec.object_schema(reset, required=False),
        ),
        *(
            types.Tool(name=t["name"], description=t["description"], inputSchema=t["parameters"])
            for t in served.tools
        ),
        types.Tool(
            name="step",
            description=step,
            inputSchema=codec.object_schema({"action": served.action_schema()}),
        ),
    ]


def call_tool(
    served: ServedEnv, session: Session, name: str, arguments: Mapping[str, Any]
) -> types.CallToolResult:
    try:
        result = _carry_out(served, session, name, arguments)
    except Refusal as refusal:
        return types.CallToolResult(content=_text(str(refusal)), isError=True)
    if name not in OWN_TOOLS and result["info"].get("replies_suffice"):
        info = {key: result["info"].get(key) for key in ("replies", "refused")}
        result |= {"observation": "\n".join(info["replies"]), "info": info}
    words = _words(served, result)
    # Clients drop or cut a server's instructions, and some show only the structured content.
    if name == "reset" and served.instructions:
        words, result = (
            f"{served.instructions}\n\n{words}",
            {"instructions": served.instructions, **result},
        )
    return types.CallToolResult(content=_text(words), structuredContent=result)


def _carry_out(
    served: ServedEnv, session: Session, name: str, arguments: Mapping[str, Any]
) -> dict[str, Any]:
    names = [*OWN_TOOLS, *(tool["name"] for tool in served.tools)]
    if name not in names:
        raise Refusal(f"there is no tool {name[:40]!r}; {did_you_mean(name[:40], names)}")
    if name == "reset":
        return session.reset(arguments)
    if name != "step":
        return session.step([{"name": name, "arguments": arguments}])
    if set(arguments) != {"action"}:
        raise Refusal("step: give one argument, named action")
    return session.step(arguments["action"])


def _words(served: ServedEnv, result: dict[str, Any]) -> str:
    observation, score = result["observation"], result["score"]
    if isinstance(observation, str) and served.takes_text:
        replies = result["info"].get("replies") or ()
        parts = [*(str(r) for r in replies if str(r) not in observation), observation]
    else:
        parts = [json.dumps(result)]
    if result["terminated"] or result["truncated"]:
        parts.append("The episode is over." + ("" if score is None else f" Score: {score}"))
    return "\n\n".join(parts)


def _text(words: str) -> list[types.ContentBlock]:
    return [types.TextContent(type="text", text=words)]
