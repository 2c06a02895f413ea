"""The butterfly optimisation algorithm (BOA): steps in proportion to a fragrance, towards the best or at random."""

import numpy as np

from engine.tuning.optimisers.swarm import Swarm

_SENSORY_MODALITY = 0.01  # c; these three are the algorithm's usual values
_POWER = 0.1  # a
_SWITCH = 0.8  # the probability of a step towards the best


class ButterflyOptimiser(Swarm):
    def move(self, spent: float) -> None:
        towards_best = fly_towards(self.best, self.position, self.loss, self.uniform())
        stride = self.uniform() ** 2 * self.members(self.random_members()) - self.members(self.random_members())
        wandering = self.position + stride * fragrance(self.loss)
        self.visit(np.where(self.uniform() < _SWITCH, towards_best, wandering))


def fly_towards(best: np.ndarray, position: np.ndarray, loss: np.ndarray, r: np.ndarray) -> np.ndarray:
    """Take the global search step."""
    return position + (r**2 * best - position) * fragrance(loss)


def fragrance(loss: np.ndarray) -> np.ndarray:
    """Return c·I^a, where the intensity I is the size of the loss, since a negative one has no such power."""
    return _SENSORY_MODALITY * np.abs(loss)[..., None] ** _POWER
