import pytest

from engine.domain.progress import Progress
from engine.workflows.ingest.importing import ImportOptions, import_files
from tests.engine.importing.exports import values


def export(heading, cells):
    return f"Time,{heading}\n" + "".join(f"2025-03-01 {hour:02}:00,{cell}\n" for hour, cell in enumerate(cells.split()))


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("Conductivity (uS/cm)", "8800 9400 9999 9999 9999 9400", "8800 9400 9999? 9999? 9999? 9400"),
        ("Conductivity (uS/cm)", "9950 9999 10040 9999 9970", "9950 9999 10040 9999 9970"),
        ("Conductivity (uS/cm)", "510 9999 505", "510 9999! 505"),
        ("Conductivity (uS/cm)", "9999", "9999?"),
        ("Conductivity (uS/cm)", "9999 9999", "9999? 9999?"),
        ("Turbidity (NTU)", "4 >9999 5", "4 >9999 5"),
        ("TN (mg/L)", "9999", "9999!"),
        ("DO (mg/L)", "7.4 999999999 7.6", "7.4 999999999! 7.6"),
        ("气温(℃)", "3 2 1 -1 -2", "3 2 1 -1 -2"),
        ("气温(℃)", "0.8 0.3 -1 -2 -2 -1 0.2", "0.8 0.3 -1 -2 -2 -1 0.2"),
        ("气温(℃)", "-1", "-1?"),
        ("气温(℃)", "-1 -2", "-1? -2?"),
        ("Air temperature (C)", "24 25 -1 25", "24 25 -1! 25"),
        ("水温(℃)", "1.1 1 -2 1", "1.1 1 -2? 1"),
        ("NH3-N (mg/L)", "0.5 -0.01 6 -1 -1 6", "0.5 -0.01 6 -1! -1! 6"),
        ("NH3-N (mg/L)", "-1", "-1!"),
        ("DO (mg/L)", "-0.8 -0.9 -1 -0.9", "-0.8 -0.9 -1? -0.9"),
        ("Iron (mg/L)", "0.2 -1 0.3", "0.2 -1! 0.3"),
        ("AIT-7", "0.2 -1 0.3", "0.2 -1? 0.3"),
        ("Flow (m3/h)", "500 -1 520", "500 -1! 520"),
        ("ORP (mV)", "-120 -99 -60 -1 35", "-120 -99 -60 -1 35"),
        ("Flow (m3/h)", "-7900 -7999 -8100", "-7900 -7999 -8100"),
        ("Flow (m3/h)", "500 -9999 3.4E+38 520", "500 520"),
        ("Flow (m3/h)", "500 3.4E+38", "500"),
        ("TN (mg/L)", "8 -99 -999 9", "8 9"),
        ("pH", "7.1 9999 7.2", "7.1 7.2"),
    ],
)
def test_only_what_cannot_be_a_reading_is_left_out(text, heading, cells, expected):
    assert list(values(text(export(heading, cells))).values()) == [expected]


def test_the_import_says_what_it_marked(text):
    assert any("marked" in note and "1 (-1)" in note for note in text(export("TN (mg/L)", "8 -1 9")).notes)


def test_a_code_that_comes_again_among_more_readings_is_no_correction(workspace, tmp_path):
    for cells in ("9999 " * 8, "9999 " * 8 + "510 505"):
        (tmp_path / "log.csv").write_text(export("Conductivity (uS/cm)", cells))
        summary = import_files(workspace, [tmp_path / "log.csv"], ImportOptions(), Progress())
    assert (summary.added, summary.corrected) == (2, 0)
