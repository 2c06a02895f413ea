import io

import numpy as np
import pandas as pd
import pytest

from engine.cli.app import run
from engine.domain.clock import PlantClock
from engine.domain.watching.watches import Watch
from engine.workflows.data.watches import watch_of
from engine.workflows.forecasts.updates import current_forecast
from engine.workflows.plants.opening import open_plant

HOURS = 24 * 30


@pytest.fixture
def clearwell(capsys):
    def call(*arguments):
        capsys.readouterr()
        code = run([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return call


def make_plant(folder, clearwell, hours=HOURS):
    """A daily cycle of DO with a little noise, across Amsterdam's change to summer time."""
    times = pd.date_range("2025-03-05", periods=hours, freq="h", tz="Europe/Amsterdam")
    oxygen = 8 + 2 * np.sin(np.arange(hours) * np.pi / 12) + np.random.default_rng(0).normal(0, 0.05, HOURS)[:hours]
    folder.mkdir(exist_ok=True)
    pd.DataFrame({"Time": times.tz_localize(None), "Outlet DO (mg/L)": oxygen}).to_csv(folder / "a.csv", index=False)
    assert clearwell("import", folder / "a.clearwell", folder / "a.csv", "--timezone", "Europe/Amsterdam")[0] == 0
    return folder / "a.clearwell"


@pytest.fixture
def plant(tmp_path, clearwell):
    return make_plant(tmp_path, clearwell)


def test_forecast_continues_the_cycle_in_the_plants_own_time(plant, clearwell):
    code, out, err = clearwell("forecast", plant, "--target", "DO", "--horizon", "6h")
    table = pd.read_csv(io.StringIO(out))
    assert (code, list(table)) == (0, ["origin", "time", "forecast", "lower", "upper"])
    assert table["time"].iloc[0] == "2025-04-04T01:00:00+02:00"
    assert table["forecast"].to_numpy() == pytest.approx(8 + 2 * np.sin((HOURS + np.arange(6)) * np.pi / 12), abs=0.2)
    assert "As of 2025-04-04 00:00" in err


def test_a_backtest_says_what_live_use_said(plant, tmp_path, clearwell):
    options = "--target", "DO", "--horizon", "3h", "--out"
    clearwell("forecast", make_plant(tmp_path / "earlier", clearwell, HOURS - 24), *options, tmp_path / "live.csv")
    live = pd.read_csv(tmp_path / "live.csv")

    code, out, _ = clearwell("backtest", plant, "--test-from", live["origin"][0], *options, tmp_path / "replay.csv")

    replay = pd.read_csv(tmp_path / "replay.csv")
    pd.testing.assert_frame_equal(replay.head(3), live, atol=1e-4)
    assert (code, replay["origin"].nunique()) == (0, 25)
    assert "persistence" in out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--target", "TN"), "Outlet DO"),
        (("--target", "DO", "--step", "soon"), "15min"),
        (("--target", "DO", "--model", "oracle"), "xgboost"),
        (("--target", "DO", "--horizon", "8d", "--step", "1h"), "are needed"),
        (("--target", "DO", "--model", "persistence", "--out", "{plant}"), "name of a plant file"),
        (("--target", "DO", "--model", "persistence", "--out", "{plant}.d/out.csv"), "could not be written"),
    ],
)
def test_bad_input_exits_2_with_the_cause(plant, clearwell, options, cause):
    code, out, err = clearwell("forecast", plant, *(option.format(plant=plant) for option in options))
    assert (code, out) == (2, "")
    assert cause in err


def test_forecasting_never_creates_a_plant(tmp_path, clearwell):
    assert clearwell("forecast", tmp_path / "typo.clearwell", "--target", "TN")[0] == 2
    assert not list(tmp_path.iterdir())


def test_a_warning_follows_a_new_limit_and_an_undo_without_waiting_for_an_import(tmp_path, clearwell, monkeypatch):
    plant = make_plant(tmp_path, clearwell)
    monkeypatch.setattr(PlantClock, "now", lambda _: pd.Timestamp("2025-04-04 01:10", tz="Europe/Amsterdam"))
    clearwell("forecast", plant, "--target", "DO")
    assert "is forecast" in clearwell("limits", "set", plant, "--target", "DO", "--above", "9.5")[1]

    result = "--target", "DO", "--time", "2025-04-04T01:00", "--result", "8.1"
    for change, origin in ((("enter", plant, *result), "01:00"), (("undo", plant), "00:00")):
        assert clearwell(*change)[0] == 0
        with open_plant(plant) as workspace:
            assert f"{current_forecast(workspace, 1).origin:%H:%M}" == origin


def test_a_command_sets_the_forecast_settings_that_the_window_has(plant, clearwell):
    change = "tags", "set", plant, "--target", "DO"
    assert clearwell(*change, "--step", "2h", "--horizon", "6h", "--estimate")[0] == 0
    assert clearwell(*change, "--step", "none")[0] == 0
    assert [clearwell(*change, *bad)[0] for bad in (["--step", "soon"], ["--estimate", "--no-watch"])] == [2, 2]
    with open_plant(plant) as workspace:
        assert watch_of(workspace, 1) == Watch(1, horizon=pd.Timedelta(hours=6), estimate=True)
