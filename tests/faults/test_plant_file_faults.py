"""Whatever happens to the process or the disk, nothing that was saved is lost, and no action is kept in part."""

import contextlib
import multiprocessing
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.domain.forecasts import Side
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Event
from engine.domain.watching.limits import Level, Limit
from engine.plant import schema
from engine.plant.readings import load_readings
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import journal_entries, open_alarms
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import save_watch
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.ingest.history import list_imports
from engine.workflows.plants.opening import create_plant, open_plant
from tests.stored import tag_coverage

pytest.importorskip("resource", reason="these faults are staged with POSIX calls")

from tests.faults import victim

KILLS_EACH = 34


@pytest.fixture(scope="module")
def processes():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([victim.__name__, "xgboost"])
    return context


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "plant.clearwell"
    with create_plant(path, "UTC") as workspace:
        victim.import_next_pair(workspace)
        save_watch(workspace, victim.WATCH)
    return path


def start(processes, target, *arguments):
    ours, theirs = processes.Pipe()
    process = processes.Process(target=target, args=(*arguments, theirs))
    process.start()
    theirs.close()
    return process, ours


def killed_at_random_moments(processes, action, path):
    """Yields the reopened plant after each kill, with how many actions the dead process had reported complete."""
    with open_plant(path) as workspace:
        began = time.perf_counter()
        action(workspace)
        usual = time.perf_counter() - began
    yield from reopened(path, 1)
    for share in np.random.default_rng(0).uniform(0, 1.5, KILLS_EACH):
        process, pipe = start(processes, victim.repeat, action, path)
        completed = pipe.recv()
        time.sleep(share * min(usual, 0.4))
        process.kill()
        process.join()
        assert process.exitcode == -9
        with contextlib.suppress(EOFError):
            while True:
                completed = pipe.recv()
        yield from reopened(path, completed)


def reopened(path, completed):
    with open_plant(path) as workspace:
        yield workspace, completed


def count_readings(workspace):
    [(count,)] = workspace.plant.rows("SELECT count(*) FROM readings WHERE value > 0")
    return count


def test_killed_during_imports(processes, path):
    pairs = 1
    for workspace, completed in killed_at_random_moments(processes, victim.import_next_pair, path):
        files = len(list_imports(workspace))
        assert files in (2 * (pairs + completed), 2 * (pairs + completed + 1))
        assert count_readings(workspace) == files * victim.ROWS * len(victim.TAGS)
        assert {coverage.count for coverage in tag_coverage(workspace).values()} == {files * victim.ROWS}
        pairs = files // 2


def test_killed_during_refits(processes, path):
    forecasts = {
        Forecaster(workspace, victim.WATCH).issue(Progress())
        for workspace, _ in killed_at_random_moments(processes, victim.refit, path)
    }
    [only] = forecasts
    assert len(only.median) == 3


def test_killed_during_acknowledgements(processes, path):
    with open_plant(path) as workspace:
        set_limit(workspace, Limit(1, Side.ABOVE, (Level(6.2),)))
        evaluate_alarms(workspace, Progress())
        victim.import_next_pair(workspace, rows=12_000)
        evaluate_alarms(workspace, Progress())
        at_first = sum(alarm.needs_acknowledging for alarm in open_alarms(workspace))
    assert at_first > 300
    done = 0
    for workspace, completed in killed_at_random_moments(processes, victim.acknowledge_two, path):
        signed = sum(entry.event is Event.ACKNOWLEDGED for entry in journal_entries(workspace))
        assert signed in (done + 2 * completed, done + 2 * completed + 2)
        assert sum(alarm.needs_acknowledging for alarm in open_alarms(workspace)) == at_first - signed
        done = signed


def test_killed_while_upgrading(processes, tmp_path, monkeypatch):
    old, rows = tmp_path / "old.clearwell", 500_000
    with monkeypatch.context() as earlier:
        earlier.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:1])
        with create_plant(old, "UTC") as workspace, workspace.plant.transaction() as cursor:
            values = "1, make_timestamp(range * 1000000), range, -(range % 2), range % 3, false, 1"
            cursor.execute(f"INSERT INTO readings SELECT {values} FROM range({rows})")
    began = time.perf_counter()
    open_plant(Path(shutil.copy(old, tmp_path / "timed.clearwell"))).close()
    usual = time.perf_counter() - began
    for number, share in enumerate(np.linspace(0.3, 1.2, 10)):
        path = Path(shutil.copy(old, tmp_path / f"{number}.clearwell"))
        process, pipe = start(processes, victim.open_and_wait, path)
        pipe.recv()
        time.sleep(share * usual)
        process.kill()
        process.join()
        with open_plant(path) as workspace:
            readings = load_readings(workspace.plant, Tag("TN", id=1))
        row = np.arange(rows)
        assert np.array_equal(readings[["value", "qualifier", "quality"]], np.transpose([row, -(row % 2), row % 3]))


def test_a_full_disk_gets_a_clear_message_and_keeps_what_was_saved(processes, path):
    times = pd.date_range("2010-01-01", periods=400_000, freq="min", name="Time")
    large = pd.Series(5 + np.random.default_rng(0).random(len(times)), times, name=victim.TAGS[0])
    large.to_csv(path.with_name("large.csv"))
    process, pipe = start(processes, victim.import_on_a_full_disk, path)
    assert "is full" in pipe.recv()
    process.join()
    with open_plant(path) as workspace:
        assert count_readings(workspace) == 2 * victim.ROWS * len(victim.TAGS)


def test_a_read_only_folder_gets_a_clear_message_and_the_file_is_untouched(processes, path):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(path, folder))
        copy.chmod(0o444)
        Path(folder).chmod(0o555)
        process, pipe = start(processes, victim.open_without_the_right_to_write, copy)
        assert "read-only" in pipe.recv()
        process.join()
        assert copy.read_bytes() == path.read_bytes()
