"""Search for the tables of the `blind` policy, and rewrite its file.

python -m benchmarks.blind [--presets Hard-v1 ...] [--incidents 256] [--passes 2] [--trials 200]

It starts from the best of the saved tables, tries each case's lists from a stock, and then random
edits. All meet the same incidents, none of which is an evaluation seed. A table that does badly on
the first quarter is not played on the rest.
"""

import argparse
import json
import random
from collections.abc import Iterator

import numpy as np

from backburn.kit.core.files import write_text
from backburn.wildfire.land.scenario import STANDARD_CLASSES
from backburn.wildfire.policies.blind import ANY_CASE, CASES, TABLES, Blind, Table
from backburn.wildfire.task.command.menu import HOMES
from backburn.wildfire.task.presets import PRESETS
from benchmarks.batches import Batch

_HOPELESS = 0.02  # of the score, below the best table's on the first quarter
_FIRES = ("", "fire_2_", "fire_3_", "fire_4_")


class Trials:
    def __init__(self, preset: str, incidents: int, first: Table) -> None:
        cut = incidents // 4
        self._batches = [Batch(preset, seeds) for seeds in (range(cut), range(cut, incidents))]
        self.best, self._scores = first, [self._score(batch, first) for batch in self._batches]
        self.action_names = self._batches[0].incidents.action_names

    @property
    def score(self) -> float:
        return float(np.dot(self._scores, (0.25, 0.75)))

    def offer(self, table: Table) -> None:
        if table == self.best:
            return
        first = self._score(self._batches[0], table)
        if first != self._scores[0] and first > self._scores[0] - _HOPELESS:
            scores = [first, self._score(self._batches[1], table)]
            if np.dot(scores, (0.25, 0.75)) > self.score:
                self.best, self._scores = table, scores

    @staticmethod
    def _score(batch: Batch, table: Table) -> float:
        return batch.score(Blind(batch.incidents, True, table))


def _attacks(part: str, fires: tuple[str, ...] = _FIRES) -> list[str]:
    return [f"attack {fire}{part}" for fire in (*fires, "spot_")]


def _stock(several_fires: bool) -> Iterator[list[list[str]]]:
    homes, heels = [f"protect homes_{n + 1}" for n in range(HOMES)], _attacks("heel")
    middle = homes[HOMES // 3 :] + homes
    yield from ([[]], [_attacks("head")], [heels], [["recall"]])
    yield [_attacks("left") + heels, _attacks("right") + heels]
    yield [homes + heels, homes[::-1] + heels]
    yield [middle + heels]
    yield [middle, middle[HOMES // 4 :]]
    yield [middle, _attacks("head")]
    yield [["burn out road_ahead", "line road_ahead", *heels]]
    yield [["line ridge_ahead", *heels]]
    for part in ("head", "heel") * several_fires:
        yield [_attacks(part, _FIRES[::-1])]
        yield [_attacks(part, _FIRES[::-1]), _attacks(part)]


def _edited(table: Table, names: tuple[str, ...], chance: random.Random) -> Table:
    case = chance.choice(list(table))
    lists = [list(orders) for orders in table[case]]
    orders, name = chance.choice(lists), chance.choice(names[1:])
    if orders and chance.random() < 0.5:  # move one, or drop it
        name = orders.pop(chance.randrange(min(len(orders), 12)))
    if chance.random() < 0.85:
        orders.insert(int(chance.random() ** 2 * len(orders)), name)
    return {**table, case: [list(dict.fromkeys(orders)) for orders in lists]}


def _saved() -> dict[str, Table]:
    return json.loads(TABLES.read_text(encoding="utf-8"))


def search(preset: str, incidents: int, passes: int, edits: int) -> tuple[Table, float]:
    task = PRESETS[preset]
    if task.decisions:
        first = {case: [_attacks("heel") if "base" in case else []] for case in CASES}
    else:
        first = {ANY_CASE: [[f"{kind} attack head" for kind in STANDARD_CLASSES]]}
    trials, chance = Trials(preset, incidents, first), random.Random(0)
    for table in (dict.fromkeys(CASES, ((),)), *_saved().values()) if task.decisions else ():
        if table.keys() == first.keys():
            trials.offer(table)
    for case in CASES * passes * task.decisions:
        for lists in _stock(task.lightning > 0):
            trials.offer({**trials.best, case: lists})
    for _ in range(edits):
        trials.offer(_edited(trials.best, trials.action_names, chance))
    return trials.best, trials.score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presets", nargs="+", default=list(PRESETS), choices=list(PRESETS))
    parser.add_argument("--incidents", type=int, default=256)
    parser.add_argument("--passes", type=int, default=2, help="through the stock")
    parser.add_argument("--trials", type=int, default=200, help="random edits")
    options = parser.parse_args()
    for preset in options.presets:
        table, score = search(preset, options.incidents, options.passes, options.trials)
        tables = _saved() | {preset: table}
        rows = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in tables.items())
        write_text(TABLES, "{\n" + ",\n".join(rows) + "\n}\n")
        print(f"{preset}: {score:.3f} on the incidents of its search", flush=True)


if __name__ == "__main__":
    main()
