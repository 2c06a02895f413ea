"""One file for each family of optimiser, all of them a `Swarm`."""

from engine.tuning.optimisers.butterflies import ButterflyOptimiser
from engine.tuning.optimisers.particles import ParticleSwarm
from engine.tuning.optimisers.sparrows import ImprovedSparrowSearch, SparrowSearch
from engine.tuning.optimisers.swarm import RandomSearch, Swarm
from engine.tuning.optimisers.whales import WhaleOptimiser

OPTIMISERS: dict[str, type[Swarm]] = {
    "issa": ImprovedSparrowSearch,
    "ssa": SparrowSearch,
    "pso": ParticleSwarm,
    "woa": WhaleOptimiser,
    "boa": ButterflyOptimiser,
    "random": RandomSearch,
}
