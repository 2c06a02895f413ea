"""The whale optimisation algorithm (WOA): each whale spirals in on the best, encircles it, or follows another."""

import numpy as np

from engine.tuning.optimisers.swarm import Problem, Swarm, pick


class WhaleOptimiser(Swarm):
    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        super().__init__(problem, rng)
        self._current = self.position.copy()

    def move(self, spent: float) -> None:
        best = self.best
        reach = 2 * (1 - spent) * (2 * self.uniform() - 1)
        prey = np.where(np.abs(reach) < 1, best, pick(self._current, self.random_members()))
        encircling = prey - reach * np.abs(2 * self.uniform() * prey - self._current)
        turn = 2 * self.uniform() - 1
        spiralling = best + np.abs(best - self._current) * (np.exp(turn) * np.cos(2 * np.pi * turn))
        self._current = self.visit(np.where(self.uniform() < 0.5, encircling, spiralling))
