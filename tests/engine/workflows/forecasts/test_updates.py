from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.domain.errors import NotEnoughHistoryError
from engine.domain.forecasts import ModelChoice
from engine.domain.language import set_language
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.plant.records import Records
from engine.plant.tags import add_tags
from engine.workflows.data.watches import save_watch
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.forecasts.updates import (
    any_model_is_due,
    current_forecast,
    forecast_obstacle,
    refit_models,
    update_forecasts,
)
from engine.workflows.ingest.lab_results import store_typed_readings
from engine.workflows.overview.track_records import forecast_record

TIMES = pd.date_range("2025-01-01", periods=1200, freq="h", tz="UTC")
VALUES = 8 + 2 * np.sin(np.arange(1200) * np.pi / 12) + np.random.default_rng(0).normal(0, 0.05, 1200)


def deliver(workspace, tag, rows):
    store_typed_readings(workspace, tag, make_readings(TIMES[rows], VALUES[rows]))


def watched(workspace, name, rows):
    [tag] = add_tags(workspace.plant, [Tag(name, "mg/L")])
    deliver(workspace, tag, rows)
    watch = Watch(tag.id, horizon=pd.Timedelta(hours=12), model=ModelChoice("linear"))
    save_watch(workspace, watch)
    return tag, watch


@pytest.fixture
def oxygen(workspace):
    tag, watch = watched(workspace, "DO", slice(600))
    refit_models(workspace, Progress())
    return tag, watch


def test_a_new_reading_is_forecast_at_once_and_a_refit_follows_when_history_has_grown(workspace, oxygen):
    tag, _ = oxygen
    for end, due in ((601, False), (1200, True)):
        deliver(workspace, tag, slice(end))
        update_forecasts(workspace, Progress())
        assert current_forecast(workspace, tag.id).origin == TIMES[end - 1]
        assert any_model_is_due(workspace, Progress()) is due
    refit_models(workspace, Progress())
    assert not any_model_is_due(workspace, Progress())


def test_nothing_new_issues_nothing(workspace, oxygen):
    update_forecasts(workspace, Progress())
    assert workspace.plant.rows("SELECT count(*) FROM forecasts") == [(1,)]


def test_a_trial_disturbs_neither_the_model_nor_the_forecast_in_service(workspace, oxygen):
    tag, watch = oxygen
    before = current_forecast(workspace, tag.id)
    assert Forecaster(workspace, replace(watch, model=ModelChoice("persistence"))).forecast(Progress()) != before
    assert current_forecast(workspace, tag.id) == before
    assert not any_model_is_due(workspace, Progress())


def test_an_unreadable_model_is_trained_again(workspace, oxygen):
    with workspace.plant.transaction() as cursor:
        cursor.execute("UPDATE models SET state = 'spoilt'")
    assert any_model_is_due(workspace, Progress())
    refit_models(workspace, Progress())
    assert not any_model_is_due(workspace, Progress())


def test_one_tags_short_history_stops_no_other_and_ends_when_readings_come(workspace):
    short, _ = watched(workspace, "TN", slice(10))
    long, _ = watched(workspace, "DO", slice(600))
    refit_models(workspace, Progress())
    assert "are needed" in forecast_obstacle(workspace, short.id)
    assert current_forecast(workspace, long.id)
    deliver(workspace, short, slice(600))
    refit_models(workspace, Progress())
    assert current_forecast(workspace, short.id)


def test_issued_forecasts_are_scored_against_what_came_true(workspace, oxygen):
    tag, watch = oxygen
    assert "30 are needed" in forecast_record(workspace, watch, Progress()).sentence
    for end in range(612, 649, 12):
        deliver(workspace, tag, slice(end))
        update_forecasts(workspace, Progress())
    assert forecast_record(workspace, watch, Progress()).sentence.startswith("Typically within 0.0")


@pytest.fixture
def chinese():
    set_language("zh_CN")
    yield
    set_language("en")


def test_an_obstacle_is_worded_in_the_language_of_the_moment_down_to_its_durations(workspace, chinese):
    tag, watch = watched(workspace, "TN", slice(10))
    refit_models(workspace, Progress())
    for language in ("en", "zh_CN"):
        set_language(language)
        with pytest.raises(NotEnoughHistoryError) as afresh:
            Forecaster(workspace, watch).forecast(Progress())
        assert forecast_obstacle(workspace, tag.id) == str(afresh.value)
        assert ("2 days" in str(afresh.value)) is (language == "en")


def test_an_obstacle_that_an_earlier_release_stored_as_a_sentence_is_shown_until_it_ends(workspace, oxygen):
    tag, _ = oxygen
    Records("forecast obstacle", str).put(workspace.plant, f"{tag.id}/forecast", "Too little {history}.")
    assert forecast_obstacle(workspace, tag.id) == "Too little {history}."
    assert current_forecast(workspace, tag.id) is None
    update_forecasts(workspace, Progress())
    assert current_forecast(workspace, tag.id)


def test_the_keys_in_the_plant_file_are_those_of_earlier_releases(workspace):
    tag, watch = watched(workspace, "DO", slice(600))
    save_watch(workspace, replace(watch, estimate=True))
    refit_models(workspace, Progress())
    assert workspace.plant.rows("SELECT key FROM models") == [(f"{tag.id}/Forecaster/service",)]
    assert Records("forecast obstacle", str).keys(workspace.plant) == {f"{tag.id}/estimate"}
