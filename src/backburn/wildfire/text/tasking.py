"""Turning a dispatch or a recall into an `Order`, when any unit can be given one at any time."""

import math
from typing import Any

from backburn.wildfire.fleet.orders import Order, can_recall
from backburn.wildfire.fleet.state import MISSION_NAMES, RECALL
from backburn.wildfire.task.enquiry import prospect
from backburn.wildfire.text import fleet, places
from backburn.wildfire.text.arguments import Refusal, units_named
from backburn.wildfire.text.situation import Situation
from backburn.wildfire.text.vocabulary import key


def dispatch(situation: Situation, arguments: dict[str, Any]) -> tuple[Order, str]:
    """Of a class, the free unit that would arrive first goes. A busy one must be named."""
    if key(arguments.get("mission")) == "recall":
        return recall(situation, arguments)
    kind, units, place, mission = fleet.read_dispatch(situation, arguments)
    if len(units) > 1 and not (units := [unit for unit in units if not situation.is_busy(unit)]):
        raise Refusal(f"every {kind} is busy. To redirect one, name it, as in {kind} 1.")
    orders = (Order(unit, mission, place.cell) for unit in units)
    order, (refusal, job) = min(
        ((order, prospect(situation.incidents, 0, order)) for order in orders),
        key=lambda pair: math.inf if pair[1].refusal else pair[1].job.arrival,
    )
    name, job_name = situation.unit_name(order.unit), f"{MISSION_NAMES[mission]} {place.said}"
    if refusal:
        raise Refusal(f"{name} cannot {job_name}: {refusal}.")
    verb = "Redirected" if can_recall(situation.units[order.unit]) else "Sent"
    return order, f"{verb} {name}: {job_name}; {places.prospect(job, situation.now)}."


def recall(situation: Situation, arguments: dict[str, Any]) -> tuple[Order, str]:
    """Of a class, the one with the least margin, or else one that is free."""
    _, units, _ = units_named(situation, arguments.get("unit"))

    def need(unit: int) -> tuple[bool, float, bool]:
        record = situation.units[unit]
        is_open = can_recall(record) and record.next_order <= situation.now
        return not is_open, record.leave_by or math.inf, situation.is_busy(unit)

    order = Order(min(units, key=need), RECALL, 0)
    name = situation.unit_name(order.unit)
    if refusal := prospect(situation.incidents, 0, order).refusal:
        raise Refusal(f"{name} cannot be recalled: {refusal}.")
    return order, f"Recalled {name}."
