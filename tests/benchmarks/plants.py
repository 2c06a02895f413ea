"""Simulated plants for the benchmarks, whose readings end about now."""

import pandas as pd

from engine.alarms.profiles import standard_limits
from engine.domain.progress import Progress
from engine.example.instruments import SENSORS, scada_readings
from engine.example.scenario import STEP, Scenario
from engine.workflows.alarms.limits import watch_with_limits
from engine.workflows.data.watches import find_tag
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.opening import create_plant

DAYS = {"small": 60, "usual": 365, "ten times": 3650}
"""Of ten half-hourly tags."""
_SCENARIO = Scenario(seed=8)


def write_export(path, after, until, scenario=_SCENARIO):
    readings = scada_readings(scenario, after, until)
    readings.columns = [f"{sensor.name} ({sensor.unit})" if sensor.unit else sensor.name for sensor in SENSORS]
    readings.to_csv(path, index_label="Time")
    return path


def write_history(path, days):
    now = pd.Timestamp.now("UTC").tz_localize(None).floor(STEP)
    return write_export(path, now - pd.Timedelta(days=days), now)


def write_watched_plant(path, days):
    with create_plant(path, "UTC") as workspace:
        import_files(workspace, [write_history(path.with_suffix(".csv"), days)], ImportOptions(), Progress())
        watch_class_three(workspace, "TN")


def watch_class_three(workspace, name):
    tag = find_tag(workspace, name)
    watch_with_limits(workspace, tag.id, next(each.limits for each in standard_limits(tag) if "III" in each.grades))


def write_next_export(workspace, span):
    """The readings of the next `span`, to whose end the plant's clock is wound. A gap would bring no new forecast."""
    after = workspace.clock.now().floor(STEP)
    workspace.plant.advance_clock(after + span)
    after = after.tz_localize(None)
    without_gaps = _SCENARIO.with_calm(after - pd.Timedelta(days=1), after + span)
    return write_export(workspace.plant.path.with_name("next.csv"), after, after + span, without_gaps)
