"""A player at the real window, on SDL's dummy driver: all input goes through pygame's queue."""

import gymnasium as gym
import numpy as np
import pygame

import backburn  # noqa: F401  (registers the ids)
from backburn.wildfire.play import layout
from backburn.wildfire.play.session import Session, open_window


def wildfire(preset="Easy", **arguments):
    return gym.make(f"backburn/Wildfire-{preset}-v0", **arguments).unwrapped


def post_key(key):
    typed = {"space": " ", "tab": "\t", "return": "\r", "escape": "\x1b"}.get(key, key)
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=ord(typed), unicode=typed))


class Table:
    def __init__(self, env, seed=0):
        self.session = Session(env, seed, open_window())
        self.session.tick(0)

    @property
    def game(self):
        return self.session.game

    @property
    def desk(self):
        return self.session.desk

    @property
    def scene(self):
        return self.session._shown

    def press(self, *keys):
        for key in keys:
            post_key(key)
        self.session.tick(0)

    def click(self, point, button=1):
        position = tuple(map(int, point))
        pygame.event.post(pygame.event.Event(pygame.MOUSEBUTTONDOWN, pos=position, button=button))
        self.session.tick(0)

    def click_in(self, box):
        self.click(((box[0] + box[2]) / 2, (box[1] + box[3]) / 2))

    def click_unit(self, unit):
        self.click_in(layout.cards(len(self.scene.units))[unit])

    def click_button(self, name):
        (button,) = (each for each in (*layout.PLAYING, *layout.ENDED) if each.name == name)
        self.click_in(button.box)

    def click_cell(self, cell):
        self.click(layout.point_of(self.scene, cell))

    def finish(self):
        """Let the other thread end its work."""
        for future in (self.session._hint, self.session._results):
            if future is not None:
                future.result(timeout=600)
        self.session.tick(0)

    def pixels(self):
        return np.swapaxes(pygame.surfarray.array3d(pygame.display.get_surface()), 0, 1)
