"""Paper B's comparison of optimisers on six test functions, plain and shifted, beside random search.

    python -m tests.benchmarks.optimisers

The paper's table of functions is missing from its text, so these are the six usual ones, in 30 dimensions. Each has
its minimum of 0 at the origin, towards which several optimisers pull; shifting moves it to a random place. ISSA
evaluates 2.1 times as many positions in an iteration as PSO does, so a second table compares at equal evaluations.
"""

import time
from dataclasses import dataclass

import numpy as np

from engine.tuning.optimisers import OPTIMISERS
from engine.tuning.optimisers.swarm import Problem

AXES, POPULATION, ITERATIONS, RUNS = 30, 30, 1_000, 30


def sphere(x):
    return (x**2).sum(-1)


def schwefel_2_22(x):
    return np.abs(x).sum(-1) + np.abs(x).prod(-1)


def schwefel_1_2(x):
    return (x.cumsum(-1) ** 2).sum(-1)


def rastrigin(x):
    return (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(-1)


def ackley(x):
    return 20 * (1 - np.exp(-0.2 * np.sqrt((x**2).mean(-1)))) + (np.e - np.exp(np.cos(2 * np.pi * x).mean(-1)))


def griewank(x):
    return (x**2).sum(-1) / 4000 - np.cos(x / np.sqrt(np.arange(1, x.shape[-1] + 1))).prod(-1) + 1


BOUNDS = {sphere: 100, schwefel_2_22: 10, schwefel_1_2: 100, rastrigin: 5.12, ackley: 32, griewank: 600}


@dataclass(frozen=True)
class Outcome:
    """Each run's lowest loss."""

    after_all_iterations: np.ndarray
    at_equal_evaluations: np.ndarray


def minimise(optimiser, function, shifted):
    bound = BOUNDS[function]
    minimum = np.random.default_rng(1).uniform(-0.8 * bound, 0.8 * bound, (RUNS, 1, AXES)) if shifted else 0.0
    evaluations = 0

    def losses(positions):
        nonlocal evaluations
        evaluations += positions.shape[1]
        return function(positions - minimum)

    swarm = optimiser(Problem(losses, AXES, bound, POPULATION, ITERATIONS, RUNS), np.random.default_rng(0))
    for iteration in range(ITERATIONS):
        swarm.advance(iteration / ITERATIONS)
        if evaluations <= POPULATION * (ITERATIONS + 1):
            at_equal_evaluations = swarm.loss.min(axis=1)
    return Outcome(swarm.loss.min(axis=1), at_equal_evaluations)


def print_table(title, outcomes, describe):
    print(f"\n{title}\n\n| Function | " + " | ".join(OPTIMISERS) + " |\n|" + "---|" * (len(OPTIMISERS) + 1))
    for name, row in outcomes.items():
        print(f"| {name} | " + " | ".join(describe(outcome) for outcome in row) + " |")


def mean_deviation_best(losses):
    return f"{losses.mean():.3g} ± {losses.std(ddof=1):.2g} ({losses.min():.2g})"


def main():
    started = time.process_time()
    outcomes = {
        function.__name__ + (", shifted" if shifted else ""): [
            minimise(optimiser, function, shifted) for optimiser in OPTIMISERS.values()
        ]
        for shifted in (False, True)
        for function in BOUNDS
    }
    print_table(
        f"After {ITERATIONS} iterations of {POPULATION} members: mean ± standard deviation (best) of {RUNS} runs",
        outcomes,
        lambda outcome: mean_deviation_best(outcome.after_all_iterations),
    )
    print_table(
        f"Within {POPULATION * (ITERATIONS + 1)} evaluations each: mean of {RUNS} runs",
        outcomes,
        lambda outcome: f"{outcome.at_equal_evaluations.mean():.3g}",
    )
    print(f"\n{time.process_time() - started:.0f} s of CPU")


if __name__ == "__main__":
    main()
