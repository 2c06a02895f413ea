from itertools import product

import pandas as pd
import pytest

from engine.domain.measurements.readings import Qualifier, Quality, make_readings
from engine.domain.measurements.tags import Tag
from engine.plant import schema
from engine.plant.file import PlantFile
from engine.plant.readings import append_readings, load_readings, load_versions

TAG = Tag("TN", id=1)
MARKS = list(product(Qualifier, Quality, (False, True)))
TIMES = pd.date_range("2025-03-04", periods=len(MARKS), freq="D", tz="UTC")
READINGS = make_readings(TIMES, range(len(MARKS)), *zip(*MARKS, strict=True))


def save_now(path, _):
    plant = PlantFile.create(path, "UTC")
    append_readings(plant, [(TAG, READINGS)], 1)
    plant.close()


def save_in_format_1(path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:1])
        plant = PlantFile.create(path, "UTC")
    with plant.transaction() as cursor:
        cursor.from_df(READINGS).project("1, *, 1").insert_into("readings")
    plant.close()


@pytest.mark.parametrize("save", [save_now, save_in_format_1])
def test_every_mix_of_marks_comes_back(tmp_path, monkeypatch, save):
    save(tmp_path / "a.clearwell", monkeypatch)
    plant = PlantFile.open(tmp_path / "a.clearwell")
    loaded, [versions] = load_readings(plant, TAG), load_versions(plant, [TAG], TIMES[0], TIMES[-1])
    plant.close()
    for found in (loaded, versions[READINGS.columns]):
        assert found.to_dict("list") == READINGS.to_dict("list")
