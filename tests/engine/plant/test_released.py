"""A plant saved by any release opens, whole, in this one."""

import gc
import json
import lzma
import pkgutil
from importlib import import_module

import pytest

import engine.workflows
from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind, State
from engine.plant.database.connection import connect
from engine.plant.file import write_ahead_log
from engine.plant.records import Records
from engine.plant.schema import MIGRATIONS
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import alarm_history, open_alarms
from engine.workflows.forecasts.updates import refit_models
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.overview.statuses import load_overview
from engine.workflows.plants.opening import open_plant
from tests.alarm_plant import AlarmPlant, at
from tests.engine.plant.released import VERSIONS, contents


@pytest.fixture(params=[*range(1, len(MIGRATIONS) + 1), "4-permit"])
def version(request):
    return request.param


def unpacked(version, folder):
    path = folder / "old.clearwell"
    path.write_bytes(lzma.decompress((VERSIONS / f"{version}.xz").read_bytes()))
    return path


@pytest.fixture
def old(version, tmp_path):
    with open_plant(unpacked(version, tmp_path)) as workspace:
        yield workspace


def saved(version):
    return json.loads((VERSIONS / f"{version}.json").read_bytes())


def assert_whole(workspace, version):
    found = contents(workspace)
    assert {kind: found[kind] for kind in saved(version)} == saved(version)


def test_it_holds_what_was_saved(old, version):
    assert_whole(old, version)


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS)))
def test_an_upgrade_that_reached_only_the_log_is_whole(version, tmp_path):
    path = unpacked(version, tmp_path)
    with connect(path) as connection:
        connection.execute("PRAGMA disable_checkpoint_on_shutdown")
        steps = "".join(MIGRATIONS[version:])
        connection.execute(f"BEGIN; {steps} UPDATE plant SET format_version = {len(MIGRATIONS)}; COMMIT")
    assert write_ahead_log(path).stat().st_size
    with open_plant(path) as workspace:
        assert_whole(workspace, version)


def test_every_kind_of_record_can_be_read(old):
    for module in pkgutil.walk_packages(engine.workflows.__path__, "engine.workflows."):
        import_module(module.name)
    readers = {each.kind: each for each in gc.get_objects() if type(each) is Records}
    for kind, count in old.plant.rows("SELECT kind, count(*) FROM records WHERE kind != 'counter' GROUP BY kind"):
        assert len(readers[kind].all(old.plant)) == count


def test_it_goes_on_forecasting(old, version):
    issued = []
    refit_models(old, Progress(lambda update: issued.append(update.partial)))
    forecasts = [status.trend.forecast for status in load_overview(old).watched]
    assert len(forecasts) == len(saved(version)["forecasts"])
    assert all(forecast in issued for forecast in forecasts)


def waiting_breaches(workspace):
    evaluate_alarms(workspace, Progress())
    return {alarm.id for alarm in open_alarms(workspace) if alarm.kind is AlarmKind.MEASURED and not alarm.acknowledged}


def test_no_breach_that_it_knew_of_sounds_again(old):
    before = {alarm.id for alarm in open_alarms(old) if alarm.kind is AlarmKind.MEASURED and not alarm.acknowledged}
    assert waiting_breaches(old) == before


@pytest.fixture
def acknowledged(tmp_path):
    """Version 2 saved 61 simulated days with four limits of 15, and all of their alarms acknowledged.

    Runs of results and of days are in breach, drop-outs hid further days, and Lab TN has been in breach since day 56.
    """
    with open_plant(unpacked("2-acknowledged", tmp_path)) as workspace:
        AlarmPlant(workspace).set_clock(61 * 24 + 2)
        yield workspace


def test_history_that_was_dealt_with_stays_quiet_though_it_is_now_judged_result_by_result(acknowledged):
    assert not waiting_breaches(acknowledged)
    standing = [(alarm.condition.started, alarm.state) for alarm in open_alarms(acknowledged)]
    assert standing == [(at(60 * 24), State.ACKNOWLEDGED)] * 2
    days = [r.alarm for r in alarm_history(acknowledged) if r.alarm.condition.limit_id == 3 and not r.alarm.withdrawn]
    assert len(days) == 18


def test_a_result_that_the_earlier_release_never_checked_sounds(acknowledged, tmp_path):
    (tmp_path / "lab.csv").write_text("Date,Lab TN (mg/L)\n2025-05-03,19\n2025-05-04,11\n")
    AlarmPlant(acknowledged).set_clock(63 * 24 + 2)
    import_files(acknowledged, [tmp_path / "lab.csv"], ImportOptions(), Progress())
    waiting = waiting_breaches(acknowledged)
    assert [alarm.condition.value for alarm in open_alarms(acknowledged) if alarm.id in waiting] == [19, 19]
