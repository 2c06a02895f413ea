"""The exports of SCADA systems and historians."""

from datetime import datetime

import pytest

from engine.domain.errors import NeedsAnswerError
from engine.importing.rows.skips import SkipReason
from tests.engine.importing.exports import times, values


def test_wincc_log_that_wraps(text):
    file = text(
        """
        "VarName";"TimeString";"VarValue";"Validity";"Time_ms"
        "Zulauf\\Q";"06.05.2024 02:00:00";1,25E+03;1;45418083333,3333
        "$RT_OFF$";"06.05.2024 02:30:00";0;2;45418104166,6667
        "Zulauf\\Q";"06.05.2024 00:00:00";1210,5;1;45418000000
        "Zulauf\\Q";"06.05.2024 01:00:00";1210,5;0;45418041666,6667
        "$RT_COUNT$";3;;;
        """,
        "utf-16",
    )
    assert values(file) == {"Zulauf\\Q": "1210.5 1210.5! 1250"}
    assert times(file)[0] == "2024-05-06 00:00:00"
    assert [skip.reason for skip in file.skips] == [SkipReason.NOT_A_TAG] * 2


def _long(headings, *codes):
    rows = [f"2025-03-04 0{hour}:00,FIT_1,{hour + 1},{code}" for hour, code in enumerate(codes)]
    return "\n".join([f"DateTime,TagName,Value,{headings}", *rows, ""])


@pytest.mark.parametrize(
    ("headings", "codes", "expected"),
    [
        ("Quality,QualityDetail", ("0,192", "1,24", "16,64"), "1 2! 3?"),
        ("Quality,OPCQuality", ("0,192", "0,192", "1,0"), "1 2 3!"),
        ("Quality", (192, 0, 64), "1 2! 3?"),
        ("Quality", (192, 257, 516), "1 2? 3!"),
        ("Status", (192, 24, 216), "1 2! 3"),
        ("Quality", ("Good", "Bad_NotConnected", "Uncertain (last usable)"), "1 2! 3?"),
        ("Status", ("Good, Non-Specific", "Bad", ""), "1 2! 3"),
    ],
)
def test_quality_schemes(text, headings, codes, expected):
    quoted = [f'"{code}"' if "Good," in str(code) else code for code in codes]
    assert values(text(_long(headings, *quoted))) == {"FIT_1": expected}


@pytest.mark.parametrize("codes", [(0, 0, 1), (0, 0, 0), (100, 0, 100), ("G", "X", "G")])
def test_quality_scheme_that_cannot_be_told_is_asked(text, codes):
    with pytest.raises(NeedsAnswerError, match="quality"):
        text(_long("Quality", *codes))


def test_answered_quality_codes(text):
    assert values(text(_long("Quality", 0, 1, 0), **{"quality:0": "bad", "quality:1": "good"})) == {"FIT_1": "1! 2 3!"}


def test_quality_column_for_each_tag(text):
    file = text("""
        Time,TN,TN Quality,DO,DO Quality,Pump status
        2025-03-04 00:00,8,192,2,0,1
        2025-03-04 01:00,9,0,3,192,0
        """)
    assert values(file) == {"TN": "8 9!", "DO": "2! 3", "Pump status": "1 0"}


def test_stopped_pump_says_nothing_of_other_tags(text):
    file = text("Time,TN,Pump status\n2025-03-04 00:00,8,Fault\n2025-03-04 01:00,9,OK\n")
    assert values(file) == {"TN": "8 9"}


def test_proficy_rows_on_change_keep_their_zeros(text):
    file = text("""
        Tagname,TimeStamp,Value
        FIX.AI_7.F_CV,7/19/2023 11:59:57 PM,2.4
        FIX.AI_7.F_CV,7/20/2023 12:00:02 AM,0
        FIX.AI_7.F_CV,7/20/2023 12:00:09 PM,2.5
        """)
    assert values(file) == {"FIX.AI_7.F_CV": "2.4 0 2.5"}
    assert times(file) == ["2023-07-19 23:59:57", "2023-07-20 00:00:02", "2023-07-20 12:00:09"]


def _hour(hour):
    return datetime(2025, 3, 4, hour)


@pytest.mark.parametrize(
    "header",
    [
        [[_hour(0), "Outlet TN", "Tank DO"], [_hour(9), "mg/L", "mg/L"]],
        [["Start", _hour(0)], ["End", _hour(9)], [], [None, "Outlet TN", "Tank DO"], [None, "mg/L", "mg/L"]],
        [[None, "AI_1", "AI_2"], [_hour(0), "Outlet TN", "Tank DO"], [_hour(9), "mg/L", "mg/L"]],
        [["Tag", "AI_1", "AI_2"], ["Descriptor", "Outlet TN", "Tank DO"], ["Units", "mg/L", "mg/L"]],
    ],
)
def test_datalink_headers_and_states(workbook, header):
    rows = [[_hour(1), "Pt Created", "Shutdown"], [_hour(2), 8.5, "[-11059] No Good Data"], [_hour(3), "Err 42", 2.5]]
    assert values(workbook(header + rows)) == {"Outlet TN (mg/L)": "8.5", "Tank DO (mg/L)": "2.5"}


@pytest.mark.parametrize(
    "header",
    [
        [["TN", None, None, "DO", None]],
        [["TN", None, None, "DO", None], ["Timestamp", "Value", None, "Timestamp", "Value"]],
        [["Time", "TN", None, "Time", "DO"]],
        [["TN Time", "TN", None, "DO Time", "DO"]],
        [[None, "TN", None, None, "DO"], ["Number of Values:", 2, None, "Number of Values:", 3]],
    ],
)
def test_time_column_for_each_tag(workbook, header):
    rows = [[_hour(1), 8, None, _hour(2), 2], [_hour(4), 9, None, _hour(3), 3], [None, None, None, _hour(5), 4]]
    file = workbook(header + rows)
    assert values(file) == {"TN": "8 9", "DO": "2 3 4"}
    assert times(file, 1) == [str(_hour(hour)) for hour in (2, 3, 5)]


def test_citect_date_and_time_apart(text):
    file = text("""
        Date\tTime\tMilliseconds\tAIT01_PV\tAIT02_PV
        25/03/2025\t23:59:00\t0\t1.5\t0.0
        26/03/2025\t00:00:00\t0\t1.6\t7.0
        """)
    assert values(file) == {"AIT01_PV": "1.5 1.6", "AIT02_PV": "0 7"}


def test_file_for_each_tag_is_named_by_the_file(text):
    file = text("Timestamp,Value\n2025-03-04 00:00,8\n2025-03-04 01:00,9\n", name="Outlet_TN_2025-03-04.csv")
    assert values(file) == {"Outlet TN": "8 9"}


def test_long_table_under_unknown_headings(text):
    file = text("""
        When,Kanal,Zahl
        2025-03-04 00:00,K1,8
        2025-03-04 00:00,K2,2
        2025-03-04 01:00,K1,9
        2025-03-04 01:00,K2,3
        """)
    assert values(file) == {"K1 Zahl": "8 9", "K2 Zahl": "2 3"}


def test_analyser_newest_first_with_a_copied_column(text):
    file = text("""
        序号,监测时间,总氮(mg/L),总氮标记,氨氮(mg/L),氨氮标记
        1,2025-03-04 02:00:00,9.101,N,9.101,N
        2,2025-03-04 01:00:00,9.102,M,9.102,N
        3,2025-03-04 00:00:00,8.4,N,8.4,D
        """)
    assert values(file) == {"总氮 (mg/L)": "8.4 9.102! 9.101", "氨氮 (mg/L)": "8.4! 9.102 9.101"}
