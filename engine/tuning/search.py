"""Runs any of the optimisers over a space of settings."""

from collections.abc import Sequence

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.tuning.optimisers import OPTIMISERS
from engine.tuning.optimisers.swarm import Problem, Swarm
from engine.tuning.space import Dimension, Settings, settings_at
from engine.tuning.trials import Budget, Objective, SearchResult, Trials

_POPULATION = 6  # a trial is a whole training run: thirty sparrows would spend the usual budget before they moved
_FAILED_LOSS = 1e12  # the swarms do arithmetic on losses, so a failed trial needs a finite one
_ITERATIONS_IN_A_TIME_BUDGET = 20  # paces the sparrows when no count of trials is given; a judgement, like the next two
_IDLE_ITERATIONS_BEFORE_RESTART = 3  # in a row with no new trial
_IDLE_SWARMS_BEFORE_GIVING_UP = 50  # idling costs no training, so this can be generous


def search(
    objective: Objective,
    space: Sequence[Dimension],
    budget: Budget,
    progress: Progress,
    optimiser: str = "issa",
    start: Settings | None = None,
    seed: int = 0,
) -> SearchResult:
    """Minimise `objective` until the budget is spent, the user cancels, or nothing untried can be found.

    `start` is tried first, so the result is never worse than it.
    """
    if optimiser not in OPTIMISERS:
        known = ", ".join(OPTIMISERS)
        raise ClearwellError(tr('There is no optimiser "{name}". Choose from: {known}.', name=optimiser, known=known))
    if not (budget.trials or budget.seconds):
        raise ClearwellError(tr("Tuning needs a time or a number of trials greater than zero."))
    trials = Trials(objective, budget, progress)

    def losses(positions: np.ndarray) -> np.ndarray:
        return np.array([[min(trials.loss(settings_at(space, x)), _FAILED_LOSS) for x in positions[0]]])

    iterations = max(budget.trials // _POPULATION, 1) if budget.trials else _ITERATIONS_IN_A_TIME_BUDGET
    problem = Problem(losses, len(space), bound=1.0, population=_POPULATION, iterations=iterations)

    def explore() -> None:
        if start is not None:
            trials.loss(start)
        rng = np.random.default_rng(seed)
        idle_swarms = 0
        while idle_swarms < _IDLE_SWARMS_BEFORE_GIVING_UP:
            before = len(trials)
            _move_until_settled(OPTIMISERS[optimiser](problem, rng), trials)
            idle_swarms = idle_swarms + 1 if len(trials) == before else 0

    return trials.run(explore)


def _move_until_settled(swarm: Swarm, trials: Trials) -> None:
    """Advance a swarm until it proposes only what was tried, when a fresh one uses the budget better."""
    idle = 0
    while idle < _IDLE_ITERATIONS_BEFORE_RESTART:
        before = len(trials)
        swarm.advance(min(trials.spent(), 1))
        idle = idle + 1 if len(trials) == before else 0
