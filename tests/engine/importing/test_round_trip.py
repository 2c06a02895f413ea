import pytest

from tests.engine.importing.exports import read
from tests.engine.importing.random_exports import write_random_export


@pytest.mark.parametrize("seed", range(120))
def test_random_table_in_a_random_layout_is_read_back(tmp_path, seed):
    path, expected = write_random_export(tmp_path, seed)
    found = {
        (one.tag.name, one.tag.unit): [
            (row.time.tz_localize(None), row.value, row.qualifier) for row in one.readings.itertuples()
        ]
        for one in read(path).tags
    }
    assert found == expected
