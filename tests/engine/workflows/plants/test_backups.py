"""A backup never takes the room that the monitoring needs, and one that is not made is an alarm."""

import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from engine.domain.errors import PlantFileError
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause
from engine.plant.database.connection import backup_folder
from engine.plant.database.disk_space import RESERVE_BYTES
from engine.plant.file import write_ahead_log
from engine.plant.tags import add_tags
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.plants.backups import back_up_if_due, back_up_now, backups_of


@pytest.fixture
def good(workspace, monkeypatch):
    """The only backup, which the next would replace."""
    monkeypatch.setattr("engine.plant.database.backups.BACKUPS_KEPT", 1)
    add_tags(workspace.plant, [Tag("TN")])
    return back_up_if_due(workspace).path


def leave_free(patch, size):
    patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size))


def faults(workspace):
    evaluate_alarms(workspace, Progress())
    return [alarm.condition.cause for alarm in open_alarms(workspace) if alarm.active]


def test_a_disk_without_room_sounds_before_a_backup_is_due_and_gets_none(workspace, good):
    with pytest.MonkeyPatch.context() as patch:
        leave_free(patch, RESERVE_BYTES + good.stat().st_size // 2)
        assert back_up_if_due(workspace) is None
        assert faults(workspace) == [Cause.LOW_DISK]
        with pytest.raises(PlantFileError, match="no room for a backup"):
            back_up_now(workspace)
        assert faults(workspace) == [Cause.LOW_DISK]
    assert list(good.parent.iterdir()) == [good]
    back_up_if_due(workspace)
    assert faults(workspace) == []


def test_a_backup_that_fails_leaves_only_the_good_one_and_sounds_until_one_succeeds(workspace, good):
    def refuse(*_):
        raise OSError(errno.EIO, "Input/output error")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", refuse)
        with pytest.raises(PlantFileError):
            back_up_now(workspace)
    assert list(backup_folder(workspace.plant.path).iterdir()) == [good]
    assert faults(workspace) == [Cause.BACKUP_FAILED]
    back_up_now(workspace)
    assert faults(workspace) == []


def test_changes_stay_in_the_log_while_a_checkpoint_might_not_fit(workspace, monkeypatch):
    leave_free(monkeypatch, 2**20)
    add_tags(workspace.plant, [Tag("TN")])
    assert write_ahead_log(workspace.plant.path).stat().st_size


def test_backups_that_are_started_together_take_turns(workspace):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(back_up_now, [workspace] * 3))
    assert [backup.number for backup in backups_of(workspace.plant.path)] == [3, 2, 1]
