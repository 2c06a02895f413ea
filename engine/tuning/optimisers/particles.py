"""Particle swarm optimisation (PSO), with inertia that falls as the search goes on."""

import numpy as np

from engine.tuning.optimisers.swarm import Problem, Swarm

_FIRST_INERTIA, _LAST_INERTIA = 0.9, 0.4
_ATTRACTION = 2.0
_TOP_SPEED = 0.2  # of the bound, for each iteration


class ParticleSwarm(Swarm):
    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        super().__init__(problem, rng)
        self._here = self.position.copy()
        self._velocity = np.zeros_like(self._here)

    def move(self, spent: float) -> None:
        inertia = _FIRST_INERTIA + (_LAST_INERTIA - _FIRST_INERTIA) * spent
        own, shared = self.rng.random((2, *self._here.shape))
        pull = own * (self.position - self._here) + shared * (self.best - self._here)
        top_speed = _TOP_SPEED * self.problem.bound
        self._velocity = np.clip(inertia * self._velocity + _ATTRACTION * pull, -top_speed, top_speed)
        aimed_at = self._here + self._velocity
        self._here = self.visit(aimed_at)
        # Without a bounce the whole swarm can come to rest against a bound.
        self._velocity[self._here != aimed_at] *= -1
