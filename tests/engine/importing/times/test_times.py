from datetime import date, datetime, time, timedelta

import pytest

from engine.domain.errors import ClearwellError, NeedsAnswerError
from tests.engine.importing.exports import times, values


def _column(*stamps, heading="Time"):
    return f"{heading};TN\n" + "".join(f"{stamp};{number}\n" for number, stamp in enumerate(stamps, 1))


@pytest.mark.parametrize(
    "stamp",
    [
        "2025-03-14 15:30",
        "2025-03-14T15:30:00Z",
        "2025-03-14T23:30:00.000+08:00",
        "2025-03-14 10:30:00 -0500",
        "2025/3/14 15:30:00",
        "2025.03.14 15.30",
        "14.03.2025 15:30",
        "14/03/2025, 15:30",
        "3/14/2025 3:30 PM",
        "03/14/2025 03:30:00 p.m.",
        "14-Mar-25 15:30:00",
        "14MAR2025:15:30:00",
        "14 March 2025 15:30",
        "14. März 2025 15:30 Uhr",
        "Friday, March 14, 2025 3:30 PM",
        "March 14th, 2025 at 3:30pm",
        "Fri Mar 14 16:30:00 CET 2025",
        "Fri, 14 Mar 2025 15:30:00 GMT",
        "2025年3月14日 15:30",
        "2025年03月14日15时30分",
        "2025/3/14 下午 3:30:00",
        "2025/3/14 星期五 15:30",
        "15:30 14/03/2025",
        "20250314T153000",
        "20250314 15:30",
        "202503141530",
        "20250314153000",
        "45730.645833",
        "45730,6458",
        "1741966200",
        "1741966200000",
        "2025-03-14 15:29:59.997",
    ],
)
def test_spellings(text, stamp):
    assert times(text(_column(stamp))) == ["2025-03-14 15:30:00"]


@pytest.mark.parametrize(
    "content",
    [
        "Date,Time,TN\n2025-03-14,15:30,1\n",
        "Time,Date,TN\n3:30:00 PM,14/03/2025,1\n",
        "Date,Time,TN\n20250314,1530,1\n",
        "Date,Time,TN\n2025-03-14 00:00:00,15:30,1\n",
        "Date,Time,TN\n45730,0.6458333,1\n",
        "Year,Month,Day,Hour,Minute,TN\n2025,3,14,15,30,1\n",
        "年,月,日,时间,TN\n2025,3,14,15:30,1\n",
        "Date,Zeit am Ort,TN\n2025-03-14,15:30,1\n",
    ],
)
def test_time_in_several_columns(text, content):
    file = text(content)
    assert (times(file), values(file)) == (["2025-03-14 15:30:00"], {"TN": "1"})


def test_workbook_dates_and_times(workbook):
    day = date(2025, 3, 4)
    file = workbook([["Date", "Time", "TN"], [day, time(0), 1], [None, time(8, 30), 2], [day, timedelta(hours=24), 3]])
    assert times(file) == ["2025-03-04 00:00:00", "2025-03-04 08:30:00", "2025-03-05 00:00:00"]


def test_24_00_is_the_next_midnight(text):
    assert times(text(_column("2025-12-31 23:00", "2025-12-31 24:00")))[1] == "2026-01-01 00:00:00"


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        (("2025-03-04", "2025-03-05"), ["2025-03-04", "2025-03-05"]),
        (("2025-03-04 12:00", "2025-03-05 12:00"), ["2025-03-04 12:00:00", "2025-03-05 12:00:00"]),
        (("2025-03-04", "2025-03-11 09:00"), ["2025-03-04", "2025-03-11 09:00:00"]),
        (("2025-03-04", "2025-03-04 01:00"), ["2025-03-04 00:00:00", "2025-03-04 01:00:00"]),
        (("Jan-25", "Feb-25", "Mar-25"), ["2025-01-01", "2025-02-01", "2025-03-01"]),
        (("2025-01", "2025-02"), ["2025-01-01", "2025-02-01"]),
    ],
)
def test_date_only(text, stamps, expected):
    assert times(text(_column(*stamps))) == expected


def _every_six_hours(spelling, days=2):
    return [f"{datetime(2025, 3, 4) + timedelta(hours=6 * step):{spelling}}" for step in range(4 * days)]


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "%y-%m-%d %H:%M", "%d-%m-%y %H:%M"])
def test_sequence_that_is_regular_in_one_order(text, spelling):
    assert times(text(_column(*_every_six_hours(spelling)))) == _every_six_hours("%Y-%m-%d %H:%M:%S")


