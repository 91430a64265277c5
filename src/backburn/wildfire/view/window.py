"""A window on the desktop, which shows pictures and reports the keys and the mouse.

It holds no pygame object, so an environment that has one can still be copied and pickled.
"""

import logging
import os
import sys
import time
from typing import Any, NamedTuple

from PIL import Image

from backburn.kit.core.extras import require
from backburn.kit.errors import InputError
from backburn.wildfire.view import colours
from backburn.wildfire.view.canvas import Point

_UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")  # SDL falls back to these without a word
_SIGNS_OF_A_DISPLAY = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER")
_SHARE_OF_DESKTOP = 0.92


class Event(NamedTuple):
    kind: str  # "key", "click", "right click", "move", "redraw" or "close"
    key: str = ""
    point: Point = (0, 0)  # in the picture's pixels, however the window is sized


class Window:
    def __init__(self, title: str, size: tuple[int, int], purpose: str) -> None:
        """Raises InputError if there is no pygame, or no display."""
        self._title, self._size, self._purpose = title, size, purpose
        require("play", purpose, "pygame")
        self._surface()

    def show(self, picture: Image.Image) -> None:
        pygame, surface = _pygame(), self._surface()
        image = pygame.image.frombuffer(picture.tobytes(), picture.size, "RGB")
        corner, scale = self._fit()
        if scale != 1:
            image = pygame.transform.smoothscale(image, [round(scale * s) for s in self._size])
        surface.fill(colours.PAPER)
        surface.blit(image, corner)
        pygame.display.flip()

    def events(self) -> list[Event]:
        self._surface()
        return [event for each in _pygame().event.get() if (event := self._read(each))]

    def close(self) -> None:
        _pygame().display.quit()

    def _surface(self) -> Any:
        """A process has one display, and another environment may have closed it."""
        pygame = _pygame()
        if (surface := pygame.display.get_surface()) is not None:
            return surface
        try:
            if sys.platform == "linux" and not any(map(os.environ.get, _SIGNS_OF_A_DISPLAY)):
                raise pygame.error("DISPLAY is not set")  # before Wayland prints errors of its own
            pygame.display.init()
            driver = pygame.display.get_driver()
            if driver in _UNSEEN_DRIVERS and driver not in os.environ.get("SDL_VIDEODRIVER", ""):
                raise pygame.error("none was found")
            width, height = pygame.display.get_desktop_sizes()[0]
            room = _SHARE_OF_DESKTOP * min(width / self._size[0], height / self._size[1])
            scale = 1 if driver in _UNSEEN_DRIVERS else min(room, 1) or 1
            pygame.display.set_caption(self._title)
            return pygame.display.set_mode([round(scale * s) for s in self._size], pygame.RESIZABLE)
        except pygame.error as error:
            pygame.display.quit()
            raise InputError(
                f"{self._purpose} needs a display ({error}); use a desktop or `ssh -X`, "
                "or watch the replay page that `backburn run` writes"
            ) from error

    def _fit(self) -> tuple[tuple[int, int], float]:
        """The corner and the scale of the picture, in the middle of the window."""
        (width, height), (across, down) = self._surface().get_size(), self._size
        scale = max(min(width / across, height / down), 0.01)
        return (round((width - scale * across) / 2), round((height - scale * down) / 2)), scale

    def _read(self, event: Any) -> Event | None:
        pygame = _pygame()
        if event.type == pygame.QUIT:
            return Event("close")
        if event.type in (pygame.VIDEORESIZE, pygame.VIDEOEXPOSE):
            return Event("redraw")
        if event.type == pygame.KEYDOWN:
            typed = event.unicode.strip().lower()  # so that the keyboard's layout does not matter
            usable = typed and typed.isascii() and typed.isprintable()
            return Event("key", typed if usable else pygame.key.name(event.key))
        if event.type == pygame.MOUSEMOTION:
            kind = "move"
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button in (1, 3):
            kind = "click" if event.button == 1 else "right click"
        else:
            return None
        (left, top), scale = self._fit()
        return Event(kind, point=((event.pos[0] - left) / scale, (event.pos[1] - top) / scale))


class Viewer:
    """`render_mode="human"`. With no window, or once it is closed, the episode goes on unseen."""

    def __init__(self, size: tuple[int, int], frames_per_second: float) -> None:
        self._pause, self._due = 1 / frames_per_second, 0.0
        self._window: Window | None = None
        try:
            self._window = Window("Backburn", size, 'render_mode="human"')
        except InputError as error:
            # Not an exception: Gymnasium's checker tries every mode, on servers too.
            logging.getLogger("backburn").warning("backburn: nothing is shown: %s.", error)

    def is_open(self) -> bool:
        if self._window and any(event.kind == "close" for event in self._window.events()):
            self.close()
        return self._window is not None

    def show(self, picture: Image.Image) -> None:
        if self._window:
            time.sleep(min(max(self._due - time.monotonic(), 0), self._pause))
            self._due = time.monotonic() + self._pause
            self._window.show(picture)

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None


def _pygame() -> Any:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or `kill` would only close the window
    import pygame

    return pygame
