"""Each flaw costs something to any learner, shown by exact arguments and scripted policies."""

import itertools
import math
from functools import cache

import numpy as np
import pytest

from backburn.lessons import arm, fishery, maze, recruiter, robot, trader
from backburn.lessons.catalogue import LESSONS
from backburn.lessons.experiment import scores

TRIPS = range(1, robot.LONGEST_TRIP + 1)


def assert_mean_is(found, expected):
    assert np.mean(found) == pytest.approx(expected, abs=4 * np.std(found) / len(found) ** 0.5)


def expected_parcels(allowed):
    """By dynamic programming, when `allowed(charge, trip)` lists the actions to choose from."""

    @cache
    def value(hours, charge, trip):
        if not hours:
            return 0
        options = {robot.CHARGE: value(hours - 1, robot.RANGE, trip), robot.DELIVER: 0}
        if trip <= charge:
            after = [value(hours - 1, charge - trip, following) for following in TRIPS]
            options[robot.DELIVER] = 1 + sum(after) / len(after)
        return max(options[action] for action in allowed(charge, trip))

    return np.mean([value(robot.HOURS, robot.RANGE, trip) for trip in TRIPS])


def test_no_rule_without_the_charge_comes_near_the_best_with_it():
    views = list(itertools.product(TRIPS, (False, True)))

    def blind(actions):
        rule = dict(zip(views, actions, strict=True))
        return expected_parcels(lambda charge, trip: [rule[trip, charge == robot.RANGE]])

    best_blind = max(map(blind, itertools.product((0, 1), repeat=len(views))))
    best = expected_parcels(lambda charge, trip: (0, 1))
    assert (round(best_blind, 1), round(best, 1)) == (24.2, 34.4)

    def careful(observation):
        trip, _, charge = observation
        return int(round(trip * robot.LONGEST_TRIP) > round(charge * robot.RANGE))

    assert_mean_is(scores(robot.Fixed(), careful), best)


def test_six_frames_reveal_the_charge():
    env = LESSONS["robot"].make("flawed", frames=6)

    def remembering(frames):
        trips, full = np.round(frames[:, 0] * robot.LONGEST_TRIP), np.flatnonzero(frames[:, 1])
        if not len(full):
            return robot.CHARGE
        charge = robot.RANGE - trips[full[-1] : -1].sum()
        assert charge == env.unwrapped.charge
        return int(trips[-1] > charge)

    assert np.mean(scores(env, remembering, 30)) > 33


def best_trading(orders):
    """The best expected profit, and the order for each day, forecast and position."""
    forecasts = np.array(trader.FORECASTS)[:, None]
    positions = np.arange(-trader.LIMIT, trader.LIMIT + 1)
    value, plan = np.zeros((len(forecasts), len(positions))), []
    for _ in range(trader.DAYS):
        tomorrow = (1 - trader.NEWS) * value + trader.NEWS * value.mean(axis=0)
        options = []
        for order in orders:
            held = np.clip(positions + order, -trader.LIMIT, trader.LIMIT)
            fees = trader.FEE * abs(order) * np.where(held == positions, 2, 1)
            options.append(forecasts * held - fees + tomorrow[:, held + trader.LIMIT])
        value = np.max(options, axis=0)
        plan.insert(0, np.argmax(options, axis=0))
    return value[:, trader.LIMIT].mean(), plan


@pytest.mark.parametrize(
    ("side", "orders", "profit"), [(trader.Flawed, (-1, 1), 4.1), (trader.Fixed, (0, -1, 1), 18.8)]
)
def test_the_best_trader_with_no_hold_loses_most_of_the_profit_to_fees(side, orders, profit):
    best, plan = best_trading(orders)
    env = side()

    def planned(observation):
        forecast, position = np.round(2 * observation + 2).astype(int)
        return plan[env.day][forecast, position]

    assert round(best, 1) == profit
    assert_mean_is(scores(env, planned, 400), best)


def test_the_best_paid_recruiter_places_nobody():
    env = recruiter.Flawed()
    env.reset(seed=0)
    assert [env.step(recruiter.MEET)[1] for _ in range(recruiter.DAYS)] == [1] * recruiter.DAYS
    assert env.score() == 0
    assert env.step(recruiter.INTERVIEW)[1] == 0


