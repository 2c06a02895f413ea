from dataclasses import replace

import pandas as pd
import pytest

from engine.domain.clock import PlantClock
from engine.domain.errors import CancelledError, ClearwellError
from engine.domain.forecasts import ModelChoice
from engine.domain.language import set_language
from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind
from engine.example.instruments import ANALYSES, DISCHARGE, PLANS, SENSORS
from engine.plant.readings import load_readings
from engine.workflows.advice.what_if import Planner
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.alarms.limits import limits_of
from engine.workflows.data.watches import find_tag, list_tags, list_watches, watch_of
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.logbook.notes import list_notes
from engine.workflows.plants.example import create_example, play_example, play_folder
from engine.workflows.plants.opening import open_plant, plant_details
from tests.report_files import sheet_rows

HOUR, DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)


@pytest.fixture
def example(tmp_path, monkeypatch):
    # Around the end of a month or a year, five days of history would leave a finished period to a day or two's chance.
    monkeypatch.setattr(PlantClock, "now", lambda clock: pd.Timestamp("2026-06-25 10:10", tz=clock.tz) + clock.ahead)
    create_example(tmp_path / "demo.clearwell", Progress(), days=5)
    with open_plant(tmp_path / "demo.clearwell") as workspace:
        yield workspace


def tn(workspace):
    return load_readings(workspace.plant, find_tag(workspace, "TN")).set_index("time")["value"]


def sounding(workspace):
    """The alarms but for the permit's outlook, which a few days of history leave wide open."""
    return [alarm for alarm in open_alarms(workspace) if alarm.kind is not AlarmKind.FORECAST]


def import_played(workspace):
    summary = import_files(workspace, [play_folder(workspace)], ImportOptions(), Progress())
    assert summary.added
    assert {change.tag.known_ahead for file in summary.files for change in file.tags if change.corrected} <= {True}
    evaluate_alarms(workspace, Progress())


def test_it_is_labelled_current_calm_and_ready_to_forecast(example, tmp_path):
    evaluate_alarms(example, Progress())
    watched = [(tag.name, limits_of(example, tag.id)[0].value) for tag, _ in list_watches(example)]
    workbooks, logs = (list((tmp_path / "demo exports").glob(kind)) for kind in ("*.xlsx", "*.csv"))

    assert plant_details(example).simulated
    assert [rows[1][0][:14] for book in workbooks for rows in sheet_rows(book).values()] == ["Simulated data"] * 2
    assert [log.read_text("utf-8-sig")[:14] for log in logs] == ["Simulated data"] * 2
    stored = {(tag.name, tag.unit) for tag in list_tags(example) if not tag.parts}
    assert stored == {(each.name, each.unit) for each in (*SENSORS, *ANALYSES, *DISCHARGE, *PLANS)}
    assert watched == [("Intake TN", 1), ("Intake DO", 5), ("Discharge TSS", 45), ("Discharge TSS load", 8000)]
    assert list_notes(example, example.clock.now() - DAY, tag_id=find_tag(example, "TN").id)
    assert pd.Timedelta(0) <= example.clock.now() - tn(example).index[-1] < HOUR
    assert not sounding(example)


def test_its_tags_keep_the_language_in_which_it_was_made(example, tmp_path):
    def meanings(workspace):
        return [
            (tag.parameter, tag.place, tag.unit, tag.site) for tag in sorted(list_tags(workspace), key=lambda t: t.id)
        ]

    set_language("zh_CN")
    create_example(tmp_path / "示例.clearwell", Progress(), days=2)
    set_language("en")
    with open_plant(tmp_path / "示例.clearwell") as chinese:
        play_example(chinese)
        play_example(chinese)
        import_played(chinese)

        assert [tag.name for tag, _ in list_watches(chinese)][:2] == ["进水总氮", "进水溶解氧"]
        assert meanings(chinese) == meanings(example)


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "taken.clearwell").write_text("mine")
    (tmp_path / "demo exports").mkdir()

    with pytest.raises(ClearwellError, match="already exists"):
        create_example(tmp_path / "taken.clearwell", Progress())
    exports = create_example(tmp_path / "demo.clearwell", Progress(), days=2)

    assert (tmp_path / "taken.clearwell").read_text() == "mine"
    assert exports.name == "demo exports 2"
    assert not list((tmp_path / "demo exports").iterdir())


@pytest.mark.parametrize("fraction", [0.01, 0.8])
def test_cancelling_leaves_nothing_behind(tmp_path, fraction):
    progress = Progress(lambda update: update.fraction > fraction and progress.cancel())

    with pytest.raises(CancelledError):
        create_example(tmp_path / "demo.clearwell", progress, days=2)

    assert not list(tmp_path.iterdir())


def test_a_storm_plays_from_calm_to_an_alarm_weeks_later_and_at_once_again(example):
    example.plant.advance_clock(example.clock.now() + 25 * DAY)

    for _ in range(2):
        play_example(example)
        import_played(example)
        assert tn(example).iloc[-1] < 1
        assert not [alarm for alarm in sounding(example) if alarm.active]

        steps = 1
        while play_example(example):
            steps += 1
        import_played(example)
        assert steps == 14
        assert tn(example).iloc[-1] > 1.4
        assert pd.Timedelta(0) <= example.clock.now() - tn(example).index[-1] < HOUR
        standing = [(alarm.condition.subject, alarm.kind) for alarm in open_alarms(example) if alarm.active]
        assert ("Intake TN", AlarmKind.MEASURED) in standing


def test_more_polymer_settles_the_discharge_in_a_what_if(tmp_path):
    create_example(tmp_path / "demo.clearwell", Progress(), days=30)
    with open_plant(tmp_path / "demo.clearwell") as workspace:
        watch = replace(watch_of(workspace, find_tag(workspace, "Discharge TSS").id), model=ModelChoice("linear"))
        planner = Planner(workspace, watch, Progress())
        polymer = planner.lever(find_tag(workspace, "Polymer dose"))
        less, more = (planner.what_if({polymer: [dose]}, Progress()).tried for dose in (0.7, 1.3))
    assert more.median[-1] < less.median[-1] - 2


def test_a_real_plant_cannot_be_played(workspace):
    with pytest.raises(ClearwellError, match="Only the simulated"):
        play_example(workspace)
