import threading
from pathlib import Path

import pytest

from engine.domain.alarms import Cause
from engine.domain.progress import Progress
from engine.plant.readings import load_readings
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.data.watches import list_tags
from engine.workflows.ingest import folders
from engine.workflows.ingest.folders import FolderWatcher, stop_watching_folder, watch_folder
from engine.workflows.ingest.waiting import set_aside

HEADER = "Time,TN (mg/L)\n2025-03-01 00:00,1.0\n2025-03-01 01:00,1.1\n"


@pytest.fixture
def folder(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "SETTLE_SECONDS", 0)
    folder = tmp_path / "share"
    folder.mkdir()
    watch_folder(workspace, folder)
    return folder


@pytest.fixture
def watcher(workspace, folder):
    return FolderWatcher(workspace)


def stored(workspace):
    return [value for tag in list_tags(workspace) for value in load_readings(workspace.plant, tag)["value"]]


def lost_folder_alarms(workspace):
    return [alarm.active for alarm in open_alarms(workspace) if alarm.condition.cause is Cause.LOST_FOLDER]


def test_a_new_file_and_then_its_growth_are_imported_once(workspace, folder, watcher):
    (folder / "a.csv").write_text(HEADER)
    assert [watcher.poll(Progress()).imported for _ in range(2)] == [True, False]
    (folder / "a.csv").write_text(HEADER + "2025-03-01 02:00,1.2\n")
    assert watcher.poll(Progress()).imported
    assert stored(workspace) == [1.0, 1.1, 1.2]


def test_a_file_is_left_alone_until_it_has_stopped_changing(workspace, folder, watcher, monkeypatch):
    monkeypatch.setattr(folders, "SETTLE_SECONDS", 600)
    (folder / "a.csv").write_text(HEADER)
    assert watcher.poll(Progress()).arriving
    assert stored(workspace) == []


def test_half_a_number_is_never_taken_for_a_reading(workspace, folder, watcher):
    (folder / "a.csv").write_text(HEADER + "2025-03-01 02:00,1")
    watcher.poll(Progress())
    assert stored(workspace) == []
    (folder / "a.csv").write_text(HEADER + "2025-03-01 02:00,12.5\n")
    watcher.poll(Progress())
    assert stored(workspace) == [1.0, 1.1, 12.5]


def test_a_restart_catches_up_and_reads_nothing_twice(workspace, folder, watcher, monkeypatch):
    (folder / "a.csv").write_text(HEADER)
    watcher.poll(Progress())
    (folder / "b.csv").write_text(HEADER.replace("03-01", "03-02"))
    read, import_files = [], folders.import_files
    monkeypatch.setattr(folders, "import_files", lambda *given: read.extend(given[1]) or import_files(*given))
    FolderWatcher(workspace).poll(Progress())
    assert [path.name for path in read] == ["b.csv"]
    assert len(stored(workspace)) == 4


def test_a_bad_file_waits_and_blocks_no_other(workspace, folder, watcher):
    (folder / "a.xlsx").write_bytes(b"PK\x03\x04 cut short")
    (folder / "b.csv").write_text(HEADER)
    [waiting] = watcher.poll(Progress()).waiting
    assert "a.xlsx" in waiting.reason
    assert stored(workspace) == [1.0, 1.1]
    set_aside(workspace, Path(waiting.path))
    assert watcher.poll(Progress()).waiting == ()


def test_a_lost_folder_raises_an_alarm_and_recovers_by_itself(workspace, folder, watcher):
    away = folder.rename(folder.with_name("away"))
    assert watcher.poll(Progress()).lost == (str(folder),)
    assert lost_folder_alarms(workspace) == [True]
    (away / "a.csv").write_text(HEADER)
    away.rename(folder)
    assert watcher.poll(Progress()).imported
    assert lost_folder_alarms(workspace) == [False]


def test_a_share_that_never_answers_counts_as_lost(workspace, folder, watcher, monkeypatch):
    answered = threading.Event()
    monkeypatch.setattr(folders, "exports_in", lambda _: answered.wait() and [])
    monkeypatch.setattr(folders, "_SCAN_TIMEOUT_SECONDS", 0)
    assert watcher.poll(Progress()).lost == (str(folder),)
    answered.set()
    stop_watching_folder(workspace, folder)
    assert lost_folder_alarms(workspace) == [False]
