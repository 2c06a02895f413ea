"""The sparrow search algorithm (SSA), and paper B's improved form (ISSA). Equation numbers are that paper's.

The best sparrows are producers, who look for food; the rest are joiners, who follow; and a few of either are scouts,
who sense danger and move. As in the original algorithm, a sparrow keeps a move only if it is better.
"""

import numpy as np

from engine.tuning.optimisers.butterflies import fly_towards
from engine.tuning.optimisers.swarm import Swarm

_PRODUCERS = 0.2  # a share of the population; these three are the algorithm's usual values
_SCOUTS = 0.1
_SAFETY_THRESHOLD = 0.8  # the probability that no alarm is raised, so that producers forage
_EPSILON = 1e-50
_LARGEST_EXPONENT = 50.0  # far out of bounds already, and short of overflow


class SparrowSearch(Swarm):
    def move(self, spent: float) -> None:
        self.reorder(self.loss.argsort(axis=1))
        producers = self._count(_PRODUCERS)
        self._produce(producers)
        self._join(producers)
        self.reorder(self.rng.random(self.loss.shape).argsort(axis=1))
        self._scout(self._count(_SCOUTS))

    def forage(self, count: int) -> np.ndarray:
        """Return where the first `count` sparrows go while no alarm is raised."""
        rank = np.arange(1, count + 1)[:, None]
        return self.position[:, :count] * np.exp(-rank / ((1 - self.uniform(count)) * self.problem.iterations))

    def _produce(self, count: int) -> None:
        """Move the producers (equation 6)."""
        safe = self.uniform(1) < _SAFETY_THRESHOLD
        self.visit(np.where(safe, self.forage(count), self.position[:, :count] + self._normal(count)), slice(count))

    def _join(self, producers: int) -> None:
        """Move the joiners (equation 7). For a row A of ±1, A⁺·L takes the signed mean and adds it on every axis."""
        joiners = self.position[:, producers:]
        rank = np.arange(producers + 1, self.problem.population + 1)[:, None]
        exponent = np.minimum((self._worst - joiners) / rank**2, _LARGEST_EXPONENT)
        starving = self._normal(len(rank)) * np.exp(exponent)
        leader = self.members(self.loss[:, :producers].argmin(axis=1, keepdims=True))
        signs = 2 * self.rng.integers(2, size=joiners.shape) - 1
        following = leader + (np.abs(joiners - leader) * signs).mean(axis=2, keepdims=True)
        self.visit(np.where(rank > self.problem.population / 2, starving, following), slice(producers, None))

    def _scout(self, count: int) -> None:
        """Move the scouts (equation 8): each flies to the best sparrow, unless it is the best, which steps aside."""
        scouts, loss, best = self.position[:, :count], self.loss[:, :count, None], self.best
        lowest, highest = self.loss.min(axis=1)[:, None, None], self.loss.max(axis=1)[:, None, None]
        to_best = best + self.rng.standard_normal(scouts.shape) * np.abs(scouts - best)
        aside = scouts + (2 * self.uniform(count) - 1) * (scouts - self._worst) / (loss - highest - _EPSILON)
        self.visit(np.where(loss > lowest, to_best, aside), slice(count))

    @property
    def _worst(self) -> np.ndarray:
        return self.members(self.loss.argmax(axis=1, keepdims=True))

    def _count(self, share: float) -> int:
        return max(round(share * self.problem.population), 1)

    def _normal(self, count: int) -> np.ndarray:
        return self.rng.standard_normal((self.problem.runs, count, 1))


class ImprovedSparrowSearch(SparrowSearch):
    """Adds a chaotic start, the butterfly's step for producers, and a mutation that narrows over time."""

    def scatter(self) -> np.ndarray:
        """Place the sparrows by the tent map (equation 5)."""
        problem = self.problem
        return problem.bound * (2 * tent_map(self.rng, problem.runs, problem.population, problem.axes) - 1)

    def forage(self, count: int) -> np.ndarray:
        """Take the butterfly's step (equation 6), with f as its fragrance: a bare loss would bring in its unit."""
        return fly_towards(self.best, self.position[:, :count], self.loss[:, :count], self.uniform(count))

    def move(self, spent: float) -> None:
        """Move, then mutate (equation 9) by Student's t, which starts with Cauchy's tails and tends to the normal."""
        super().move(spent)
        self.visit(self.position + self.position * self.rng.standard_t(self.iteration, (*self.loss.shape, 1)))


def tent_map(rng: np.random.Generator, runs: int, length: int, axes: int) -> np.ndarray:
    """Iterate equation 4, wrapped into 0 to 1. Without its random term, doubling runs out of bits and sticks at 0."""
    sequence = np.empty((runs, length, axes))
    x = rng.random((runs, axes))
    for member in range(length):
        x = sequence[:, member] = (2 * x + rng.random(x.shape) / length) % 1
    return sequence
