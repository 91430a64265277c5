"""When to send each message of a campaign to one user, and whether to send it at all.

A user looks at the inbox at random moments, more often at some hours than others. A message that
waits there is buried by other mail, and goes stale. Each one sent tires the user, and a tired or
woken user may unsubscribe. Every number here is our assumption.
"""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from backburn.kit.core.arguments import overrides, positive, share, whole
from backburn.kit.reward import Component, RewardSpec
from backburn.shapes.shape import Shape, ppo, unit_box

if TYPE_CHECKING:
    from backburn.shapes.canvas import Canvas

ACTION_NAMES = ("now", "in 1 h", "in 4 h", "tomorrow 9:00", "skip")
SKIP = 4
WEIGHTS = {"open": 1.0, "click": 5.0, "unsubscribe": -50.0}

SEGMENTS = ("office", "student", "retired")
WAKES = (7.0, 10.0, 6.0)  # local hour, by segment
BUSIEST = ((9.0, 13.0), (15.0, 22.0), (8.0, 18.0))  # local hours at the inbox, by segment
LIE_IN = (2.0, 1.0, 0.0)  # hours later at weekends, by segment
AWAKE_HOURS = 16.0
BODY_CLOCK_SPREAD = 1.0  # hours between users of a segment; a standard deviation
BUSY_SPREAD = 1.5  # hours around the busiest; a standard deviation
BUSY_LOOKS, IDLE_LOOKS = 1.5, 0.08  # looks at the inbox an hour
TIME_ZONES = (-8, -7, -6, -5, -3, 0, 1, 2, 3, 5, 8, 9, 10)  # hours from UTC
SENDER_HOURS = (8, 20)  # UTC hours between which a message becomes ready

MESSAGE_TYPES = ("newsletter", "offer", "reminder")
APPEAL = np.array([[0.9, 0.6, 1.0], [0.5, 1.0, 0.9], [1.0, 0.8, 0.7]])  # segment by type; share
CLICK_RATES = np.array([0.15, 0.35, 0.6])  # clicks an open while fresh, by type
HALF_LIVES = np.array([96.0, 24.0, 8.0])  # hours until half as many would click, by type

INTEREST = (3.0, 2.0)  # a beta distribution of the chance to open a message that is seen
PAST_MESSAGES = 20  # sent before the campaign; engagement starts from them
COLD_DAYS = 21  # without an open, by when the habit is gone
COLD_LOSS = 0.4  # share of opens that go with the habit
FATIGUE_LOSS = 0.12  # relative fall in opens for each message of fatigue
WOKEN_ANNOYANCE = 4.0  # times the chance to unsubscribe, if it arrives during sleep

FEATURE_NAMES = (
    "time_zone", "hour_sin", "hour_cos", "engagement", "recency",
    *(f"segment_{name}" for name in SEGMENTS), *(f"type_{name}" for name in MESSAGE_TYPES),
    "weekday", "weekend", "fatigue", "budget_left", "campaign_left",
)  # fmt: skip


