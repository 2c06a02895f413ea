from dataclasses import replace

import pandas as pd
import pytest

from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.plant.forecasts import FORECASTS, add_forecast
from engine.plant.tags import add_tags
from engine.workflows.forecasts.headlines import cautions
from engine.workflows.forecasts.known_ahead import respaced_amounts
from engine.workflows.ingest.lab_results import store_typed_readings
from tests.engine.explanation.forecasts import forecast_with, pull

NOW = pd.Timestamp("2025-03-05", tz="UTC")


@pytest.mark.parametrize(
    ("unit", "past", "coming", "said"),
    [("mm", "1h", "3h", True), ("mm", "10min", "1h", True), ("mm", "1h", "1h", False), ("mm/h", "1h", "3h", False)],
)
def test_rain_totals_for_other_periods_than_the_gauges_are_pointed_out(workspace, unit, past, coming, said):
    [rain] = add_tags(workspace.plant, [Tag("Rain", unit, "rainfall", known_ahead=True)])
    ahead = pd.date_range(NOW, periods=9, freq=coming)
    times = pd.date_range(end=NOW, periods=100, freq=past).union(ahead)
    store_typed_readings(workspace, rain, make_readings(times, 1.0))
    respaced = tuple(respaced_amounts(workspace, [rain], NOW, ahead[-1]))
    add_forecast(workspace.plant, rain.id, replace(forecast_with(pull("Rain", 0)), respaced=respaced), NOW)
    sentences = cautions(FORECASTS.latest(workspace.plant, rain.id), NOW)
    assert any("If they are totals" in sentence for sentence in sentences) is said
