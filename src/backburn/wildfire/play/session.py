"""The loop that joins the game, the controls and the screen."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any

from PIL import Image

from backburn.wildfire.env import WildfireEnv
from backburn.wildfire.fleet.orders import NO_ORDER, Order
from backburn.wildfire.play import controls, layout, screen
from backburn.wildfire.play.desk import Desk
from backburn.wildfire.play.game import Game, Result
from backburn.wildfire.play.verdict import verdict
from backburn.wildfire.task.snapshot import Snapshot, snapshot
from backburn.wildfire.view import framing, render
from backburn.wildfire.view.window import Window

_FRAME_SECONDS = 1 / 40
_LONGEST_GAP = 0.25  # s; the fire does not race to make up for a stall


class Session:
    """Games one after another in a window. What is slow is left to another thread."""

    def __init__(self, env: WildfireEnv, seed: int, window: Window) -> None:
        self._env, self._window = env, window
        self._adviser = "planner" if "planner" in env.policy_names else "doctrine"
        self._helper = ThreadPoolExecutor(2)
        self.scores: list[dict[str, Any]] = []  # of each game that was played to its end
        self._start(seed)

    def run(self) -> None:
        with closing(self):
            last = time.monotonic()
            while not self.desk.leaving:
                now = time.monotonic()
                self.tick(min(now - last, _LONGEST_GAP))
                last = now
                time.sleep(max(_FRAME_SECONDS - (time.monotonic() - now), 0.001))

    def tick(self, seconds: float) -> None:
        """Take the input, let `seconds` pass, and show what has changed."""
        for event in self._window.events():
            # A click means the place that is on the screen, even if the view is about to move.
            order = controls.read(event, self.desk, self.game, self._shown)
            self._stale = True
            if order is not None:
                self._give(order)
        if not self.desk.paused:
            self._owed += seconds * self.desk.speed
        while self._owed >= 1 and not self.game.ended:
            self._owed -= self._step(NO_ORDER)
        self._fetch_hint()
        self._fetch_results()
        if self.desk.next_seed is not None and self._results is None:
            self._start(self.desk.next_seed)
        if self._stale:
            self._window.show(self._frame())
            self._stale = False

    def close(self) -> None:
        self._window.close()
        self._helper.shutdown()
        self._fetch_results()

    def _start(self, seed: int) -> None:
        self.game, self.desk = Game(self._env, seed), Desk()
        self._owed, self._stale = 0.0, True  # minutes that the fire is behind the clock
        self._hint: Future[Order] | None = None
        self._results: Future[tuple[Result, Result]] | None = None
        self._card: Image.Image | None = None
        self._drawn: tuple[Any, ...] | None = None
        self._frame()

    def _give(self, order: Order) -> None:
        self.desk.refusal = self.game.refusal(order)
        if self.desk.refusal is None:
            self._step(order)
            self._owed = 0.0
            self.desk.unit = None if order.unit >= 0 else self.desk.unit

    def _step(self, order: Order) -> int:
        """Returns the minutes that it took. A hint is for one moment, and lapses."""
        before = self.game.minute
        self.game.give(order)
        self._drawn = None
        if self.game.info["events"].get("in_danger") or self.game.info["events"].get("new_fire"):
            self.desk.paused, self._owed = True, 1.0
        if self._hint is not None:
            self._hint.cancel()
        self.desk.hint, self.desk.wants_hint, self._hint, self._stale = None, False, None, True
        if self.game.ended:
            self.desk.unit, game = None, self.game.fork()
            self._results = self._helper.submit(lambda: (game.result(), game.result_of("doctrine")))
        return self.game.minute - before

    def _fetch_hint(self) -> None:
        if self.desk.wants_hint and self._hint is None:
            self._hint = self._helper.submit(self.game.fork().advice, self._adviser)
        if self.desk.wants_hint and self._hint is not None and self._hint.done():
            self.desk.hint, self.desk.wants_hint, self._stale = self._hint.result(), False, True

    def _fetch_results(self) -> None:
        if self._results is None or not self._results.done():
            return
        (yours, doctrines), self._results = self._results.result(), None
        scores = {"score": yours.score.score, "doctrine_score": doctrines.score.score}
        self.scores.append({"seed": self.game.seed, **scores})
        self._card, self._stale = verdict(yours, doctrines), True

    def _frame(self) -> Image.Image:
        game, desk = self.game, self.desk
        if self._drawn != (wanted := (game.minute, game.ended, desk.whole_map, desk.overlay)):
            self._drawn, self._shown = wanted, self._scene()
            self._backdrop = screen.backdrop(game, self._shown, desk.overlay)
        image = self._backdrop.copy()
        if game.ended:
            screen.add_ending(image, game, desk, self._shown, self._card)
        else:
            screen.add_controls(image, game, desk, self._shown, self._adviser)
        return image

    def _scene(self) -> Snapshot:
        incidents = self.game.incidents
        if self.desk.whole_map:
            return snapshot(incidents, 0, framing.whole_map(incidents.shape, render.MOST_ACROSS))
        return framing.framed(incidents, 0, render.MOST_ACROSS)


def open_window() -> Window:
    return Window("Backburn", layout.SIZE, "backburn play")
