"""The weights of a reward's components, from preferences or from demonstrations."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.linalg import norm

from backburn.kit.core.arguments import share
from backburn.kit.errors import InputError
from backburn.kit.experience.analysis.fitted_q import action_values, basis
from backburn.kit.experience.decisions import Decisions
from backburn.kit.experience.log import Log, unweighted

PRIOR = 0.01  # precision, in each component's own spread: choices with no noise need some
LEAST_RELIABILITY = 0.5  # the correlation of a component's effects in two halves of a log
LEAST_OVER_PLACEBO = 2.0  # their size, over that of the effects of shuffled actions
ROUNDS = 4


@dataclass(frozen=True)
class FittedWeights:
    """Only the ratios of `weights` say what is wanted. Their size says how surely it is chosen."""

    weights: dict[str, float]
    unidentified: dict[str, str]  # each component that has no weight, and why
    agreement: float  # the share of the choices that these weights rank first


def weights_from_preferences(
    pairs: Iterable[tuple[Mapping[str, float], Mapping[str, float]]],
) -> FittedWeights:
    """From (better, worse) episodes, each as in `Log.measures`, by Bradley and Terry's model."""
    pairs = list(pairs)
    try:
        names = list(dict.fromkeys(name for pair in pairs for side in pair for name in side.keys()))  # noqa: SIM118
        options = np.array([[[s.get(n, 0) for n in names] for s in pair] for pair in pairs], float)
        fits = bool(names) and options.shape[1] == 2 and np.isfinite(options).all()
    except (AttributeError, TypeError, ValueError):
        fits = False
    if not fits:
        raise InputError("pairs: give (better, worse), each a mapping of names to finite numbers")
    chosen, offsets = np.zeros(len(pairs), int), np.zeros((len(pairs), 2))
    weights, chances = _fit_choices(options, offsets, chosen)
    unidentified = _confounded(names, options[:, 0] - options[:, 1])
    return _result(names, weights, unidentified, chances, chosen)


def weights_from_demonstrations(log: Log, *, discount: float = 1.0) -> FittedWeights:
    """From a demonstrator who errs, and the less often the more it costs.

    That is the model of maximum causal entropy (Ziebart 2010). It is fitted with no simulator, from
    what each action led to in the log (Hotz and Miller 1993), so luck is not taken for intent.
    """
    steps, discount = Decisions(log, "fitting weights"), share("discount", discount)
    paid = [unweighted(log, episode) for episode in log.episodes]
    names = list(dict.fromkeys(name for episode in paid for name in episode))
    if not names or len(log) < 2:
        raise InputError("log: needs two or more episodes with info['reward_components']")
    rows, everything, half = basis(steps), np.ones(len(steps), bool), steps.episode % 2 == 0
    legal = steps.masks & np.isin(np.arange(steps.choices), steps.actions)  # others are unknown
    legal[np.arange(len(steps)), steps.actions] = True
    shuffled = copy.copy(steps)
    shuffled.actions = np.random.default_rng(0).permutation(steps.actions)

    def effects(amounts: np.ndarray, fit_on: np.ndarray, of: Decisions = steps) -> np.ndarray:
        """How much more of `amounts` each action leads to than the others do."""
        values = action_values(of, rows, amounts, np.eye(of.choices)[of.actions], discount, fit_on)
        return legal * (values - (values * legal).sum(1, keepdims=True) / legal.sum(1)[:, None])

    options, unidentified = np.zeros((*legal.shape, len(names))), {}
    for i, name in enumerate(names):
        parts = zip(paid, steps.lengths, strict=True)
        amounts = np.concatenate([each.get(name, np.zeros(length)) for each, length in parts])
        first, second = effects(amounts, half).ravel(), effects(amounts, ~half).ravel()
        repeats = first @ second > LEAST_RELIABILITY * norm(first) * norm(second)
        found, placebo = effects(amounts, everything), effects(amounts, everything, shuffled)
        if repeats and norm(found) > LEAST_OVER_PLACEBO * norm(placebo):
            options[..., i] = found
        else:
            unidentified[name] = "the log does not show how the choice of action changes it"
    unidentified = _confounded(names, options[legal]) | unidentified

    freedom = np.zeros(legal.shape)  # the entropy still to come, which the demonstrator also values
    for _ in range(ROUNDS):
        weights, chances = _fit_choices(options, np.where(legal, freedom, -np.inf), steps.actions)
        entropy = -(chances * np.log(np.maximum(chances, 1e-300))).sum(axis=1)
        freedom = effects(np.where(steps.is_last, 0, discount * np.roll(entropy, -1)), everything)
    return _result(names, weights, unidentified, chances, steps.actions)


def _fit_choices(
    options: np.ndarray, offsets: np.ndarray, chosen: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A conditional logit, by Newton's method. `options` is choices by options by components."""
    centred = options - options.mean(axis=1, keepdims=True)
    scale = np.sqrt(np.mean(centred**2, axis=(0, 1)))
    scale[scale == 0] = 1
    x, taken = centred / scale, (np.arange(len(chosen)), chosen)

    def judge(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = x @ weights + offsets
        logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
        return logits[taken].sum() - PRIOR * weights @ weights / 2, np.exp(logits)

    weights = np.zeros(len(scale))
    fit, chances = judge(weights)
    for _ in range(100):
        apart = x - np.einsum("co,cok->ck", chances, x)[:, None]
        flat = apart.reshape(-1, len(scale))
        curvature = flat.T @ (flat * chances.reshape(-1, 1)) + PRIOR * np.eye(len(scale))
        move = np.linalg.solve(curvature, apart[taken].sum(axis=0) - PRIOR * weights)
        while (trial := judge(weights + move))[0] < fit and np.abs(move).max() > 1e-7:
            move /= 2
        weights, (fit, chances) = weights + move, trial
        if np.abs(move).max() <= 1e-6:
            break
    return weights / scale, chances


def _confounded(names: Sequence[str], differences: np.ndarray) -> dict[str, str]:
    """The components that some change of weights would leave every choice the same for."""
    sizes = norm(differences, axis=0)
    varies = sizes > 1e-9
    unit = differences / np.where(varies, sizes, np.inf)
    strengths, directions = np.linalg.eigh(unit.T @ unit)
    free = (directions[:, strengths < 1e-6] ** 2).sum(axis=1) > 1e-4
    tied = ", ".join(name for name, flag in zip(names, free & varies, strict=True) if flag)
    return {
        name: f"these always move together: {tied}" if moves else "it is the same in every option"
        for name, is_free, moves in zip(names, free, varies, strict=True)
        if is_free
    }


def _result(
    names: Sequence[str],
    weights: np.ndarray,
    unidentified: dict[str, str],
    chances: np.ndarray,
    chosen: np.ndarray,
) -> FittedWeights:
    best = chances == chances.max(axis=1, keepdims=True)
    agreement = best[np.arange(len(chosen)), chosen] / best.sum(axis=1)
    found = {n: float(w) for n, w in zip(names, weights, strict=True) if n not in unidentified}
    return FittedWeights(found, unidentified, float(agreement.mean()))
