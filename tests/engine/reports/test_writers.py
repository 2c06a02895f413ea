from datetime import date, datetime
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from pypdf import PdfReader

from engine.domain.forecasts import Side
from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.limits import LimitLine
from engine.reports.document import (
    Banner,
    Document,
    MarkedCell,
    ReportChart,
    ReportColumn,
    ReportTable,
    Section,
    SignatureLines,
)
from engine.reports.writers.axes import value_ticks
from engine.reports.writers.formats import render
from tests.report_files import pdf_pages, sheet_rows

AWKWARD = ["=1+1", "#N/A", "<b>bold</b> &amp; <img src='x.png'/>", "'a/b:[c]?*", "出水总氮偏高，已通知王堃"]
START = pd.Timestamp("2025-03-04")


def chart(values, name="TN", limits=(1.0,)):
    readings = pd.Series(values, pd.date_range(START, periods=len(values), freq="h"), float)
    lines = tuple(LimitLine(value, Side.ABOVE, name) for value in limits)
    return ReportChart(name, name, START, START + pd.Timedelta(days=1), readings, limits=lines)


def written(suffix, *sections, text="Report"):
    return BytesIO(render(Document(text, text, text, sections), suffix, Progress()))


def everywhere(text):
    return Section(text, (text, ReportTable(text, (ReportColumn(text, 60),), ((text,),)), chart([1, 2], text)))


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text_in_a_workbook(text):
    file = written(".xlsx", everywhere(text), everywhere(text), text=text)

    cells = [cell for sheet in load_workbook(file) for row in sheet for cell in row if cell.value is not None]
    assert {cell.data_type for cell in cells} == {"s", "n", "d"}
    assert next(iter(sheet_rows(file).values())) == [(text,)] * 8
    assert len(set(load_workbook(file).sheetnames)) == 4


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text_in_a_pdf(text):
    [page] = pdf_pages(written(".pdf", everywhere(text), text=text))

    # Notice; title and subtitle, twice; section, text, table title, heading, cell; the chart's unit and limit.
    assert page.count(text) == 12


@pytest.mark.parametrize("character", ["\ufffe", "\uffff", "\ud800", "\x0b"])
def test_a_character_that_xml_cannot_hold_leaves_a_valid_workbook(character):
    file = written(".xlsx", everywhere(f"T{character}N"), text=f"T{character}N")

    archive = ZipFile(file)
    for name in archive.namelist():
        ElementTree.fromstring(archive.read(name))
    assert sheet_rows(file)["T N"] == [("T N",)] * 8


def test_a_breach_is_marked_without_colour_and_stays_a_number():
    table = ReportTable("", (ReportColumn("Result"),), ((MarkedCell(15.004, AlarmKind.MEASURED, 5),), (14.0,)))

    *_, (breach,), (sound,) = load_workbook(written(".xlsx", Section("TN", (table,)))).active
    [page] = pdf_pages(written(".pdf", Section("TN", (table,))))

    assert (breach.value, breach.number_format, breach.font.bold) == (15.004, '"▲ "0.000', True)
    assert (sound.number_format, sound.fill.fill_type) == ("0.0", None)
    assert "Result ▲ 15.004 14.0" in page


def test_a_crowded_verdict_and_its_line_to_sign_stay_on_one_page_and_no_date_is_broken():
    columns = (ReportColumn("Exceedances", 3), ReportColumn("Limit", 200))
    table = ReportTable("", columns, ((date(2025, 3, 4), "at most 10 mg/L as a mean " * 9),) * 30)
    blocks = (Banner("In breach", AlarmKind.MEASURED), table, SignatureLines("True", ("Name", "Signature")))

    [page] = pdf_pages(written(".pdf", Section("Verdict", blocks, fits_page=True)))

    assert (page.count("2025-03-04"), "Exceedances" in page, "Signature" in page) == (30, True, True)


def test_each_page_tells_how_many_there_are():
    pages = pdf_pages(written(".pdf", Section("One", ("text",)), Section("Two", ("text",), starts_page=True)))

    assert ["Page 1 of 2" in pages[0], "Page 2 of 2" in pages[1]] == [True, True]


def test_the_pdf_carries_the_font_for_its_chinese():
    [page] = PdfReader(written(".pdf", everywhere("总氮"))).pages
    fonts = [font.get_object() for font in page["/Resources"]["/Font"].values()]

    assert any("/FontFile2" in font["/FontDescriptor"] for font in fonts if "MicroHei" in font["/BaseFont"])


def test_a_workbook_has_real_dates_on_the_plants_clock_real_numbers_and_a_native_chart():
    row = (pd.Timestamp("2025-03-04 08:00", tz="Asia/Shanghai"), 1.23456, 7, "bell\a")
    table = ReportTable("", tuple(ReportColumn(name) for name in "abcd"), (row,))

    file = written(".xlsx", Section("TN", (table, chart([0.8, np.nan, 1.2]))))

    assert sheet_rows(file)["TN"][-1] == (datetime(2025, 3, 4, 8), 1.23456, 7, "bell ")
    assert [row[1:] for row in sheet_rows(file)["Data for TN"][-3:]] == [(0.8,), (), (1.2,)]
    assert "'Data for TN'!$B$12:$B$14" in ZipFile(file).read("xl/charts/chart1.xml").decode()


def test_long_tables_and_a_comment_longer_than_a_page_lose_nothing():
    rows = (*((f"row{number}.",) for number in range(450)), ("word " * 3000,))

    text = " ".join(
        pdf_pages(written(".pdf", Section("Alarms", (ReportTable("", (ReportColumn("Comment", 40),), rows),))))
    )

    assert all(f"row{number}." in text for number in range(450))
    assert text.count("word") == 3000


@pytest.mark.parametrize("values", [[0, 0], [7.5, 7.5], [-3, 2], [1e-9, 2e-9], [0.81, 0.84], [1e6, 1e6 + 1], [0, 1e30]])
@pytest.mark.parametrize("limits", [(), (1.0,)])
def test_the_value_axis_takes_in_the_readings_and_the_limit(values, limits):
    ticks = value_ticks(chart(values, limits=limits))

    assert 3 <= len(set(ticks)) == len(ticks) <= 10
    assert ticks[0] <= min([*values, *limits]) <= max([*values, *limits]) < ticks[-1]
