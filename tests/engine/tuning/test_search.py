import math
from collections import Counter

import numpy as np
import pytest

from engine.domain.errors import CancelledError, ClearwellError
from engine.domain.progress import Progress
from engine.tuning.optimisers import OPTIMISERS
from engine.tuning.search import search
from engine.tuning.space import Dimension
from engine.tuning.trials import Budget, SearchResult, Trials

SPACE = (Dimension("units", 8, 128, integer=True), Dimension("rate", 1e-4, 1e-1, log=True), Dimension("drop", 0, 0.5))
each_optimiser = pytest.mark.parametrize("optimiser", OPTIMISERS)


def bowl(settings, progress):
    return ((settings["units"] - 90) / 60) ** 2 + (math.log10(settings["rate"]) + 2) ** 2 + settings["drop"] ** 2


@each_optimiser
def test_spends_the_budget_exactly_on_distinct_trials_within_the_space(optimiser):
    tried = []

    def objective(settings, progress):
        tried.append(tuple(settings.values()))
        return bowl(settings, progress)

    result = search(objective, SPACE, Budget(trials=100), Progress(), optimiser)

    assert len(tried) == len(set(tried)) == len(result.trials) == 100
    assert all(isinstance(units, int) and 8 <= units <= 128 for units, _, _ in tried)
    assert all(1e-4 <= rate <= 0.1 and 0 <= drop <= 0.5 for _, rate, drop in tried)
    assert result.best.loss == min(trial.loss for trial in result.trials)


@each_optimiser
def test_a_small_space_is_tried_whole_and_the_search_ends_long_before_its_time(optimiser):
    space = [Dimension("a", 1, 3, integer=True), Dimension("b", 1, 4, integer=True)]

    result = search(lambda s, _: abs(s["a"] - 3) + s["b"], space, Budget(seconds=3600), Progress(), optimiser)

    assert len(result.trials) == 12
    assert result.best.settings == {"a": 3, "b": 1}


def test_the_seed_decides_the_trials():
    def losses(seed):
        return [trial.loss for trial in search(bowl, SPACE, Budget(trials=30), Progress(), seed=seed).trials]

    assert losses(1) == losses(1) != losses(2)


def test_the_starting_settings_stay_unless_beaten():
    start = {"units": 64, "rate": 0.001, "drop": 0.1}

    assert search(lambda s, _: 1.0, SPACE, Budget(trials=20), Progress(), start=start).best.settings == start


@each_optimiser
def test_a_failed_trial_never_wins_nor_derails_the_swarm(optimiser):
    def diverging(settings, progress):
        return math.nan if settings["rate"] > 0.003 else bowl(settings, progress)

    result = search(diverging, SPACE, Budget(trials=60), Progress(), optimiser)

    assert len(result.trials) == 60
    assert result.best.settings["rate"] <= 0.003


def test_each_trial_is_reported_and_cancelling_keeps_the_best_so_far():
    partials = []
    progress = Progress(lambda update: partials.append(update.partial))

    def objective(settings, trial_progress):
        if len(partials) == 7:
            progress.cancel()
            trial_progress.check()
        return bowl(settings, trial_progress)

    result = search(objective, SPACE, Budget(trials=100), progress)

    assert [len(partial.trials) for partial in partials] == [1, 2, 3, 4, 5, 6, 7]
    assert result == SearchResult(partials[-1].trials, cancelled=True)


def test_cancelling_before_any_trial_has_no_result():
    progress = Progress()
    progress.cancel()

    with pytest.raises(CancelledError):
        search(bowl, SPACE, Budget(trials=5), progress)


@pytest.mark.parametrize(("seconds", "expected"), [(35, 3), (40, 4), (1, 1)])
def test_no_trial_starts_that_would_overrun_the_time(seconds, expected):
    durations = []
    trials = Trials(
        lambda s, _: durations.append(10) or 0.0, Budget(seconds=seconds), Progress(), lambda: sum(durations)
    )

    assert len(trials.run(lambda: [trials.loss({"n": n}) for n in range(99)]).trials) == expected


def test_an_unknown_optimiser_or_an_empty_budget_is_refused():
    with pytest.raises(ClearwellError, match="issa, ssa"):
        search(bowl, SPACE, Budget(trials=5), Progress(), "ants")
    with pytest.raises(ClearwellError, match="greater than zero"):
        search(bowl, SPACE, Budget(seconds=0), Progress())


def test_every_integer_and_every_decade_gets_an_equal_share():
    shares = (np.arange(3000) + 0.5) / 3000
    kernel, rate = Dimension("kernel", 2, 4, integer=True), SPACE[1]

    assert Counter(kernel.value_at(share) for share in shares) == {2: 1000, 3: 1000, 4: 1000}
    assert [kernel.value_at(0), kernel.value_at(1)] == [2, 4]
    assert [rate.value_at(third / 3) for third in range(4)] == [1e-4, 1e-3, 1e-2, 1e-1]
