import io
from dataclasses import replace

import pandas as pd
import pytest

from engine.cli.app import run
from engine.domain.clock import PlantClock
from engine.domain.forecasts import ModelChoice, Side
from engine.domain.measurements.readings import make_readings
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause, State
from engine.domain.watching.limits import Level, Limit
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import save_watch
from engine.workflows.forecasts.updates import refit_models
from engine.workflows.ingest.lab_results import store_typed_readings
from engine.workflows.overview.detail import load_detail
from engine.workflows.overview.statuses import load_overview
from tests.driven import driven_values, store


@pytest.fixture
def river(workspace):
    """The lab samples TN every two days. Since its last result, TN has risen with the conductivity."""
    values = driven_values(960)
    values.iloc[-6:] += [1.2, 48, 0]
    watch = store(workspace, values.assign(TN=values["TN"][::12]))
    save_watch(workspace, replace(watch, step=None, horizon=None, model=ModelChoice("linear"), estimate=True))
    return values


def test_an_estimate_is_shown_as_one_with_its_verdict_and_warns_before_the_lab_can(workspace, river, monkeypatch):
    monkeypatch.setattr(PlantClock, "now", lambda _: river.index[-1])
    set_limit(workspace, Limit(1, Side.ABOVE, (Level(river["TN"].iloc[-1] - 0.5),)))
    refit_models(workspace, Progress())
    evaluate_alarms(workspace, Progress())

    [status] = load_overview(workspace).watched
    assert status.trend.estimate.median[0] == pytest.approx(river["TN"].iloc[-1], abs=0.4)
    assert "not a measurement" in status.estimate
    assert "On 40 later results" in status.estimate
    assert len(load_detail(workspace, status).trend.estimates) >= 11
    assert [alarm.condition.cause for alarm in open_alarms(workspace)] == [Cause.ESTIMATE]

    sample = make_readings(river.index[-1:], river["TN"].iloc[-1] - 0.6)
    store_typed_readings(workspace, status.trend.tag, sample)
    evaluate_alarms(workspace, Progress())
    assert [alarm.state for alarm in open_alarms(workspace)] == [State.RETURNED]


def test_the_command_writes_it_and_scores_it_beside_the_last_result(workspace, river, capsys):
    workspace.close()
    assert run(["estimate", str(workspace.plant.path), "--target", "TN"]) == 0
    out, remarks = capsys.readouterr()
    [estimate] = pd.read_csv(io.StringIO(out), parse_dates=["time"]).itertuples()
    assert estimate.time == river.index[-1]
    assert estimate.forecast == pytest.approx(river["TN"].iloc[-1], abs=0.4)
    assert "better than the better of those" in remarks


def test_the_command_writes_the_estimate_of_each_scored_result(workspace, river, tmp_path):
    workspace.close()
    options = [
        "--target",
        "TN",
        "--test-from",
        f"{river.index[-120]:%Y-%m-%d %H:%M}",
        "--replay",
        str(tmp_path / "r.csv"),
    ]
    assert run(["estimate", str(workspace.plant.path), *options]) == 0
    table, results = pd.read_csv(tmp_path / "r.csv", parse_dates=["time"]), river["TN"][-120::12]
    assert list(table) == ["time", "forecast", "lower", "upper"]
    assert list(table["time"]) == list(results.index)
    assert table["forecast"].to_numpy() == pytest.approx(results.to_numpy(), abs=0.5)
