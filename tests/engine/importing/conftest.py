import pytest

from engine.importing.formats import csv_columns
from tests.engine.importing.exports import read, write_text, write_workbook


@pytest.fixture
def small_chunks(monkeypatch):
    """A few hundred rows of text are parsed in several chunks."""
    monkeypatch.setattr(csv_columns, "_FIRST_CHUNK_LENGTH", 5000)
    monkeypatch.setattr(csv_columns, "_CHUNK_LENGTH", 2000)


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