class EmailTimingEnv(Shape):
    """One user's campaign. Each day one message becomes ready.

    Observation: time zone, local hour, engagement, recency, segment, message type, weekday,
        fatigue, and what is left of the week's budget and of the campaign. The user's true
        interest and body clock are hidden.
    Action: send now, in 1 h, in 4 h or tomorrow at 9:00 local time, or skip. Once the week's
        budget is spent the mask allows only skipping, and any other action skips too.
    Reward: +1 for an open within 24 h, +5 for a click, -50 for an unsubscribe.
    Ending: terminated when the campaign is over or the user unsubscribes.
    """

    action_names = ACTION_NAMES
    feature_names = FEATURE_NAMES
    baselines = "backburn.shapes.baselines.email_timing"
    training_defaults = ppo(steps=300_000, gamma=0.9, gae_lambda=0.4)

    def __init__(
        self,
        *,
        days: int = 28,
        weekly_budget: int = 4,  # messages from Monday to Sunday
        burial_hours: float = 6.0,  # until the chance of being seen falls by a factor of e
        recovery_days: float = 4.0,  # until fatigue falls by a factor of e
        unsubscribe_rate: float = 0.001,  # a message, for a rested user of middling interest
        weights: Mapping[str, float] | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(render_mode)
        self.days = whole("days", days, 1, 366)
        self.weekly_budget = whole("weekly_budget", weekly_budget, 1, 7)
        self.burial_hours = positive("burial_hours", burial_hours)
        self.fatigue_kept = math.exp(-1 / positive("recovery_days", recovery_days, 365))
        self.most_fatigue = self.fatigue_kept / (1 - self.fatigue_kept) or 1.0
        self.unsubscribe_rate = share("unsubscribe_rate", unsubscribe_rate)
        self.weights = overrides("weights", weights, WEIGHTS)
        components = [Component(name, weight) for name, weight in self.weights.items()]
        self.reward_spec = RewardSpec("1", components, discount=0.99)
        self.action_space = gym.spaces.Discrete(len(ACTION_NAMES))
        self.observation_space = unit_box(FEATURE_NAMES)

    def _start(self) -> None:
        rng, days = self.np_random, self.days + 1  # the last observation shows one more message
        self.segment = int(rng.integers(len(SEGMENTS)))
        self.time_zone = TIME_ZONES[rng.integers(len(TIME_ZONES))]
        self.interest = float(rng.beta(*INTEREST))
        self.body_clock = float(rng.normal(0, BODY_CLOCK_SPREAD))
        self.first_weekday = int(rng.integers(7))
        self.hours = (rng.integers(*SENDER_HOURS, days) + self.time_zone) % 24
        self.types = rng.integers(len(MESSAGE_TYPES), size=days)
        self._dice = rng.random((days, 3)).tolist()  # the same whatever is sent
        self._plan_messages()

        past_rate = self.interest * float(self.seen.mean())
        self.sent, self.opened = PAST_MESSAGES, int(rng.binomial(PAST_MESSAGES, past_rate))
        self.recency = min(int(rng.geometric(max(past_rate / 2, 1e-3))), COLD_DAYS)
        self.day, self.fatigue, self.budget = 0, 0.0, self.weekly_budget
        self._events = dict.fromkeys(("send", *WEIGHTS), 0)
        self._history: list[tuple[int, dict[str, int], float]] = []

    def _plan_messages(self) -> None:
        """What may come of each message, at each of the times that it can be sent."""
        week = np.arange(7 * 24)
        clock = (week + 0.5 - self.body_clock - LIE_IN[self.segment] * (week >= 5 * 24)) % 24
        awake = (clock - WAKES[self.segment]) % 24 < AWAKE_HOURS
        from_busiest = (clock[:, None] - BUSIEST[self.segment] + 12) % 24 - 12
        busy = np.exp(-0.5 * (from_busiest / BUSY_SPREAD) ** 2).sum(axis=1)
        looks = awake * (IDLE_LOOKS + BUSY_LOOKS * busy)

        self.delays = np.tile([0, 1, 4, 0], (len(self.hours), 1))
        self.delays[:, 3] = 24 + 9 - self.hours
        ready = 24 * (self.first_weekday + np.arange(len(self.hours))) + self.hours
        arrives, wait = (ready[:, None] + self.delays) % len(week), np.arange(24)
        rates = looks[(arrives[..., None] + wait) % len(week)]
        first_look = np.exp(rates - rates.cumsum(axis=2)) * -np.expm1(-rates)
        seen = first_look * np.exp(-wait / self.burial_hours)
        fresh = 0.5 ** ((self.delays[..., None] + wait) / HALF_LIVES[self.types, None, None])
        self.seen = seen.sum(axis=2)
        freshness = (seen * fresh).sum(axis=2) / np.maximum(self.seen, 1e-300)
        self.click_chance = CLICK_RATES[self.types, None] * freshness
        self.wakes_user = ~awake[arrives]

    def chances(self, day: int, action: Any, fatigue: Any, recency: Any) -> tuple[Any, Any, Any]:
        """Of an open, of a click given an open, and of an unsubscribe. Arrays broadcast."""
        willing = self.interest * APPEAL[self.segment, self.types[day]]
        attention = (1 - COLD_LOSS * recency / COLD_DAYS) * np.exp(-FATIGUE_LOSS * fatigue)
        annoyance = 2 * (1 - willing) * (1 + fatigue**2)
        annoyance = annoyance * WOKEN_ANNOYANCE ** self.wakes_user[day, action]
        return (
            self.seen[day, action] * willing * attention,
            self.click_chance[day, action],
            -np.expm1(-self.unsubscribe_rate * annoyance),
        )

    def _advance(self, action: int) -> dict[str, float]:
        sends = action != SKIP and self.budget > 0
        opens = clicks = leaves = False
        if sends:
            chances = self.chances(self.day, action, self.fatigue, self.recency)
            opens, clicks, leaves = map(float.__lt__, self._dice[self.day], chances)
        self._events = {
            "send": int(sends),
            "open": int(opens),
            "click": int(opens and clicks),
            "unsubscribe": int(leaves),
        }
        self._history.append((action, self._events, self.fatigue))
        self.sent += sends
        self.opened += opens
        self.recency = 1 if opens else min(self.recency + 1, COLD_DAYS)
        self.fatigue = (self.fatigue + sends) * self.fatigue_kept
        self.day += 1
        self.budget = self.weekly_budget if self.weekday(self.day) == 0 else self.budget - sends
        return {name: self._events[name] for name in WEIGHTS}

    def weekday(self, day: int) -> int:
        """0 is Monday."""
        return (self.first_weekday + day) % 7

    def action_masks(self) -> np.ndarray:
        return np.array([self.budget > 0] * SKIP + [True], np.int8)

    def _observe(self) -> np.ndarray:
        angle, weekday = math.tau * self.hours[self.day] / 24, self.weekday(self.day)
        message_type = int(self.types[self.day])
        features = [
            self.time_zone / 12,
            math.sin(angle),
            math.cos(angle),
            self.opened / self.sent,
            self.recency / COLD_DAYS,
            *(self.segment == index for index in range(len(SEGMENTS))),
            *(message_type == index for index in range(len(MESSAGE_TYPES))),
            weekday / 6,
            weekday >= 5,
            min(self.fatigue / self.most_fatigue, 1.0),
            self.budget / self.weekly_budget,
            1 - self.day / self.days,
        ]
        return np.array(features, np.float32)

    def _ending(self) -> tuple[bool, bool]:
        return self.day == self.days or bool(self._events["unsubscribe"]), False

    def _info(self) -> dict[str, Any]:
        return {
            "action_mask": self.action_masks(),
            "events": dict(self._events),
            "is_success": self.day == self.days and not self._events["unsubscribe"],
        }

    def _draw(self, canvas: "Canvas") -> None:
        user = f"{SEGMENTS[self.segment]}, UTC{self.time_zone:+}"
        canvas.title(f"EmailTiming: {user}, day {self.day}")
        key = {"grey": "ready", "orange": "ignored", "blue": "opened", "green": "clicked"}
        hours = canvas.chart(0, "local hour", (0, self.days), (0, 24), **key, red="unsubscribed")
        tiredness = canvas.chart(1, "fatigue, by day", (0, self.days), (0, self.most_fatigue))
        colours = {"unsubscribe": "red", "click": "green", "open": "blue", "send": "orange"}
        for day, (action, events, fatigue) in enumerate(self._history):
            tiredness.bar(day + 0.1, day + 0.9, fatigue, "grey")
            hours.dots([day + 0.5], [self.hours[day]], "grey", 2)
            if events["send"]:
                days_on, hour = divmod(self.hours[day] + self.delays[day, action], 24)
                colour = next(colour for event, colour in colours.items() if events[event])
                hours.dots([day + days_on + 0.5], [hour], colour, 4)
