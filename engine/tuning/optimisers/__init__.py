"""One file for each family of optimiser, all of them a `Swarm`."""

from engine.tuning.optimisers.butterflies import Butterflies
from engine.tuning.optimisers.particles import Particles
from engine.tuning.optimisers.random_search import RandomSearch
from engine.tuning.optimisers.sparrows import ImprovedSparrows, Sparrows
from engine.tuning.optimisers.swarm import Swarm
from engine.tuning.optimisers.whales import Whales

OPTIMISERS: dict[str, type[Swarm]] = {
    "issa": ImprovedSparrows,
    "ssa": Sparrows,
    "pso": Particles,
    "woa": Whales,
    "boa": Butterflies,
    "random": RandomSearch,
}
