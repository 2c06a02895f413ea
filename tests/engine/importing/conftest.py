import pytest

from tests.engine.importing.exports import read, write_text, write_workbook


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
