import errno
import shutil
import sys
from types import SimpleNamespace

import psutil
import pytest

from engine.cli.app import run
from engine.domain.errors import PlantFileError, PlantInUseError
from engine.runtime.autostart import start_at_login, starts_at_login
from engine.runtime.consent import Consent
from engine.workflows.data.watches import find_tag
from engine.workflows.plants.backups import back_up_now, backups_of
from engine.workflows.plants.first_start import plants_folder
from engine.workflows.plants.moving import describe_risky_place, move_to_local_disk
from engine.workflows.plants.opening import open_plant
from tests.alarm_plant import AlarmPlant


@pytest.mark.parametrize(
    ("folder", "is_risky"),
    [("OneDrive - Works/Documents", True), ("dropbox", True), ("我的坚果云/a", True), ("Boxley works", False)],
)
def test_a_synchronised_folder_is_known_by_its_name(tmp_path, folder, is_risky):
    assert ("synchronised" in describe_risky_place(tmp_path / folder / "a.clearwell")) is is_risky


def test_a_network_disk_is_known_by_the_nearest_mount(tmp_path, monkeypatch):
    mounts = {tmp_path.anchor: "ext4", tmp_path / "share": "cifs", tmp_path / "share" / "usb": "vfat"}
    disks = [SimpleNamespace(mountpoint=str(folder), fstype=system) for folder, system in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: disks)
    risky = ["network" in describe_risky_place(tmp_path / name / "a") for name in ("share/x", "share/usb", "shared")]
    assert risky == [True, False, False]


@pytest.mark.skipif(sys.platform != "linux", reason="it would change the real login entry")
def test_a_moved_plant_keeps_its_readings_backups_links_and_start_at_login(workspace):
    old, new = workspace.plant.path, plants_folder() / "plant.clearwell"
    AlarmPlant(workspace).deliver(0, [0.7, 0.8])
    back_up_now(workspace)
    Consent(old, "a link").give("secret")
    start_at_login(old, with_window=False)
    with pytest.raises(PlantInUseError):
        move_to_local_disk(old)
    workspace.close()
    assert run(["move", str(old)]) == 0
    assert not list(old.parent.glob("plant.*"))
    assert (len(backups_of(new)), Consent(new, "a link").secret()) == (1, "secret")
    assert starts_at_login(new, with_window=False)
    with open_plant(new) as moved:
        assert find_tag(moved, "TN")


def test_a_move_that_does_not_fit_leaves_the_plant_and_nothing_on_the_other_disk(workspace, monkeypatch):
    def fill_up(_source, folder, **_):
        folder.mkdir()
        (folder / "1 2025-03-01 08.00.00.clearwell").write_text("half a backup")
        raise OSError(errno.ENOSPC, "No space left on device")

    backup = back_up_now(workspace)
    workspace.close()
    monkeypatch.setattr(shutil, "copytree", fill_up)
    with pytest.raises(PlantFileError, match="is full"):
        move_to_local_disk(workspace.plant.path)
    assert not list(plants_folder().iterdir())
    assert (workspace.plant.path.exists(), backups_of(workspace.plant.path)) == (True, [backup])
