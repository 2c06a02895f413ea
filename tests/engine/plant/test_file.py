import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import pytest

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Contribution, Explanation, Forecast, InputRole
from engine.domain.measurements.tags import Place, Tag
from engine.plant import schema
from engine.plant.file import PlantFile
from engine.plant.forecasts import ESTIMATES, FORECASTS, add_forecast
from engine.plant.records import next_number
from engine.plant.tags import TAGS, add_tags


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "水厂 it's.clearwell"
    plant = PlantFile.create(path, "Europe/Amsterdam")
    add_tags(plant, [Tag("TN", "mg/L", place=Place.OUTLET, delay=pd.Timedelta(hours=3))])
    plant.close()
    return path


@pytest.fixture
def plant(path):
    plant = PlantFile.open(path)
    yield plant
    plant.close()


def refusal(path):
    before = path.read_bytes()
    with pytest.raises(ClearwellError) as caught:
        PlantFile.open(path)
    assert path.read_bytes() == before
    return str(caught.value)


def test_a_reopened_plant_has_its_zone_and_tags(plant):
    assert plant.clock.zone == "Europe/Amsterdam"
    assert TAGS.all(plant) == [Tag("TN", "mg/L", place=Place.OUTLET, delay=pd.Timedelta(hours=3), id=1)]


def test_a_mistyped_path_creates_nothing(tmp_path):
    with pytest.raises(ClearwellError, match="no plant"):
        PlantFile.open(tmp_path / "typo.clearwell")
    assert not list(tmp_path.iterdir())


def test_creating_never_overwrites(path):
    with pytest.raises(ClearwellError, match="already exists"):
        PlantFile.create(path)


def test_a_newer_file_is_refused_untouched(path):
    with duckdb.connect(path) as connection:
        connection.execute("UPDATE plant SET format_version = format_version + 1")
    assert "newer" in refusal(path)


@pytest.mark.parametrize("name", ["a.clearwell", "a.csv"])
@pytest.mark.parametrize("content", [b"", b"time,TN\n2025-01-01,1\n", b"SQLite format 3\0" + bytes(20_000)], ids=len)
def test_another_kind_of_file_is_refused_untouched(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert "not a Clearwell plant" in refusal(tmp_path / name)


def test_a_truncated_file_is_refused_untouched(path):
    path.write_bytes(path.read_bytes()[:20_000])
    assert "damaged" in refusal(path)


def test_a_plant_open_in_another_program_is_refused(path):
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(ClearwellError, match="open in another program"):
            PlantFile.open(path)
        other.communicate(b"\n")


def test_opening_applies_the_steps_that_a_file_lacks(path, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "CREATE TABLE later AS SELECT 7"))
    for _ in range(2):
        plant = PlantFile.open(path)
        assert plant.rows("FROM later") == [(7,)]
        assert len(TAGS.all(plant)) == 1
        plant.close()


def test_a_failed_transaction_keeps_nothing(plant):
    def add_then_fail():
        with plant.transaction():
            add_tags(plant, [Tag("DO")])
            assert len(TAGS.all(plant)) == 2
            raise KeyError

    with pytest.raises(KeyError):
        add_then_fail()
    assert [tag.name for tag in TAGS.all(plant)] == ["TN"]


def test_threads_read_and_write_at_once_without_losing_a_write(plant):
    def count(_):
        TAGS.all(plant)
        return next_number(plant, "test")

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(count, range(20))) == list(range(1, 21))


def test_a_change_is_kept_while_a_long_read_is_under_way(plant):
    with plant.cursor() as reading:
        reading.begin()
        reading.execute("FROM plant").fetchall()
        with plant.transaction() as cursor:
            cursor.execute("UPDATE plant SET zone = 'UTC'")
        assert reading.execute("SELECT zone FROM plant").fetchall() == [("Europe/Amsterdam",)]
    assert plant.rows("SELECT zone FROM plant") == [("UTC",)]


def test_a_plant_cannot_read_other_files(plant, tmp_path):
    (tmp_path / "private.csv").write_text("a\n1\n")
    with pytest.raises(ClearwellError):
        plant.rows("FROM read_csv(?)", [str(tmp_path / "private.csv")])


def test_forecasts_come_back_as_issued(plant):
    def forecast(day, value):
        origin = pd.Timestamp(2025, 3, day, 12, tz=plant.clock.tz)
        times = (origin + pd.Timedelta(days=1),)
        why = Explanation((1.0,), (Contribution("pH", InputRole.OTHER_TAG, (value - 1,), since=origin),))
        return Forecast("TN", "mg/L", "auto", origin, 1.0, times, (value,), (0.0,), (9.0,), why)

    first, second, reissued = forecast(29, 2.0), forecast(30, 3.0), forecast(29, 4.0)
    for issued in (first, second, reissued):
        add_forecast(plant, 1, issued, plant.clock.now())

    assert FORECASTS.latest(plant, 1) == reissued
    assert FORECASTS.latest(plant, 1, origin=second.origin) == second
    assert ESTIMATES.latest(plant, 1) is None
    points = FORECASTS.points(plant, 1, first.origin, second.origin)
    assert points["forecast"].tolist() == [4.0, 3.0]
    assert points["time"].tolist() == [first.times[0], second.times[0]]
