"""A failure's cause is found whatever language the system reports it in."""

import errno
import os
import tempfile

import duckdb
import pytest

from engine.domain.errors import DamagedPlantError, PlantFileError, PlantInUseError
from engine.plant.database.connection import explained_failures
from engine.plant.file import PlantFile

IN_CHINESE = duckdb.IOException("IO Error: Could not write file: 磁盘空间不足。")
UNDECODABLE = UnicodeDecodeError("utf-8", "系统找不到指定的路径。".encode("gbk"), 0, 1, "invalid start byte")


@pytest.mark.parametrize("failure", [IN_CHINESE, UNDECODABLE])
@pytest.mark.parametrize(
    ("cause", "said"), [(errno.ENOSPC, "is full"), (errno.EACCES, "read-only"), (errno.ENAMETOOLONG, "too long")]
)
def test_the_system_is_asked_for_the_cause(tmp_path, monkeypatch, failure, cause, said):
    def refuse(**_):
        raise OSError(cause, os.strerror(cause))

    monkeypatch.setattr(tempfile, "NamedTemporaryFile", refuse)
    with pytest.raises(PlantFileError, match=said) as refusal, explained_failures(tmp_path / "a.clearwell"):
        raise failure
    assert not isinstance(refusal.value, DamagedPlantError)


def test_a_name_too_long_for_its_lock_and_log_is_named_as_such(tmp_path):
    PlantFile.create(tmp_path / "a.clearwell").close()
    long = (tmp_path / "a.clearwell").rename(tmp_path / f"{'a' * 244}.clearwell")
    with pytest.raises(PlantFileError, match="too long"):
        PlantFile.open(long)


def test_a_plant_in_use_is_known_from_a_message_in_the_code_page(tmp_path):
    said = "IO Error: Cannot open file: 另一个程序正在使用此文件。\nFile is already open in clearwellw.exe".encode(
        "gbk"
    )
    with pytest.raises(PlantInUseError), explained_failures(tmp_path / "a.clearwell"):
        raise UnicodeDecodeError("utf-8", said, 28, 29, "invalid start byte")
