from dataclasses import replace

import numpy as np
import pandas as pd

from engine.domain.forecasts import ModelChoice
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.data.watches import find_tag, save_watch
from engine.workflows.forecasts.live import LiveForecasts
from engine.workflows.forecasts.updates import any_model_is_due, current_forecast, refit_models, update_forecasts
from engine.workflows.ingest.importing import ImportOptions, import_files
from tests.alarm_plant import AlarmPlant


def test_it_forecasts_only_when_a_step_completes_and_always_agrees_with_forecasting_afresh(workspace, tmp_path):
    times = pd.date_range("2025-03-01", periods=2000, freq="5min", name="Time")
    noise = np.random.default_rng(0).normal(0, 0.05, (len(times), 2))
    table = pd.DataFrame(10 + np.sin(np.arange(len(times)) / 30)[:, None] + noise, times, ["TN (mg/L)", "DO (mg/L)"])

    def deliver(rows, now):
        clock = workspace.clock
        workspace.plant.clock = replace(clock, ahead=clock.ahead + (now.tz_localize("UTC") - clock.now()))
        rows.to_csv(tmp_path / "log.csv")
        import_files(workspace, [tmp_path / "log.csv"], ImportOptions(), Progress())
        evaluate_alarms(workspace, Progress())

    deliver(table[:-8], times[-9])
    tag, live = find_tag(workspace, "TN"), LiveForecasts(workspace)
    save_watch(workspace, Watch(tag.id, pd.Timedelta("15min"), pd.Timedelta("30min"), ModelChoice("linear")))
    refit_models(workspace, Progress())
    assert (live.update(Progress()), live.claim_review()) == (True, True)
    worked = []
    for row in range(-8, -2):
        deliver(table.iloc[[row]], times[row] + pd.Timedelta(seconds=5))
        worked.append(live.update(Progress()))
        kept = current_forecast(workspace, tag.id)
        update_forecasts(workspace, Progress())
        assert kept == current_forecast(workspace, tag.id)
    assert (sum(worked), live.claim_review()) == (2, False)

    deliver(table.iloc[[-30]][["TN (mg/L)"]] + 1, times[-3])
    assert (live.update(Progress()), live.claim_review()) == (True, True)

    # A new tag is a possible input, so there is no model until the next review has asked for one.
    deliver(table.iloc[[-2]].assign(pH=7.0), times[-2])
    live.update(Progress())
    assert (any_model_is_due(workspace, Progress()), live.claim_review()) == (True, True)


def test_a_tag_that_waits_for_its_first_model_is_left_to_the_refit(workspace):
    plant, live = AlarmPlant(workspace), LiveForecasts(workspace)
    plant.deliver(0, [8, 9, 7] * 10)
    save_watch(workspace, Watch(plant.tag.id))
    live.update(Progress())
    plant.deliver(30, [8])
    assert not live.update(Progress(), is_refitting=True)
    plant.deliver(31, [9])
    assert live.update(Progress())
