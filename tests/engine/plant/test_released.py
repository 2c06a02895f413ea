"""A plant saved by any release opens, whole, in this one."""

import gc
import json
import lzma
import pkgutil
from importlib import import_module

import pytest

import engine.workflows
from engine.domain.progress import Progress
from engine.plant.connection import connect
from engine.plant.file import write_ahead_log
from engine.plant.records import Records
from engine.plant.schema import MIGRATIONS
from engine.workflows.monitoring import refit_models
from engine.workflows.overview import load_overview
from engine.workflows.plants import open_plant
from tests.engine.plant.released import VERSIONS, contents


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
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


def test_it_holds_what_was_saved(old, version):
    assert contents(old) == json.loads((VERSIONS / f"{version}.json").read_bytes())


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS)))
def test_an_upgrade_that_reached_only_the_log_is_whole(version, tmp_path):
    path = unpacked(version, tmp_path)
    with connect(path) as connection:
        connection.execute("PRAGMA disable_checkpoint_on_shutdown")
        steps = "".join(MIGRATIONS[version:])
        connection.execute(f"BEGIN; {steps} UPDATE plant SET format_version = {len(MIGRATIONS)}; COMMIT")
    assert write_ahead_log(path).stat().st_size
    with open_plant(path) as workspace:
        assert contents(workspace) == json.loads((VERSIONS / f"{version}.json").read_bytes())


def test_every_kind_of_record_can_be_read(old):
    for module in pkgutil.iter_modules(engine.workflows.__path__, "engine.workflows."):
        import_module(module.name)
    readers = {each.kind: each for each in gc.get_objects() if type(each) is Records}
    for kind, count in old.plant.rows("SELECT kind, count(*) FROM records WHERE kind != 'counter' GROUP BY kind"):
        assert len(readers[kind].all(old.plant)) == count


def test_it_goes_on_forecasting(old):
    issued = []
    refit_models(old, Progress(lambda update: issued.append(update.partial)))
    forecasts = [status.trend.forecast for status in load_overview(old).watched]
    assert len(forecasts) == 2
    assert all(forecast in issued for forecast in forecasts)
