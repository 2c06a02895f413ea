from dataclasses import replace

import pytest

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ModelChoice
from engine.domain.progress import Progress
from engine.forecasting.studies.plans import StudyKind
from engine.forecasting.training.searches import SPACES
from engine.models.registry import model_names
from engine.tuning.trials import Budget
from engine.workflows.analysis.studies import open_study, run_study
from engine.workflows.analysis.tuning import TuningRun, past_tunings, tune
from engine.workflows.forecasts.models import models_on_offer
from tests.driven import driven_values, store

STIFF = ModelChoice("linear", {"penalty": 1e6})


def losses(tuning):
    return [(trial.settings, trial.loss) for trial in tuning.search.trials]


def test_finds_better_settings_and_offers_them(workspace):
    watch = replace(store(workspace, driven_values()), model=STIFF)
    tuning = tune(workspace, watch, Budget(trials=8), Progress())
    assert tuning.errors[0] == 1
    assert min(tuning.errors) < 0.6
    assert tuning.best in models_on_offer(workspace, 1)


@pytest.mark.parametrize(("model", "optimiser"), [("auto", "issa"), ("xgboost", "grid")])
def test_never_sees_the_test_period(workspace, model, optimiser):
    values = driven_values(300)
    watch, start = replace(store(workspace, values), model=ModelChoice(model)), values.index[220]
    before = tune(workspace, watch, Budget(trials=3), Progress(), test_from=start)
    store(workspace, values[221:] * 1.2, import_id=2)
    after = tune(workspace, watch, Budget(trials=3), Progress(), test_from=start)
    assert before.optimiser == optimiser
    assert losses(after) == losses(before)
    assert len({loss for _, loss in losses(before)}) > 1


def test_never_sees_a_kept_leaderboard_s_period_though_the_history_has_grown(workspace):
    values = driven_values()
    watch = replace(store(workspace, values[:460]), model=STIFF)
    study = open_study(workspace, watch, StudyKind.LEADERBOARD, [ModelChoice("persistence")], Progress())
    run_study(workspace, study, Progress())
    before = tune(workspace, watch, Budget(trials=2), Progress())
    store(workspace, values[460:], import_id=2)
    assert losses(tune(workspace, watch, Budget(trials=2), Progress())) == losses(before)


def test_stopping_early_keeps_the_best_so_far(workspace):
    def stop_after_three(update):
        if isinstance(update.partial, TuningRun) and len(update.partial.errors) == 3:
            progress.cancel()

    progress = Progress(stop_after_three)
    tuning = tune(workspace, replace(store(workspace, driven_values()), model=STIFF), Budget(seconds=600), progress)
    assert len(tuning.errors) == 3
    assert tuning.best != STIFF
    assert past_tunings(workspace, 1) == [tuning]


@pytest.mark.parametrize(
    ("model", "optimiser", "message"), [("persistence", None, "no settings"), ("svr", "grid", "Choose from: issa")]
)
def test_says_what_cannot_be_tuned(workspace, model, optimiser, message):
    watch = replace(store(workspace, driven_values(100)), model=ModelChoice(model))
    with pytest.raises(ClearwellError, match=message):
        tune(workspace, watch, Budget(trials=2), Progress(), optimiser=optimiser)


def test_every_model_that_learns_has_a_search_space():
    assert set(model_names()) - set(SPACES) == {"persistence", "seasonal"}