@pytest.mark.parametrize(
    "stamps",
    [
        ("03/04/2025 08:00", "03/04/2025 09:00"),
        ("01/03/2025", "02/03/2025", "03/03/2025", "04/03/2025"),
        ("01/03/2025 08:00", "01/03/2025 09:00", "01/04/2025 08:00", "01/04/2025 09:00"),
        ("05/01/2025", "12/01/2025", "02/02/2025", "09/02/2025"),
    ],
)
def test_order_that_the_file_leaves_open_is_asked(text, stamps):
    with pytest.raises(NeedsAnswerError, match="day or the month"):
        text(_column(*stamps))


def test_heading_settles_the_order(text):
    assert times(text(_column("03/04/2025", heading="Date (dd/mm/yyyy)"))) == ["2025-04-03"]
    assert times(text(_column("03/04/2025", heading="Date MM/DD/YYYY"))) == ["2025-03-04"]


def test_answer_leaves_iso_dates_alone(text):
    assert times(text(_column("2025-03-04"), date_order="dmy")) == ["2025-03-04"]


def test_another_sheet_settles_the_order(workbook):
    file = workbook({"Sheet1": [["Date", "TN"], ["03/04/2025", 1]], "Sheet2": [["Date", "TN"], ["13/04/2025", 2]]})
    assert times(file) == ["2025-04-03", "2025-04-13"]


def test_column_with_both_orders_is_refused(text):
    with pytest.raises(ClearwellError, match="one order"):
        text(_column("13/01/2025", "14/01/2025", "01/15/2025"))


def test_dates_that_a_spreadsheet_half_converted_are_refused(workbook):
    days = [date(2025, 10, 3), date(2025, 11, 3), date(2025, 12, 3), "13/03/2025", "14/03/2025"]
    with pytest.raises(ClearwellError, match="swapped day and month"):
        workbook([["Date", "TN"], *([day, 1] for day in days)])


def test_year_is_that_of_the_earliest_reading_when_newest_come_first(text):
    stamps = [f"{month:02}-15 08:00" for month in (3, 1, 11, 9, 7, 5)]
    read = times(text(_column(*stamps), year="2023"))
    assert (read[0], read[-1]) == ("2023-05-15 08:00:00", "2024-03-15 08:00:00")


@pytest.mark.parametrize("step", [1, -1])
def test_repeated_autumn_hour(text, step):
    clocks = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"]
    rows = [f"2024-10-27 {clock};{number}\n" for number, clock in enumerate(clocks, 1)]
    file = text("Time;TN\n" + "".join(rows[::step]), zone="Europe/Berlin")
    assert values(file) == {"TN": "1 2 3 4 5 6"}
    assert [stamp[-6:] for stamp in times(file)] == ["+02:00"] * 3 + ["+01:00"] * 3


def test_repeated_hour_in_a_plant_with_no_zone_keeps_both_passes(text):
    file = text(_column("2024-10-27 02:00", "2024-10-27 02:00", "2024-10-27 03:00"), zone=None)
    assert values(file) == {"TN": "1 2 3"}
    assert file.skips == ()


def test_skipped_spring_hour(text):
    content = _column("2025-03-30 01:30", "2025-03-30 02:30", "2025-03-30 03:30")
    with pytest.raises(NeedsAnswerError, match="clock change"):
        text(content, zone="Europe/Berlin")
    assert times(text(content, zone="Europe/Berlin", clock="standard"))[2] == "2025-03-30 04:30:00+02:00"
    assert values(text(content, zone="Europe/Berlin", clock="local")) == {"TN": "1 3"}


def test_stated_offset_in_a_plant_with_no_zone_stays_as_written(text):
    assert times(text(_column("2025-03-04T08:00+08:00"), zone=None)) == ["2025-03-04 08:00:00"]


def test_twelve_hour_clock_without_am_and_pm_is_asked(text):
    stamps = [f"2025-03-04 {hour % 12 or 12}:00" for hour in range(24)]
    with pytest.raises(NeedsAnswerError, match="also that of another value"):
        text(_column(*stamps))


@pytest.mark.parametrize(
    "content",
    [
        "Date,Time,TN\n2025-03-04,23:45 - 00:00,1\n",
        "Time,TN\n2025-03-04 23~24,1\n",
        "Start time,End time,TN\n2025-03-04 23:00,2025-03-05 00:00,1\n",
    ],
)
def test_period_counts_at_its_end(text, content):
    assert times(text(content)) == ["2025-03-05 00:00:00"]


def test_digits_in_the_order_that_the_heading_states(text):
    assert times(text("Date,Time,TN\nMMDDYY,HHMMSS,mg/L\n051306,104500,1\n")) == ["2006-05-13 10:45:00"]


def test_unreadable_times_of_day_are_not_dropped_silently(text):
    with pytest.raises(ClearwellError, match="8h to 9h"):
        text("Date,Time,TN\n2025-03-04,8h to 9h,1\n2025-03-05,8h to 9h,2\n")
