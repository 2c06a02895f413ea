import pandas as pd
import pytest

from engine.domain.forecasts import ModelChoice
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.watches import Watch
from engine.plant.tags import add_tags
from engine.workflows.alarms.handling import acknowledge
from engine.workflows.alarms.present import with_present_values
from engine.workflows.alarms.shelving import shelve
from engine.workflows.data.watches import save_watch
from engine.workflows.ingest.lab_results import store_typed_readings
from engine.workflows.overview.order import move_tile
from engine.workflows.overview.statuses import load_overview
from engine.workflows.overview.track_records import backtest_for_record, forecast_record
from tests.alarm_plant import AlarmPlant, at

CALM = [0.7, 0.8, 0.75, 0.72]


@pytest.fixture
def plant(workspace):
    plant = AlarmPlant(workspace)
    plant.deliver(0, CALM)
    plant.require()
    return plant


def state(plant):
    return next(each.state for each in load_overview(plant.workspace).watched if each.tag.name == "TN")


def order(plant):
    return [each.tag.name for each in load_overview(plant.workspace).watched]


def test_a_tile_follows_a_warning_a_breach_and_its_end(plant):
    assert (state(plant).words, state(plant).kind) == ("TN class III", None)
    plant.forecast(3, 0.78)
    assert (state(plant).words, state(plant).kind) == ("78 % over 1 by 07:00", AlarmKind.FORECAST)
    plant.deliver(4, [1.2])
    assert (state(plant).words, state(plant).kind, state(plant).is_waiting) == ("In breach", AlarmKind.MEASURED, True)
    plant.deliver(5, CALM + CALM)
    assert (state(plant).words, state(plant).is_over) == ("Was in breach", True)
    acknowledge(plant.workspace, [alarm.id for alarm in plant.alarms], "Wei")
    assert state(plant).kind is None


def test_a_tile_shows_the_reading_that_sounded_though_the_loggers_clock_is_ahead(plant):
    plant.deliver(4, [1.2], now=3.9)
    [status] = load_overview(plant.workspace).watched
    assert (status.last.value, status.age, state(plant).words) == (1.2, "0 s", "In breach")


def test_a_tile_is_never_calm_while_its_limit_is_unknown_or_its_breach_is_shelved(plant):
    plant.deliver(4, [0])
    assert (state(plant).words, state(plant).kind) == ("Drop to zero", AlarmKind.FAULT)
    plant.deliver(5, [1.2])
    shelve(plant.workspace, [alarm.id for alarm in plant.breaches], pd.Timedelta(hours=8), "Wei")
    assert (state(plant).words, state(plant).kind) == ("In breach · Shelved", AlarmKind.MEASURED)


def test_silence_and_stopped_checks_show_on_the_tile(plant):
    plant.check(3 + 24 * 20)
    assert (state(plant).words, state(plant).kind) == ("No reading for 20 days", AlarmKind.FAULT)
    plant.deliver(24 * 20, CALM)
    acknowledge(plant.workspace, [alarm.id for alarm in plant.alarms], "Wei")
    plant.workspace.checks.note_trouble(plant.workspace.clock.now())
    assert (state(plant).words, state(plant).kind) == ("Unknown", AlarmKind.FAULT)


def test_the_abnormal_come_first_and_the_rest_keep_the_operators_order(plant):
    for tag in add_tags(plant.workspace.plant, [Tag("A"), Tag("B")]):
        store_typed_readings(plant.workspace, tag, make_readings([at(3)], [1.0]))
        save_watch(plant.workspace, Watch(tag.id))
    move_tile(plant.workspace, 1, 3)
    move_tile(plant.workspace, 3, 2)
    assert order(plant) == ["B", "A", "TN"]
    plant.deliver(4, [1.2])
    assert order(plant) == ["TN", "B", "A"]


def test_a_tag_that_cannot_be_read_hides_neither_its_tile_nor_its_alarm(plant, monkeypatch):
    plant.deliver(4, [1.2])
    monkeypatch.setattr("engine.workflows.data.flagging.Flagger.readings", lambda *_, **__: 1 / 0)
    assert (state(plant).words, state(plant).kind) == ("Cannot be read", AlarmKind.FAULT)
    [opened] = with_present_values(plant.workspace, plant.breaches)
    assert "1.2 mg/L" in opened.sentence


def test_a_standing_breach_is_told_by_its_present_value_first(plant):
    def sentence():
        return with_present_values(plant.workspace, plant.breaches)[0].sentence

    plant.deliver(4, [1.2, 1.4, 1.3, 1.1])
    assert sentence() == "TN is 1.1 mg/L, above 1 mg/L (Class III), since 04:00. At its worst: 1.4 mg/L."
    plant.deliver(8, [0.999])
    assert sentence().startswith("TN is 0.999 mg/L. Its breach of 1 mg/L (Class III), since 04:00, has yet to clear.")
    plant.set_clock(40)
    assert sentence().startswith("TN last read 0.999 mg/L (2025-03-03 08:00).")


def test_the_record_counts_only_the_breaches_that_a_standing_warning_foretold(workspace):
    plant = AlarmPlant(workspace)
    plant.deliver(0, CALM * 12)
    plant.require()
    plant.forecast(47, 0.8)
    plant.deliver(48, [1.2])
    plant.deliver(49, CALM * 3)
    plant.deliver(61, [1.3])
    record = forecast_record(workspace, Watch(plant.tag.id), Progress())
    assert record.sentence.endswith("Warned of 1 of the last 2 breaches.")
    assert record.needs_backtest


def test_the_record_comes_from_a_backtest_until_issued_forecasts_are_enough(workspace):
    plant = AlarmPlant(workspace)
    plant.deliver(0, [0.7, 0.9] * 200)
    watch = Watch(plant.tag.id, horizon=pd.Timedelta(hours=1), model=ModelChoice("persistence"))
    backtest_for_record(workspace, watch, Progress())
    record = forecast_record(workspace, watch, Progress())
    assert record.sentence.startswith("Tested on past readings. Typically within 0.20 mg/L at 1 h")
    assert not record.needs_backtest
