"""The butterfly optimisation algorithm (BOA): steps in proportion to a fragrance, towards the best or at random."""

import numpy as np

from engine.tuning.optimisers.swarm import Swarm

_SENSORY_MODALITY = 0.01
_POWER = 0.1
_SWITCH = 0.8


class ButterflyOptimiser(Swarm):
    def move(self, spent: float) -> None:
        towards_best = fly_towards(self.best, self.position, self.loss, self.chance())
        stride = self.chance() ** 2 * self.members(self.strangers()) - self.members(self.strangers())
        wandering = self.position + stride * fragrance(self.loss)
        self.visit(np.where(self.chance() < _SWITCH, towards_best, wandering))


def fly_towards(best: np.ndarray, position: np.ndarray, loss: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """The global search step."""
    return position + (chance**2 * best - position) * fragrance(loss)


def fragrance(loss: np.ndarray) -> np.ndarray:
    """c·I^a, where the intensity I is the size of the loss, since a negative one has no such power."""
    return _SENSORY_MODALITY * np.abs(loss)[..., None] ** _POWER
