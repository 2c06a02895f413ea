from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.domain.display.numbers import format_value
from engine.domain.errors import CancelledError, ClearwellError
from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Event
from engine.forecasting.features.recipes import choice_named
from engine.forecasting.studies.plans import Entrant, StudyKind, describe_entrant, plan
from engine.forecasting.studies.results import evaluate
from engine.models.titles import model_title
from engine.workflows.alarms.handling import journal_entries
from engine.workflows.analysis.studies import Study, open_study, run_study
from engine.workflows.data.watches import watch_of
from engine.workflows.forecasts.forecasting import Forecaster, backtest
from engine.workflows.forecasts.models import describe_change, previous_model, put_in_service
from engine.workflows.overview.statuses import load_overview
from tests.driven import driven_values, grid_of, store

MODELS = [ModelChoice("persistence"), ModelChoice("linear")]


def leaderboard(workspace, watch, models=MODELS, **options):
    return open_study(workspace, watch, StudyKind.LEADERBOARD, models, Progress(), **options)


def test_a_row_has_the_scores_that_scikit_learn_gives_its_backtest(workspace):
    from sklearn import metrics

    values = driven_values()
    watch = store(workspace, values)
    row = run_study(workspace, leaderboard(workspace, watch), Progress()).scoreboard.set_index("model").loc["linear"]
    table = backtest(workspace, replace(watch, model=MODELS[1]), None, Progress()).table
    table = table[table["time"] <= values.index[-1]]
    pair = values["TN"][table["time"]], table["forecast"]
    expected = {
        "mae": metrics.mean_absolute_error(*pair),
        "mse": metrics.mean_squared_error(*pair),
        "mape": 100 * metrics.mean_absolute_percentage_error(*pair),
        "r2": metrics.r2_score(*pair),
        "explained_variance": metrics.explained_variance_score(*pair),
        "relative_mae": metrics.mean_absolute_error(*pair)
        / metrics.mean_absolute_error(pair[0], values["TN"][table["origin"]]),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)


def test_a_stopped_study_resumes_on_the_same_period_though_readings_have_arrived(workspace):
    values = driven_values()
    watch = store(workspace, values[:480])
    first = leaderboard(workspace, watch)
    stopping = Progress(lambda update: stopping.cancel() if isinstance(update.partial, Study) else None)
    with pytest.raises(CancelledError):
        run_study(workspace, first, stopping)
    store(workspace, values[480:], import_id=2)
    resumed = leaderboard(workspace, watch)
    assert (resumed.waiting, resumed.period) == ([Entrant(MODELS[1])], first.period)
    assert pd.Timedelta(0) < resumed.expected_duration < first.expected_duration
    finished = run_study(workspace, resumed, Progress())
    assert leaderboard(workspace, watch).results == finished.results
    assert len({result.overall.count for result in finished.results}) == 1
    assert leaderboard(workspace, watch, fresh=True).period.until == values.index[-1]


@pytest.mark.parametrize("later", [lambda values: values[400:], lambda values: values[100:110] + 0.1])
def test_rows_are_dropped_once_the_history_has_outgrown_them_or_was_corrected(workspace, later):
    values = driven_values()
    watch = store(workspace, values[:400])
    run_study(workspace, leaderboard(workspace, watch), Progress())
    store(workspace, later(values), import_id=2)
    run_study(workspace, leaderboard(workspace, watch, MODELS[:1]), Progress())
    assert leaderboard(workspace, watch).waiting == [Entrant(MODELS[1])]


def test_the_model_in_service_is_replayed_once_for_both_views_of_the_same_period(workspace):
    values = driven_values()
    watch = store(workspace, values[:480])
    service = open_study(workspace, watch, StudyKind.SERVICE, MODELS[:1], Progress())
    run_study(workspace, service, Progress())
    assert leaderboard(workspace, watch).waiting == [Entrant(MODELS[1])]
    assert not leaderboard(workspace, watch, fresh=True).results
    store(workspace, values[480:], import_id=2)
    assert not leaderboard(workspace, watch).results


def test_a_row_that_cannot_run_leaves_the_others(workspace):
    watch = store(workspace, driven_values()[["TN"]])
    study = run_study(workspace, leaderboard(workspace, watch, [choice_named("paper-c"), *MODELS]), Progress())
    assert len(study.results) == 2
    assert "other tags alone" in study.problems[0][1]


