"""The benchmark as a task for Inspect: `inspect eval backburn/command --model MODEL`."""

from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolParams

from backburn.adapters.game import Game
from backburn.kit.core.statistics import estimate, interval
from backburn.suites.suite import Suite, counted

__all__ = ["command"]

_VERDICT = "backburn:verdict"


@task
def command(suite: str = "command-v1", tier: str = "short") -> Task:
    """Each sample is one incident, played once. The model never sees or chooses a seed."""
    samples = [
        Sample(
            input="Take command of a wildfire.",
            id=f"{each.env.split('-')[1]}-{each.number}",
            metadata={
                "env": each.env,
                "seed": each.seed,
                "weight": each.weight,
                "built_in": {name: outcome.score for name, outcome in each.built_in.items()},
            },
        )
        for each in Suite.named(suite, tier).incidents
    ]
    return Task(dataset=samples, solver=commander(), scorer=loss_spared(), version=suite)


@solver
def commander() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        game = Game(state.metadata["env"], {})
        briefing = game.start(state.metadata["seed"])
        state.messages = [
            ChatMessageSystem(content=game.view.instructions),
            ChatMessageUser(content=briefing),
        ]
        state.tools = [_tool(game, each) for each in game.view.tools]
        try:
            while not (game.is_over or state.completed):
                turns = game.turns
                state = await generate(state, tool_calls="single")
                if not state.output.message.tool_calls:  # it may have written its calls as text
                    state.messages.append(
                        ChatMessageUser(content=game.say(state.output.completion))
                    )
                elif game.turns == turns:  # Inspect refused every call, and the fire does not wait
                    game.say("")
        finally:  # at one of Inspect's limits too
            state.store.set(_VERDICT, {"score": game.score().score, "units_lost": game.units_lost})
        return state

    return solve


def _tool(game: Game, described: dict[str, Any]) -> Tool:
    async def execute(**kwargs: Any) -> str:
        return game.call(described["name"], **kwargs)

    parameters = ToolParams.model_validate(described["parameters"])
    return ToolDef(
        execute, described["name"], described["description"], parameters, parallel=False
    ).as_tool()


@metric
def pooled() -> Metric:
    """The suite's score with its 95% interval, beside the built-in policies' on those samples."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        if not scores:  # Inspect's display asks before any sample is done
            return {}
        facts = [each.sample_metadata or {} for each in scores]
        weights = [each["weight"] for each in facts]
        spared = counted([each.score.as_dict()["score"] for each in scores]) * weights
        low, high = interval(spared, weights)
        found = {"score": estimate(spared, weights), "low": low, "high": high}
        for name in facts[0]["built_in"]:
            theirs = counted([each["built_in"][name] for each in facts]) * weights
            found[name] = estimate(theirs, weights)
        return found | {"units_lost": sum(each.score.as_dict()["units_lost"] for each in scores)}

    return compute


@scorer(metrics=[pooled()])
def loss_spared() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        verdict = state.store.get(_VERDICT)
        return Score(value=verdict | {"score": float(counted(verdict["score"]))})

    return score
