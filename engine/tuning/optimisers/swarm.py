"""What the optimisers share: a population that remembers each member's best position.

Arrays are shaped (run, member, axis). Tuning makes one run; a comparison of optimisers moves many independent runs
in the same NumPy calls.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_EVERYONE = slice(None)


@dataclass(frozen=True)
class Problem:
    losses: Callable[[np.ndarray], np.ndarray]
    """From positions (run, member, axis) to losses (run, member)."""
    axes: int
    bound: float
    """Every axis runs from -bound to bound."""
    population: int
    iterations: int
    """How many are planned. The caller decides when to stop."""
    runs: int = 1


class Swarm(ABC):
    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem = problem
        self.rng = rng
        self.iteration = 0
        self.position = self.scatter()
        """The best that each member has found."""
        self.loss = problem.losses(self.position)

    def advance(self, spent: float) -> None:
        """Run one iteration, with the share `spent` of the whole search gone."""
        self.iteration += 1
        self.move(spent)

    @abstractmethod
    def move(self, spent: float) -> None: ...

    def scatter(self) -> np.ndarray:
        problem = self.problem
        return self.rng.uniform(-problem.bound, problem.bound, (problem.runs, problem.population, problem.axes))

    @property
    def best(self) -> np.ndarray:
        return self.members(self.loss.argmin(axis=1, keepdims=True))

    def members(self, index: np.ndarray) -> np.ndarray:
        """Return the positions of the members that `index` (run, any number) names."""
        return pick(self.position, index)

    def uniform(self, members: int | None = None) -> np.ndarray:
        """Draw a number from 0 to 1 for each member, the same along its axes."""
        return self.rng.random((self.problem.runs, members or self.problem.population, 1))

    def random_members(self) -> np.ndarray:
        """Draw for each member the index of any member."""
        return self.rng.integers(self.problem.population, size=self.loss.shape)

    def reorder(self, index: np.ndarray) -> None:
        self.position, self.loss = self.members(index), pick(self.loss, index)

    def visit(self, proposed: np.ndarray, who: slice = _EVERYONE) -> np.ndarray:
        """Try a position for each of `who`, who keep it if it is better, and return the positions held in bounds."""
        visited = np.clip(proposed, -self.problem.bound, self.problem.bound)
        loss = self.problem.losses(visited)
        better = loss < self.loss[:, who]
        self.position[:, who][better] = visited[better]
        self.loss[:, who][better] = loss[better]
        return visited


class RandomSearch(Swarm):
    """The baseline that an optimiser has to beat at the same budget."""

    def move(self, spent: float) -> None:
        self.visit(self.scatter())


def pick(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Take from each run's members those that the same run's row of `index` names."""
    return values[np.arange(len(values))[:, None], index]
