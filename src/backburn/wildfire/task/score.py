"""The twin score: the share of the loss that the response spared."""

from collections.abc import Iterable
from dataclasses import dataclass

from backburn.wildfire.task import state
from backburn.wildfire.task.incidents import Incidents

LOSS_FLOOR = 20_000.0  # $, the least that a score is measured against; our assumption


@dataclass(frozen=True)
class Score:
    """Losses in dollars at the horizon, with the response and in the twin that had none."""

    loss: float
    twin_loss: float

    @property
    def score(self) -> float:
        return self.numerator / self.denominator

    @property
    def numerator(self) -> float:
        """The loss spared."""
        return self.twin_loss - self.loss

    @property
    def denominator(self) -> float:
        return max(self.twin_loss, LOSS_FLOOR)


def overall_score(scores: Iterable[Score]) -> float:
    """The ratio of summed losses, so that large incidents count for what they cost."""
    judged = list(scores)
    return sum(each.numerator for each in judged) / sum(each.denominator for each in judged)


def judge(incidents: Incidents, world: int) -> Score:
    """Let copies of a world and of its twin run on to the horizon, with no more orders."""
    fought = incidents.alone(world)
    loss = _loss_at_horizon(fought)
    restart(fought)
    return Score(loss, _loss_at_horizon(fought))


def restart(single: Incidents) -> None:
    """Take a batch of one back to its incident's report. Its command still holds the seed."""
    single.memory.own["command"]["kind"] = state.RESET
    single.advance()


def _loss_at_horizon(single: Incidents) -> float:
    single.memory.own["command"]["kind"] = state.COAST
    single.advance()
    return float(single.memory.own["outcome"]["loss"][0])
