import numpy as np
import pandas as pd
import pytest

from engine.domain.errors import ClearwellError, DamagedPlantError
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.plant.database.backups import BACKUPS_KEPT, back_up, list_backups, restore
from engine.plant.file import PlantFile
from engine.plant.readings import append_readings
from engine.plant.tags import TAGS, add_tags

COUNT = 200_000


@pytest.fixture
def path(tmp_path):
    """A closed plant with readings and one backup."""
    path = tmp_path / "it's a plant.clearwell"
    plant = PlantFile.create(path, "UTC")
    [tag] = add_tags(plant, [Tag("TN")])
    times = pd.date_range("2025-01-01", periods=COUNT, freq="min", tz="UTC")
    append_readings(plant, [(tag, make_readings(times, np.random.default_rng(0).random(COUNT)))], 1)
    back_up(plant)
    plant.close()
    return path


def damage(path):
    content = bytearray(path.read_bytes())
    noisiest = max(range(0, len(content) - 4096, 4096), key=lambda at: len(set(content[at : at + 4096])))
    content[noisiest + 100 : noisiest + 200] = bytes(100)
    path.write_bytes(content)


def contents(path):
    plant = PlantFile.open(path)
    try:
        return [tag.name for tag in TAGS.all(plant)], plant.rows("SELECT count(*), sum(value) > 0 FROM readings")
    finally:
        plant.close()


def test_only_the_newest_backups_are_kept(path):
    plant = PlantFile.open(path)
    for _ in range(BACKUPS_KEPT):
        back_up(plant)
    plant.close()
    assert [backup.number for backup in list_backups(path)] == list(range(BACKUPS_KEPT + 1, 1, -1))


def test_a_damaged_plant_rotates_no_backup_away_and_can_be_restored(path, monkeypatch):
    monkeypatch.setattr("engine.plant.database.backups.BACKUPS_KEPT", 1)
    [good] = list_backups(path)
    damage(path)
    plant = PlantFile.open(path)
    with pytest.raises(DamagedPlantError):
        back_up(plant)
    plant.close()
    assert list_backups(path) == [good]

    restore(path, good)
    assert contents(path) == (["TN"], [(COUNT, True)])


def test_restoring_keeps_the_file_that_it_replaces(path):
    plant = PlantFile.open(path)
    add_tags(plant, [Tag("DO")])
    plant.close()
    aside = restore(path, list_backups(path)[0])
    assert contents(path)[0] == ["TN"]
    assert contents(aside)[0] == ["TN", "DO"]


def test_a_damaged_backup_replaces_nothing(path):
    [backup] = list_backups(path)
    damage(backup.path)
    before = path.read_bytes()
    with pytest.raises(ClearwellError, match="damaged too"):
        restore(path, backup)
    assert path.read_bytes() == before