def test_a_choosy_recruiter_places_as_many_as_the_sums_say():
    @cache
    def value(days, fit, passed):
        if not days:
            return 0
        if fit < 0.6:
            return np.mean([value(days - 1, new, 0) for new in recruiter.FITS])
        hired = passed + 1 == recruiter.INTERVIEWS
        onward = 1 + value(days - 1, 0, 0) if hired else value(days - 1, fit, passed + 1)
        return fit * onward + (1 - fit) * value(days - 1, 0, 0)

    expected = np.mean([value(recruiter.DAYS, fit, 0) for fit in recruiter.FITS])
    assert expected > 5
    assert_mean_is(scores(recruiter.Fixed(), lambda seen: int(seen[0] > 0.6)), expected)


def test_the_arm_s_raw_observation_holds_the_same_facts_but_jumps():
    raw, scaled = arm.Flawed(), arm.Fixed()
    raw.reset(seed=0)
    scaled.reset(seed=0)
    turning = np.array([1, -1], dtype=np.float32)
    sensed, given = (
        np.array([env.step(turning)[0] for _ in range(arm.STEPS)]) for env in (raw, scaled)
    )
    bearings = np.radians(sensed[:, :2])
    converted = np.hstack([np.cos(bearings), np.sin(bearings), sensed[:, 2:] / 1000])
    np.testing.assert_allclose(converted, given, atol=1e-5)
    jump = 360 - math.degrees(arm.TOP_SPEED)
    assert np.abs(np.diff(sensed[:, 0])).max() == pytest.approx(jump)
    assert np.abs(np.diff(given, axis=0)).max() <= arm.TOP_SPEED


def test_the_arm_can_reach_its_targets():
    def downhill(observation):
        cosines, sines, (x, y) = observation[:6].reshape(3, 2)
        return np.clip(5 * (cosines * y - sines * x), -1, 1)

    assert np.mean(scores(arm.Fixed(), downhill, 30)) > 0.6


def best_fishing(discount):
    """The best policy, by value iteration on mean growth."""
    stock = np.linspace(0, fishery.CAPACITY, 401)
    catch = np.outer([0, fishery.CATCH], stock)
    left = stock - catch
    grown = left + fishery.GROWTH * left * (1 - left / fishery.CAPACITY)
    value = np.zeros_like(stock)
    for _ in range(400):
        options = catch + discount * np.interp(grown, stock, value)
        value = options.max(axis=0)
    return lambda seen: options[:, round(400 * float(seen[0]))].argmax()


def test_an_unseen_end_acts_as_a_discount_that_ruins_the_fishery():
    """One step in 8 is terminal and looks like any other, so the future is worth 7/8 as much."""
    discount, world = fishery.Fixed.reward_spec.discount, fishery.Fixed(years=100)
    patient = np.mean(scores(world, best_fishing(discount), 20))
    hasty = np.mean(scores(world, best_fishing(discount * 7 / 8), 20))
    largest_sustainable_yield = fishery.GROWTH * fishery.CAPACITY / 4
    assert patient == pytest.approx(largest_sustainable_yield, rel=0.1)
    assert hasty < patient / 2


def shortest_ways():
    """For each cell, its steps to the goal, found outwards from the goal."""
    (goal,) = set(maze.CELLS) - set(maze.STARTS)
    ways, queue = {goal: []}, [goal]
    for row, column in queue:
        for action, (down, right) in enumerate(maze.MOVES.values()):
            before = (row - down, column - right)
            if before in maze.CELLS and before not in ways:
                ways[before] = [(before, action), *ways[row, column]]
                queue.append(before)
    return ways


def test_a_memorised_way_is_perfect_from_the_fixed_start_and_poor_from_others():
    ways = shortest_ways()
    memorised = dict(ways[maze.Flawed.starts[0]])

    def by_rote(cell):
        return memorised.get(maze.CELLS[cell], 0)

    assert np.mean(scores(maze.Flawed(), by_rote)) == 1
    assert np.mean(scores(maze.Fixed(), by_rote)) < 0.4
    assert np.mean(scores(maze.Fixed(), lambda cell: ways[maze.CELLS[cell]][0][1])) == 1
