"""Particle swarm optimisation (PSO), with inertia that falls as the search goes on."""

import numpy as np

from engine.tuning.optimisers.swarm import Problem, Swarm

_FIRST_INERTIA, _LAST_INERTIA = 0.9, 0.4  # these and the next two are the textbook values, and were not tuned
_ATTRACTION = 2.0  # both to a particle's own best and to the swarm's
_TOP_SPEED = 0.2  # of the bound, for each iteration


class ParticleSwarm(Swarm):
    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        super().__init__(problem, rng)
        self._current = self.position.copy()
        self._velocity = np.zeros_like(self._current)

    def move(self, spent: float) -> None:
        inertia = _FIRST_INERTIA + (_LAST_INERTIA - _FIRST_INERTIA) * spent
        own, shared = self.rng.random((2, *self._current.shape))
        pull = own * (self.position - self._current) + shared * (self.best - self._current)
        top_speed = _TOP_SPEED * self.problem.bound
        self._velocity = np.clip(inertia * self._velocity + _ATTRACTION * pull, -top_speed, top_speed)
        aimed_at = self._current + self._velocity
        self._current = self.visit(aimed_at)
        # Without a bounce the whole swarm can come to rest against a bound.
        self._velocity[self._current != aimed_at] *= -1
