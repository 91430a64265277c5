"""Action masks."""

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import Episodes, Fault, MakeEnv, play
from backburn.kit.audit.replays.scripts import Case
from backburn.kit.core.actions import MaskError, fit_mask, mask_method

MASK_WRONG = Check(
    "mask-wrong",
    "error",
    fault="The mask has the wrong shape, or allows no action in a live state.",
    method='The mask in `info["action_mask"]`, from `action_masks()`, or in the observation under '
    "`action_mask`, is read before every step.",
    why="A masked policy divides by the number of allowed actions, so an empty mask gives NaN or "
    "a forbidden action, and one of another shape forbids the wrong ones.",
    fix="Give one flag for each action. Always allow something, such as waiting, or end the "
    "episode when nothing is left to do.",
)


def masks_fit(make_env: MakeEnv, episodes: Episodes) -> None:
    env = make_env()
    method = mask_method(env)
    for call, (observation, *middle, info) in play(env, episodes):
        if any(middle[1:]):  # the episode is over
            continue
        masks = {"action_masks()": method() if method else None}
        for name, holder in (("info", info), ("observation", observation)):
            if isinstance(holder, dict):
                masks[f"{name}['action_mask']"] = holder.get("action_mask")
        for name, mask in masks.items():
            try:
                fit_mask(env.action_space, mask)
            except MaskError as error:
                raise Fault(f"after {call}, with the episode live, {name} {error}") from None


@MASK_WRONG.runs(Phase.COMPARE, 0.01)
def every_source(lab: Lab) -> None:
    """Play reads one source of the mask, and an environment may offer several."""
    env = lab.runner.subject.env
    if not lab.data.saw_mask or env.action_space != env.unwrapped.action_space:
        raise Skip("it offers no mask for its action space")
    batches = lab.data.batches(min(300, lab.budget.affordable(0.005)), 10)
    if found := lab.search(Case(masks_fit, batch) for batch in batches):
        lab.prove(MASK_WRONG, *found)
