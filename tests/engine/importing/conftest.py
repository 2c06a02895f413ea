import pytest

from engine.importing import cores
from engine.importing.cells import byte_cells
from engine.importing.formats import bulk_text, delimited
from tests.engine.importing.exports import read, write_text, write_workbook


@pytest.fixture
def as_if_large(monkeypatch):
    """A few hundred rows take the paths of millions."""
    monkeypatch.setattr(cores, "BLOCK", 97)
    monkeypatch.setattr(byte_cells, "_SAMPLE", 10)
    monkeypatch.setattr(byte_cells, "_STRETCH", 7)
    monkeypatch.setattr(byte_cells, "_MOST_INDEXED", 300)
    monkeypatch.setattr(bulk_text, "_PIECE_BYTES", 2000)
    monkeypatch.setattr(delimited, "_SMALL_BYTES", 5000)


@pytest.fixture
def text(tmp_path):
    """Reads a text export."""
    return lambda content, encoding="utf-8", name="export.csv", **answers: read(
        write_text(tmp_path / name, content, encoding), **answers
    )


@pytest.fixture
def workbook(tmp_path):
    """Reads a workbook, given as its rows or as rows by sheet."""

    def read_sheets(sheets, merged=(), **answers):
        sheets = sheets if isinstance(sheets, dict) else {"Sheet1": sheets}
        return read(write_workbook(tmp_path / "export.xlsx", sheets, merged), **answers)

    return read_sheets
