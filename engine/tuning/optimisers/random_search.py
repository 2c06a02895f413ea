"""Random search: the baseline that an optimiser has to beat at the same budget."""

from engine.tuning.optimisers.swarm import Swarm


class RandomSearch(Swarm):
    def move(self, spent: float) -> None:
        self.visit(self.scatter())
