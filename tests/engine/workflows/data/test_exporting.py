import codecs

import pandas as pd
import pytest

from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.plant.readings import load_readings
from engine.plant.tags import add_tags
from engine.workflows.data.exporting import export_readings
from engine.workflows.data.watches import list_tags
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.ingest.lab_results import enter_result, store_typed_readings
from engine.workflows.plants.opening import create_plant


def contents(workspace):
    return {tag.label: load_readings(workspace.plant, tag).to_dict("list") for tag in list_tags(workspace)}


@pytest.mark.parametrize("zone", ["America/St_Johns", None])
def test_an_export_gives_the_same_readings_in_a_new_plant(tmp_path, zone):
    out = tmp_path / "out.csv"
    with create_plant(tmp_path / "a.clearwell", zone) as first, create_plant(tmp_path / "b.clearwell", zone) as second:
        online, lab = add_tags(first.plant, [Tag('Outlet, "east"', "mg/L"), Tag("总磷", "µg/L")])
        times = pd.date_range("2024-11-02", periods=60, freq="h", tz=first.clock.tz)
        store_typed_readings(first, online, make_readings(times, pd.RangeIndex(60) / 8, quality=[0, 1, 2] * 20))
        for sampled, result in [
            ("2024-11-02", "<5"),
            ("2024-11-02", "7"),
            ("2024-11-04 00:00", "8"),
            ("2024-11-05", ">9"),
        ]:
            enter_result(first, lab.id, sampled, result, further_sample=True)
        export_readings(first, out, Progress())
        import_files(second, [out], ImportOptions(), Progress())
        assert contents(second) == contents(first)
    assert out.read_bytes().startswith(codecs.BOM_UTF8 + b"time,tag,value,unit,qualifier,quality,date_only\n")