def test_reduced_sets_estimate_the_present_and_obey_the_taylor_identity(workspace):
    values = driven_values()
    values["TN"] = values["noise"] / 10
    watch = store(workspace, values + np.random.default_rng(1).normal(0, 0.02, values.shape))
    study = open_study(workspace, watch, StudyKind.REDUCED, [ModelChoice("svr")], Progress())
    both, best = run_study(workspace, study, Progress()).results
    assert (both.inputs, best.inputs) == (("noise", "conductivity"), ("noise",))
    assert best.overall.errors.r2 > 0.9
    centred = 1 + best.spread_ratio**2 - 2 * best.spread_ratio * best.correlation
    assert centred == pytest.approx(1 - best.overall.errors.explained_variance)
    low, high = best.points.residual_band
    assert np.mean((best.points.residuals >= low) & (best.points.residuals <= high)) == pytest.approx(0.95, abs=0.02)


def test_a_tuned_row_runs_with_the_settings_found():
    values = driven_values(300)
    entrant = Entrant(ModelChoice("linear", {"penalty": 1e6}), "issa")
    result = evaluate(grid_of(values), ForecastTask(2), entrant, values.index[240], Progress())
    assert result.choice.settings["penalty"] < 1e4
    assert result.overall.gain > 0.2


@pytest.mark.parametrize(
    ("kind", "first", "last", "count"),
    [
        (StudyKind.SCHEMES, "lstm, top 1", "lstm, top 2", 2),
        (StudyKind.WINDOWS, "at-cbilstm, window 1 d", "tcn-bilstm, window 9 steps", 13),
        (StudyKind.ABLATION, "tcn-bilstm", "tcn-bilstm + SG + MIC + RANDOM", 6),
        (StudyKind.REDUCED, "xgboost, top 2", "random-forest, top 1", 4),
    ],
)
def test_each_paper_s_study_has_its_rows(kind, first, last, count):
    labels = [describe_entrant(kind, entrant) for entrant in plan(kind, grid_of(driven_values()), [])]
    assert (labels[0], labels[-1], len(set(labels))) == (first, last, count)


def test_a_model_goes_into_service_and_the_previous_one_comes_back(workspace):
    store(workspace, driven_values(50))
    with pytest.raises(ClearwellError, match="No other model"):
        previous_model(workspace, 1)
    with pytest.raises(ClearwellError, match="Give your name"):
        put_in_service(workspace, 1, choice_named("paper-b"), " ")
    assert watch_of(workspace, 1).model == ModelChoice()
    for _ in range(2):
        put_in_service(workspace, 1, choice_named("paper-b"), "Wei", "a trial")
    assert watch_of(workspace, 1).model == choice_named("paper-b")
    assert previous_model(workspace, 1) == ModelChoice()
    [entry] = journal_entries(workspace, None)
    assert (entry.event, entry.subject, entry.by, entry.comment) == (Event.MODEL_CHANGED, "TN", "Wei", "a trial")
    assert "(paper-b) instead of Standard blend (auto). Its error has not been measured" in entry.detail


@pytest.mark.parametrize(("name", "is_worse"), [("seasonal", True), ("linear", False)])
def test_a_measured_model_is_announced_with_its_error_and_its_forecasts_say_who_made_them(workspace, name, is_worse):
    watch, choice = store(workspace, driven_values(300)), ModelChoice(name)
    theirs, present = run_study(workspace, leaderboard(workspace, watch, [choice, watch.model]), Progress()).results
    told = describe_change(workspace, 1, choice)
    for errors in (theirs.overall.errors, theirs.overall.rules["persistence"], present.overall.errors):
        assert f"by {format_value(errors.mae, 'mg/L', 2)}" in told
    assert ("may miss breaches" in told) == is_worse

    put_in_service(workspace, 1, choice, "Wei")
    Forecaster(workspace, watch_of(workspace, 1)).forecast(Progress())
    [status] = load_overview(workspace).watched
    assert f"Made by {model_title(name)}, and not by the standard model." in status.cautions
    assert any("may miss breaches" in caution for caution in status.cautions) == is_worse
