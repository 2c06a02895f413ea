"""The whale optimisation algorithm (WOA): each whale spirals in on the best, encircles it, or follows another."""

import numpy as np

from engine.tuning.optimisers.swarm import Problem, Swarm, pick


class WhaleOptimiser(Swarm):
    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        super().__init__(problem, rng)
        self._here = self.position.copy()

    def move(self, spent: float) -> None:
        best = self.best
        reach = 2 * (1 - spent) * (2 * self.chance() - 1)
        prey = np.where(np.abs(reach) < 1, best, pick(self._here, self.strangers()))
        encircling = prey - reach * np.abs(2 * self.chance() * prey - self._here)
        turn = 2 * self.chance() - 1
        spiralling = best + np.abs(best - self._here) * (np.exp(turn) * np.cos(2 * np.pi * turn))
        self._here = self.visit(np.where(self.chance() < 0.5, encircling, spiralling))
