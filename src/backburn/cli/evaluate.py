"""`backburn eval`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from backburn.cli import options as shared
from backburn.cli import output
from backburn.cli.incident_options import is_wildfire
from backburn.cli.output import JsonFlag, print_json
from backburn.kit.errors import InputError

_LLM = "With --policy llm"


def evaluate(
    context: typer.Context,
    policy: Annotated[
        str, typer.Option(help="A built-in name, llm, a saved policy or file.py:name.")
    ],
    env: Annotated[
        str | None, typer.Argument(help="A registered id, module:id or file.py:name.")
    ] = None,
    suite: Annotated[
        str | None, typer.Option(help="A benchmark in place of ENV: command-v1.")
    ] = None,
    tier: Annotated[str, typer.Option(help="Of the suite: short or full.")] = "short",
    episodes: shared.Episodes = 100,
    seed: shared.Seed = 0,
    arg: shared.Arguments = None,
    max_steps: shared.MaxSteps = None,
    workers: shared.Workers = None,
    ray: shared.Ray = None,
    out: shared.Out = None,
    json: JsonFlag = False,
    base_url: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible endpoint.", rich_help_panel=_LLM)
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="The model's name there.", rich_help_panel=_LLM)
    ] = None,
    history: Annotated[
        int | None, typer.Option(help="Past turns that it sees: 4.", rich_help_panel=_LLM)
    ] = None,
    retries: Annotated[
        int | None, typer.Option(help="Further tries at a request: 5.", rich_help_panel=_LLM)
    ] = None,
    request: Annotated[
        list[str] | None,
        typer.Option(help="A field of each request, as temperature=0.", rich_help_panel=_LLM),
    ] = None,
) -> None:
    """Score a policy on fixed seeds that training never meets, with an interval."""
    from backburn.kit.core.loading import parse_arguments
    from backburn.kit.evaluate import evaluate as evaluate_policy

    arguments = parse_arguments(arg)
    options = {"history": history, "retries": retries, "request": request}
    options = {name: value for name, value in options.items() if value is not None}
    player: Any = policy
    if policy != "llm" and (options or base_url or model):
        raise InputError(
            "--base-url, --model, --history, --retries and --request need --policy llm"
        )
    if (env is None) == (suite is None):
        raise InputError("give an environment, or else --suite command-v1")
    for name in ("episodes", "seed", "max_steps") if suite else ("tier",):
        if shared.was_given(context, name):
            cause = "a suite's incidents are fixed" if suite else "it applies to --suite"
            raise InputError(f"--{name.replace('_', '-')}: {cause}")
    if policy == "llm":
        player = _language_model(base_url, model, options)
        if env is None or is_wildfire(env):
            arguments.setdefault("actions", "text")
        out = out or Path(
            "out", re.sub(r"[^\w.-]+", "-", f"{suite or Path(env or '').name}-{model}")[:200]
        )
    if env is None:
        from backburn.suites.playing import play_suite
        from backburn.suites.suite import Suite

        chosen = Suite.named(suite or "", tier)
        with output.playing(len(chosen.incidents)) as progress:
            out = out and out.expanduser()
            result = play_suite(
                chosen,
                player,
                arguments=arguments,
                workers=workers,
                ray=ray,
                out=out,
                progress=progress,
            )
        return show_suite(result, json)
    with output.playing(episodes) as progress:
        result = evaluate_policy(
            env,
            player,
            episodes=episodes,
            seed=seed,
            arguments=arguments,
            max_steps=max_steps,
            workers=workers,
            ray=ray,
            out=out,
            progress=progress,
        )
    output.warn(result)
    if json:
        print_json(result)
    else:
        output.say(_lines(result))


def show_suite(result: dict[str, Any], as_json: bool) -> None:
    from backburn.kit.evaluate.summary import figure

    output.warn(result)
    if as_json:
        return print_json(result)
    ids = [env.split("-")[1] for env in result["policies"][0]["by_env"]]
    rows = [
        (
            row["policy"],
            figure(row["score"], row["score_interval"]),
            figure(row["lead"], row["lead_interval"], signed=True) if "lead" in row else "",
            str(row["units_lost"]),
            *(f"{score:z.2f}" for score in row["by_env"].values()),
        )
        for row in result["policies"]
    ]
    output.say(
        [
            f"{result['suite']}, {result['tier']} tier: {result['episodes']} incidents",
            *output.aligned(
                [("policy", "score", "the first one's lead", "units lost", *ids), *rows]
            ),
            *output.aligned(list(_of_model(result.get("llm")).items())),
            *output.written(result),
        ]
    )


def _of_model(llm: dict[str, Any] | None) -> dict[str, str]:
    if not llm:
        return {}
    return {
        "tokens": f"{llm['prompt_tokens']:,} read, {llm['completion_tokens']:,} written",
        "refused": f"{llm['refused']:,} orders in {llm['turns']:,} turns",
        "replies": f"{llm['empty_replies']:,} empty, {llm['cut_replies']:,} cut short",
    }


def _language_model(base_url: str | None, model: str | None, options: dict[str, Any]) -> Any:
    from backburn.kit.core.loading import parse_arguments
    from backburn.kit.evaluate import LanguageModel

    if not (base_url and model):
        raise InputError(
            "--policy llm needs --base-url and --model, "
            "such as --base-url http://127.0.0.1:8080/v1 --model NAME"
        )
    request = parse_arguments(options.get("request"), "--request")
    return LanguageModel(base_url, model, **{**options, "request": request})


def _lines(result: dict[str, Any]) -> list[str]:
    from backburn.kit.evaluate.summary import figure

    by_return = result["evaluator"]["measure"] == "return"
    endings = ", ".join(f"{count:,} {ending}" for ending, count in result["endings"].items())
    rows = {
        "score": figure(result["score"], result["score_interval"]),
        "return": "the same" if by_return else figure(result["return"], result["return_interval"]),
        **{f"  {name}": figure(mean) for name, mean in result["reward_components"].items()},
        "steps": f"{result['steps']:,.1f} an episode ({endings})",
    }
    if result["success_rate"] is not None:
        rows["success"] = f"{result['success_rate']:.0%}"
    rows |= _of_model(result["llm"])
    width = max(map(len, rows))
    count = f"{result['episodes']:,} episode{'s' * (result['episodes'] > 1)}"
    return [
        f"{result['env']}, policy {result['policy']}: {count} from seed {result['seed']}",
        *(f"  {label:<{width}}  {text}" for label, text in rows.items()),
        *output.written(result),
    ]
