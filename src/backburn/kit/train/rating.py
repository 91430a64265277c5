"""PPO for a `Rater`, on groups of whole episodes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from backburn.kit.train.groups import Dealer, Episode, baselines, discounted
from backburn.kit.train.normalise import Normalised
from backburn.kit.train.rater import Rater

_TAIL = 3.0  # standard deviations, past which an advantage grows only as its logarithm
# A saved policy takes its likeliest action. Where several are about as good, that can be a loop
# which sampling breaks, and so never learns of. So the logits grow to this multiple by the end.
_SHARPEST = 4.0


class Rating:
    def __init__(self, env: Normalised, action_names: Sequence[str]) -> None:
        assert isinstance(env.adapter, Dealer)
        self._env, self._dealer, self._settings = env, env.adapter, env.settings
        self.policy = Rater(env.shared, action_names, env.settings)
        self._observations: np.ndarray | None = None

    def improve(
        self, rate: float, should_stop: Callable[[], bool], *, critic_only: bool = False
    ) -> dict[str, float] | None:
        """One rollout, and updates on the groups that it finished. None if it was stopped."""
        spent = max(1 - rate / self._settings.learning_rate, 0)
        self.policy.sharpness.fill_(_SHARPEST**spent**2)
        for _ in range(self._settings.rollout):
            self._step()
            if should_stop():
                return None
        groups = self._dealer.take_groups()
        return self._update(groups, rate, critic_only) if groups else {}

    @torch.no_grad()
    def _step(self) -> None:
        seen = self._env.reset() if self._observations is None else self._observations
        masks, clocks = self._dealer.env_method("action_masks").copy(), self._dealer.clocks
        masks |= ~masks.any(1, keepdims=True)
        logs = self.policy(torch.from_numpy(seen), torch.from_numpy(masks))
        actions = torch.multinomial(logs.softmax(1), 1).numpy()
        self._observations, rewards, ended, _ = self._env.step(actions[:, 0])  # type: ignore[assignment]
        chances = np.take_along_axis(logs.numpy(), actions, 1)[:, 0]
        self._dealer.note(ended, seen, masks, actions, chances, clocks, rewards)

    def _update(
        self, groups: list[list[Episode]], rate: float, critic_only: bool
    ) -> dict[str, float]:
        settings, policy = self._settings, self.policy
        episodes = [episode for group in groups for episode in group]
        steps = Episode(*map(np.concatenate, zip(*episodes, strict=True)))
        seen, masks, actions, before = map(torch.from_numpy, steps[:4])
        context, targets, advantages = self._judge(groups, episodes)
        policy.optimizer.param_groups[0]["lr"] = rate
        entropy_weight = settings.entropy * (rate / settings.learning_rate)
        logged: defaultdict[str, list[float]] = defaultdict(list)
        for _ in range(settings.epochs):
            for some in torch.randperm(len(seen)).chunk(max(len(seen) // settings.batch, 1)):
                values = policy.critic(context[some])[:, 0]
                error = torch.nn.functional.smooth_l1_loss(values, targets[some])
                loss = settings.value_weight * error
                logged["train/value_loss"].append(error.item())
                if not critic_only:
                    logs = policy(seen[some], masks[some])
                    entropy = -(logs.softmax(1) * logs).sum(1)
                    ratio = (logs.gather(1, actions[some])[:, 0] - before[some]).exp()
                    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                    gain = torch.min(ratio * advantages[some], clipped * advantages[some])
                    loss = loss - (gain + entropy_weight * entropy).mean()
                    logged["train/entropy_loss"].append(-entropy.mean().item())
                policy.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(policy.parameters(), settings.max_gradient)
                policy.optimizer.step()
        return {name: float(np.mean(values)) for name, values in logged.items()}

    @torch.no_grad()
    def _judge(self, groups: list[list[Episode]], episodes: list[Episode]) -> tuple[Any, Any, Any]:
        """What the critic sees, what it should say, and GAE's advantages.

        The critic says how much better than the rest of its group an episode will go on.
        """
        gamma, parts = self._settings.gamma, []
        for episode, baseline in zip(episodes, baselines(groups, gamma), strict=True):
            context = np.hstack([episode.observations[:, : self._env.shared], baseline.hints])
            said = self.policy.critic(torch.from_numpy(context).float())[:, 0].numpy()
            values = np.append(baseline.expected + baseline.scale * said, 0)
            surprises = episode.rewards + gamma * values[1:] - values[:-1]
            # By the clock, so that an order's credit does not depend on how many others follow it.
            fading = self._settings.gae_lambda ** np.diff(episode.clocks, append=episode.clocks[-1])
            gains = discounted(surprises, gamma * fading) / baseline.scale
            parts.append((context, said + gains, gains))
        contexts, targets, advantages = (
            torch.from_numpy(np.concatenate(each)).float() for each in zip(*parts, strict=True)
        )
        return contexts, targets, _standard((_standard(advantages) / _TAIL).asinh())


def _standard(values: torch.Tensor) -> torch.Tensor:
    return (values - values.mean()) / (values.std() + 1e-8)
