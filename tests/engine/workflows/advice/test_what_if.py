import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.cli.app import run
from engine.domain.clock import PlantClock
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ModelChoice
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Event
from engine.plant.readings import load_readings
from engine.workflows.advice.plans import use_as_plan
from engine.workflows.advice.what_if import Planner
from engine.workflows.alarms.handling import journal_entries
from engine.workflows.data.watches import find_tag, watch_of
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.plants.opening import create_plant, open_plant
from tests.engine.advice import dosing
from tests.engine.advice.dosing import HOUR, NOW, planned_works, store, true_effect

LINEAR = ModelChoice("linear")


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    def set_to(time):
        monkeypatch.setattr(PlantClock, "now", lambda _: time)

    set_to(NOW)
    return set_to


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = tmp_path_factory.mktemp("works") / "works.clearwell"
    with pytest.MonkeyPatch.context() as patch, create_plant(path, "UTC") as workspace:
        patch.setattr(PlantClock, "now", lambda _: NOW)
        Forecaster(workspace, store(workspace, planned_works(hours=1500))).forecast(Progress())
    return path


@pytest.fixture
def plant(trained, tmp_path):
    return shutil.copy(trained, tmp_path)


@pytest.fixture
def works(plant, tmp_path):
    with open_plant(tmp_path / plant) as workspace:
        yield workspace


def planner_of(workspace, **changes):
    return Planner(workspace, replace(watch_of(workspace, 1), **changes), Progress())


def tried(planner, *values):
    return planner.what_if({planner.levers[0]: values}, Progress())


def contents(workspace):
    tables = [name for (name,) in workspace.plant.rows("SELECT table_name FROM information_schema.tables")]
    return {table: workspace.plant.rows(f"FROM {table} ORDER BY ALL") for table in tables}


def test_the_effect_of_a_planned_dose_is_close_to_the_true_one(works):
    planner = planner_of(works)
    less, more = tried(planner, 28), tried(planner, 52)
    np.testing.assert_allclose(more.effect - less.effect, true_effect(24, 12), rtol=0.35, atol=0.35)
    assert more.chances[0].tried < less.chances[0].tried
    assert less.cautions == more.cautions == []


def test_the_present_plan_gives_the_present_forecast_and_nothing_is_stored(works):
    before, issued = contents(works), Forecaster(works, watch_of(works, 1)).issue(Progress())
    planner = planner_of(works)
    same = tried(planner, *planner.levers[0].plan)
    assert same.tried.median == same.present.median == pytest.approx(issued.median)
    assert "no clear difference" in same.conclusion
    tried(planner_of(works, model=LINEAR), 20)
    assert contents(works) == before


def test_a_dose_under_feedback_would_be_advised_the_wrong_way_and_is_declined(workspace):
    store(workspace, planned_works(dosing.proportional))
    planner = planner_of(workspace, model=LINEAR)
    with pytest.raises(ClearwellError, match="Dose follows TN by feedback"):
        tried(planner, 50)
    planner.levers = [replace(planner.levers[0], feedback=None)]
    assert (tried(planner, 50).effect - tried(planner, 30).effect)[-1] > 0 > true_effect(20, 12)[-1]


def test_it_says_when_a_course_is_outside_the_history_or_the_tag_is_not_used(works):
    assert "outside the history of Dose" in tried(planner_of(works), 75).cautions[0]
    unused = tried(planner_of(works, model=ModelChoice("persistence")), 30)
    assert "does not use Dose" in unused.cautions[0]
    assert not unused.effect.any()


def test_a_saved_plan_gives_the_forecast_that_was_shown_and_leaves_the_past_alone(works, clock):
    clock(NOW + 2.5 * HOUR)
    dose = find_tag(works, "Dose")
    before, what_if = load_readings(works.plant, dose)["value"], tried(planner_of(works), 25)
    use_as_plan(works, what_if, "Operator", "Saving carbon")
    assert load_readings(works.plant, dose)["value"].tolist() == [*before[:-10], *[25] * 10]
    issued = Forecaster(works, watch_of(works, 1)).issue(Progress())
    np.testing.assert_allclose(issued.median, what_if.tried.median, atol=0.05)
    entry = journal_entries(works)[-1]
    assert (entry.event, entry.by, entry.subject) == (Event.PLAN_CHANGED, "Operator", "Dose")


def test_a_forecast_in_the_past_can_be_tried_but_not_planned(works, clock):
    clock(NOW + 48 * HOUR)
    what_if = tried(planner_of(works), 20)
    assert what_if.effect.any()
    with pytest.raises(ClearwellError, match="have passed"):
        use_as_plan(works, what_if, "Operator")


def test_the_command_writes_both_forecasts_and_can_save_the_plan(plant, tmp_path, capsys):
    command = ["forecast", str(plant), "--target", "TN", "--out", str(tmp_path / "out.csv")]
    assert run([*command, "--if", "dose=20", "--use-as-plan", "--by", "Operator"]) == 0
    what_if = pd.read_csv(tmp_path / "out.csv")
    assert (what_if["forecast"] > what_if["present_forecast"]).iloc[4:].all()
    assert "TN would be higher" in capsys.readouterr().err
    assert run(command) == 0
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["forecast"], what_if["forecast"], atol=0.05)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--if", "Dose"], "is not a what-if"),
        (["--if", "Dose=lots"], "is not a what-if"),
        (["--if", "Dose=nan"], "cannot be nan"),
        (["--if", "Dose=2,5"], "one for each of the 12 steps"),
        (["--if", "Load=30"], "A what-if can change: Dose"),
        (["--if", "Dose=1", "--if", "dose=2"], "only once"),
        (["--use-as-plan"], "Give one with --if"),
    ],
)
def test_a_bad_what_if_is_refused(plant, capsys, arguments, message):
    assert run(["forecast", str(plant), "--target", "TN", *arguments]) == 2
    assert message in capsys.readouterr().err
