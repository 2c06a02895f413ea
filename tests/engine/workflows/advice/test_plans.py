from dataclasses import replace

import pandas as pd
import pytest

from engine.advice.comparison import WhatIf
from engine.advice.levers import Lever
from engine.cleaning.resampling import step_means
from engine.domain.clock import PlantClock
from engine.domain.measurements.readings import known_from, make_readings
from engine.domain.measurements.tags import Tag
from engine.plant.tags import add_tags
from engine.workflows.advice.plans import use_as_plan
from engine.workflows.data.flagging import flagged_readings
from engine.workflows.ingest.lab_results import store_typed_readings
from tests.engine.explanation.forecasts import forecast_with, pull

NOW = pd.Timestamp("2025-03-05", tz="UTC")


@pytest.mark.parametrize(
    ("step", "every", "date_only"), [("1h", "1h", False), ("1h", "10min", False), ("1D", "1D", True)]
)
def test_a_plan_fills_each_step_in_the_form_of_the_tags_own_readings(workspace, monkeypatch, step, every, date_only):
    monkeypatch.setattr(PlantClock, "now", lambda _: NOW)
    edges = pd.date_range(NOW, periods=4, freq=step)
    [dose] = add_tags(workspace.plant, [Tag("Dose", known_ahead=True)])
    given = pd.date_range(end=edges[1] - pd.Timedelta(days=int(date_only)), periods=60, freq=every)
    store_typed_readings(workspace, dose, make_readings(given, range(60), date_only=date_only))
    forecast = replace(forecast_with(pull("Dose", 0, 0, 0)), origin=NOW, times=tuple(edges[1:]))
    lever = Lever(dose, pd.Series(), (0, 0, 0), is_used=True)

    use_as_plan(workspace, WhatIf(forecast, forecast, {lever: (5, 6, 7)}, []), "Operator")

    readings = flagged_readings(workspace, dose)
    assert step_means(readings, known_from(readings, dose), edges).tolist() == [5, 6, 7]
    assert set(readings["time"].diff().dropna()) == {pd.Timedelta(every)}
    assert set(readings["date_only"]) == {date_only}


def test_a_plan_adds_only_its_changes_between_the_times_of_a_tag_that_is_given_less_often(workspace, monkeypatch):
    monkeypatch.setattr(PlantClock, "now", lambda _: NOW)
    edges, course = pd.date_range(NOW, periods=10, freq="h"), (5, 5, 5, 5, 7, 7, 7, 7, 7)
    [dose] = add_tags(workspace.plant, [Tag("Dose", known_ahead=True)])
    store_typed_readings(workspace, dose, make_readings(pd.date_range(end=edges[3], periods=60, freq="3h"), range(60)))
    forecast = replace(forecast_with(pull("Dose", *course)), origin=NOW, times=tuple(edges[1:]))
    lever = Lever(dose, pd.Series(), course, is_used=True)

    use_as_plan(workspace, WhatIf(forecast, forecast, {lever: course}, []), "Operator")

    plan = flagged_readings(workspace, dose).set_index("time")["value"][edges[1] :]
    assert {time.hour: value for time, value in plan.items()} == {1: 5, 3: 5, 5: 7, 6: 7, 9: 7}
