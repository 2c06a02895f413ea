"""Lab sheets, LIMS exports and operating reports."""

from datetime import date, datetime

import pytest

from engine.domain.errors import ClearwellError, NeedsAnswerError
from engine.domain.measurements.tags import Place
from tests.engine.importing.exports import times, values

DAYS = [date(2025, 3, day) for day in (3, 10, 17)]


def test_spellings_of_results_outside_the_limits(text):
    cells = ["ND", "<0.05", "0.05L", "未检出", "< 0.04", "＜0.04", ">200", "0.3 J", "0.2", "ND (0.02)", "not sampled"]
    file = text("Date,NH3-N\n" + "".join(f"2025-03-{day:02},{cell}\n" for day, cell in enumerate(cells, 1)))
    assert values(file) == {"NH3-N": "<0.05 <0.05 <0.05 <0.05 <0.04 <0.04 >200 0.3? 0.2 <0.02"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Date,TP\n2025-03-01,ND\n2025-03-02,未检出\n", {"TP": "<0 <0"}),
        ("Date,Analyte,Result\n2025-03-01,TP,ND\n2025-03-02,TP,<LOQ\n", {"TP": "<0 <0"}),
        ("Date,TN,Atrazine\n2025-03-01,8,ND\n2025-03-02,9,ND\n", {"TN": "8 9", "Atrazine": "<0 <0"}),
    ],
)
def test_a_tag_in_which_nothing_was_ever_detected_is_kept(text, content, expected):
    assert values(text(content)) == expected


def test_a_trailing_minus_is_a_negative_and_brackets_are_asked_about(text):
    content = "Date,ORP\n2025-03-01,{}\n2025-03-02,{}\n"
    assert values(text(content.format("1.5-", "120 -"))) == {"ORP": "-1.5 -120"}
    content = content.format("(1.5)", "2.5")
    with pytest.raises(NeedsAnswerError, match="brackets"):
        text(content)
    read = [values(text(content, brackets=answer))["ORP"] for answer in ("negative", "uncertain", "below")]
    assert read == ["-1.5 2.5", "1.5? 2.5", "<1.5 2.5"]


def test_below_an_unstated_limit_is_reported_and_can_be_answered(text):
    content = "Date,TP\n2025-03-01,ND\n2025-03-02,0.4\n"
    assert "limit:TP" in text(content).notes[0]
    assert values(text(content)) == {"TP": "<0 0.4"}
    assert values(text(content, **{"limit:TP": "0.01"})) == {"TP": "<0.01 0.4"}


@pytest.mark.parametrize(
    "rows",
    [
        [["Date", None, "TN", None, "TP"], [None, 8, "<", 0.1], ["<", 0.5, None, 0.3]],
        [["Date", "TN", None, "TP", None], [8, None, 0.1, "<"], [0.5, "<", 0.3]],
        [["Date", "Qual", "TN", "Qual", "TP"], ["=", 8, "<", 0.1], ["<", 0.5, "=", 0.3]],
        [["Date", "TN", "TN flag", "TP", "TP flag"], [8, None, 0.1, "U"], [0.5, "U", 0.3]],
        [["Date", "RMK", "TN", "RMK", "TP"], [None, 8, "<", 0.1], ["<", 0.5, None, 0.3]],
    ],
)
def test_marks_in_their_own_column_on_either_side(workbook, rows):
    file = workbook([rows[0], [DAYS[0], *rows[1]], [DAYS[1], *rows[2]]])
    assert values(file) == {"TN": "8 <0.5", "TP": "<0.1 0.3"}


def test_lone_column_of_marks_goes_with_the_low_result(workbook):
    file = workbook([["Date", "TN", None, "TP"], [DAYS[0], 9, "<", 0.1], [DAYS[1], 8, None, 0.3]])
    assert values(file) == {"TN": "9 8", "TP": "<0.1 0.3"}


def test_lims_sites_units_and_checks(text):
    file = text("""
        Lab ID,Date Analyzed,Date Sampled,Time Sampled,Sample Point,Parameter,Result,Flag,Unit,RL,QC Type
        A1,2025-03-05,2025-03-03,08:30,Outfall 001,Ammonia as N,0.4,,mg/L,0.1,
        A2,2025-03-05,2025-03-03,08:30,Outfall 001,Ammonia as N,0.5,,mg/L,0.1,Duplicate
        A3,2025-03-05,2025-03-03,08:00,Headworks,Ammonia as N,31,,mg/L,0.1,
        A4,2025-03-05,2025-03-03,08:00,Field Blank,Ammonia as N,ND,U,mg/L,0.1,
        A5,2025-03-12,2025-03-10,08:30,Outfall 001,Ammonia as N,ND,,ug/L,100,
        A6,2025-03-12,2025-03-10,08:30,Outfall 001,Ammonia as N,12,,lbs/day,,
        A7-MS,2025-03-12,2025-03-10,08:00,Headworks,Ammonia as N,55,,mg/L,0.1,
        A8,2025-03-19,2025-03-17,08:30,Outfall 001,Ammonia as N,0.3,J,mg/L,0.1,
        """)
    assert {one.tag.name: one.tag.unit for one in file.tags} == {
        "Outfall 001 Ammonia as N (mg/L)": "mg/L",
        "Outfall 001 Ammonia as N (lb/d)": "lb/d",
        "Headworks Ammonia as N": "mg/L",
    }
    assert list(values(file).values()) == ["0.4 <0.1 0.3?", "12", "31"]
    assert times(file)[0] == "2025-03-03 08:30:00"


def test_sample_names_that_repeat_are_places(text):
    file = text("""
        样品名称,采样日期,分析日期,检测项目,检测结果,单位
        进水,2025/3/3,2025/3/4,总氮,40,mg/L
        出水,2025/3/3,2025/3/4,总氮,9,mg/L
        出水平行样,2025/3/3,2025/3/4,总氮,9.2,mg/L
        空白,2025/3/3,2025/3/4,总氮,0.05L,mg/L
        出水,2025/3/4,2025/3/5,总氮,8,mg/L
        """)
    assert values(file) == {"进水 总氮 (mg/L)": "40", "出水 总氮 (mg/L)": "9 8"}
    assert [(one.tag.place, one.tag.site) for one in file.tags] == [(Place.INLET, ""), (Place.OUTLET, "")]


def test_dates_across(workbook):
    file = workbook(
        [
            ["Weekly results"],
            ["Parameter", "Method", "Unit", "MDL", *DAYS],
            ["Total nitrogen", "SM 4500", "mg/L", 0.5, 8, "ND", 9],
            ["Total phosphorus", "EPA 365.1", "µg/L", 10, "<20", 150, None],
            ["pH", "Probe", None, None, 7, 7.1, 7.2],
        ]
    )
    assert values(file) == {
        "Total nitrogen (mg/L)": "8 <0.5 9",
        "Total phosphorus (µg/L)": "<20 150",
        "pH": "7 7.1 7.2",
    }
    assert times(file) == list(map(str, DAYS))


def test_samples_across_with_sites_and_marks(workbook):
    file = workbook(
        [
            ["Sample ID", None, "S1", None, "S2", None, "S3", None, "S4", None],
            ["Location", None, "Influent", None, "Effluent", None, "Effluent", None, "Field blank", None],
            ["Date sampled", None, DAYS[0], None, DAYS[0], None, DAYS[1], None, DAYS[1], None],
            ["Date analysed", None, DAYS[1], None, DAYS[1], None, DAYS[2], None, DAYS[2], None],
            ["Analyte", "Units", "Result", "Q", "Result", "Q", "Result", "Q", "Result", "Q"],
            ["TN", "mg/L", 40, None, 9, None, 0.5, "U", 0.5, "U"],
            ["TP", "mg/L", 5, None, 0.1, "<", 0.3, None, 0.1, "<"],
        ]
    )
    assert values(file) == {
        "Influent TN (mg/L)": "40",
        "Influent TP (mg/L)": "5",
        "Effluent TN (mg/L)": "9 <0.5",
        "Effluent TP (mg/L)": "<0.1 0.3",
    }
    assert times(file) == [str(DAYS[0])]


def test_sites_down_and_dates_across(workbook):
    file = workbook(
        [
            ["Site", "Parameter", *DAYS[:2]],
            ["North", "TN (mg/L)", 1, 2],
            ["North", "TP (mg/L)", 3, 4],
            ["South", "TN (mg/L)", 5, 6],
        ]
    )
    assert values(file) == {"North TN (mg/L)": "1 2", "North TP (mg/L)": "3 4", "South TN (mg/L)": "5 6"}
    assert [one.tag.site for one in file.tags] == ["North", "North", "South"]


def _month(title, first):
    return [
        [title],
        ["日期", "进水", None, "出水", None, "备注"],
        [None, "COD", "总氮", "COD", "总氮"],
        [None, "mg/L", "mg/L", "mg/L", "mg/L"],
        ["标准值", None, None, 50, 15],
        [1, 300, 40, 20, first, "雨"],
        [28, 310, 41, 21, first + 1],
        [31],
        ["平均", 305, 40.5, 20.5, 9.5],
    ]


def test_sheet_a_month_with_merged_headers(workbook):
    sheets = {"说明": [["仅供参考"]], "12月": _month("2024年12月运行月报", 9), "2月": _month("2025年2月运行月报", 7)}
    file = workbook(sheets, merged=["A1:F1", "A2:A4", "B2:C2", "D2:E2", "F2:F4"])
    assert values(file)["出水 总氮 (mg/L)"] == "9 10 7 8"
    assert list(values(file)) == ["进水 COD (mg/L)", "进水 总氮 (mg/L)", "出水 COD (mg/L)", "出水 总氮 (mg/L)"]
    assert times(file) == ["2024-12-01", "2024-12-28", "2025-02-01", "2025-02-28"]


def test_months_named_only_by_their_sheets_need_a_year(workbook):
    sheets = {name: [["Day", "TN"], [1, 8], [2, 9]] for name in ("Dec", "Jan")}
    with pytest.raises(NeedsAnswerError, match="year"):
        workbook(sheets)
    assert times(workbook(sheets, year="2024")) == ["2024-12-01", "2024-12-02", "2025-01-01", "2025-01-02"]


@pytest.mark.parametrize(
    ("sheet", "title"),
    [
        ("Mar 2025", ["Operating report"]),
        ("Mar-25", ["Operating report"]),
        ("2025-03", ["Operating report"]),
        ("202503", ["Operating report"]),
        ("Report", ["Month:", datetime(2025, 3, 1)]),
        ("Report", ["Month:", "March", "Year:", 2025]),
        ("Report", ["Period 01/03/2025 to 31/03/2025"]),
        ("Report", ["March 2025", None, "Printed 2 April 2025"]),
    ],
)
def test_month_of_day_numbers(workbook, sheet, title):
    assert times(workbook({sheet: [title, [], ["Date", "TN"], [1, 8], [2, 9]]})) == ["2025-03-01", "2025-03-02"]


def test_months_stacked_on_one_sheet(text):
    file = text("January 2025\nDay,TN\n1,8\n2,9\nAverage,8.5\n\nFebruary 2025\nDay,TN\n1,6\n2,7\n")
    assert times(file) == ["2025-01-01", "2025-01-02", "2025-02-01", "2025-02-02"]


def test_day_numbers_across(workbook):
    file = workbook([["March 2025"], ["Day", 1, 2, 3, "Average"], ["TN", 8, 9, 10, 9], ["TP", 1, 2, 3, 2]])
    assert values(file) == {"TN": "8 9 10", "TP": "1 2 3"}


def test_hours_under_the_date_of_a_daily_sheet(text):
    file = text("Daily log 2025-03-04\nTime,DO\n22:00,2\n23:00,3\n00:00,4\n")
    assert times(file) == ["2025-03-04 22:00:00", "2025-03-04 23:00:00", "2025-03-05 00:00:00"]


def _sheet(*numbers):
    return [["Date", "TN"], *([day, number] for day, number in zip(DAYS, numbers, strict=True) if number)]


@pytest.mark.parametrize("names", [("Influent", "Effluent"), ("Sheet1", "Sheet2"), ("Line 1", "Line 2")])
def test_sheets_with_the_same_headings_and_times_are_different_places(workbook, names):
    file = workbook({names[0]: _sheet(40, 41, 42), names[1]: _sheet(8, 9, 10)})
    assert values(file) == {f"{names[0]} TN": "40 41 42", f"{names[1]} TN": "8 9 10"}


def test_places_sampled_on_different_days_stay_apart(workbook):
    file = workbook({"North": _sheet(40, None, 42), "South": _sheet(None, 9, None)})
    assert values(file) == {"North TN": "40 42", "South TN": "9"}


def test_sheets_that_overlap_and_agree_are_one(workbook):
    assert values(workbook({"Sheet1": _sheet(1, 2, None), "Sheet2": _sheet(None, 2, 3)})) == {"TN": "1 2 3"}


def test_titled_tables_on_one_sheet(workbook):
    file = workbook([["Influent"], *_sheet(40, 41, 42), [], ["Effluent"], *_sheet(8, 9, 10)])
    assert values(file) == {"Influent TN": "40 41 42", "Effluent TN": "8 9 10"}


def test_titled_tables_side_by_side(workbook):
    rows = [[*left, None, *right] for left, right in zip(_sheet(40, 41, 42), _sheet(8, 9, 10), strict=True)]
    file = workbook([["Influent", None, None, "Effluent"], *rows])
    assert values(file) == {"Influent TN": "40 41 42", "Effluent TN": "8 9 10"}


def test_merged_site_holds_down_its_range_but_an_error_cell_does_not(workbook):
    rows = [["Site", "Date", "TN"], ["A", DAYS[0], 1], [None, DAYS[1], "#N/A"], [None, DAYS[2], 3], ["B", DAYS[0], 4]]
    assert values(workbook(rows, merged=["A2:A4"])) == {"A TN": "1 3", "B TN": "4"}


def test_one_heading_in_two_units(text):
    file = text("Time,DO (mg/L),DO (%),T (°C),T (°F),TN,TN\n2025-03-04 00:00,8,95,10,50,1,2\n")
    assert [(one.tag.name, one.tag.parameter) for one in file.tags] == [
        ("DO (mg/L)", "DO"),
        ("DO (%)", "DOsat"),
        ("T (°C)", "temperature"),
        ("T (°F)", "temperature"),
        ("TN", "TN"),
        ("TN (2)", "TN"),
    ]


def test_the_operator_corrects_header_row_time_column_and_sheet(workbook):
    rows = [["Entered", "Taken", "TN"], ["x", "y", "lab B"], [DAYS[1], DAYS[0], 8]]
    file = workbook({"One": rows, "Two": _sheet(1, 2, 3)}, sheet="One", header_row="1", time_column="A")
    assert list(values(file).values()) == ["8"]
    assert times(file) == [str(DAYS[1])]


def test_public_archive_with_its_own_words(text):
    file = text(
        "ActivityTypeCode,ActivityStartDate,MonitoringLocationIdentifier,ResultDetectionConditionText,"
        "CharacteristicName,ResultSampleFractionText,ResultMeasureValue,ResultMeasure/MeasureUnitCode,"
        "DetectionQuantitationLimitMeasure/MeasureValue\n"
        "Sample-Routine,2025-03-03,R1,,Phosphorus,Total,0.2,mg/l as P,0.01\n"
        "Sample-Routine,2025-03-03,R1,Not Detected,Phosphorus,Dissolved,,,0.01\n"
        "Quality Control Sample-Field Blank,2025-03-04,R1,,Phosphorus,Total,0.01,mg/l as P,0.01\n"
        "Sample-Routine,2025-03-10,R1,,Phosphorus,Dissolved,0.1,mg/l as P,0.01\n"
    )
    assert values(file) == {"Phosphorus Total (mg/L)": "0.2", "Phosphorus Dissolved (mg/L)": "<0.01 0.1"}


def test_sample_types_that_are_places(text):
    file = text("Date,Sample Type,Test,Result\n2025-03-03,Influent,TN,40\n2025-03-04,Effluent,TN,8\n")
    assert values(file) == {"Influent TN": "40", "Effluent TN": "8"}


def test_months_as_columns_are_refused(text):
    with pytest.raises(ClearwellError, match="columns are months"):
        text("Day,Jan,Feb\n1,8,9\n2,7,6\n", month="2025-01")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("above", {"TN": "1 2 3 4 5"}), ("skip", {"TN": "1"}), ("ignore", {"TN": "1 2 3 4 5"})],
)
def test_site_that_is_written_once_is_asked_about(text, answer, expected):
    content = "Site,Date,TN\nNorth" + "".join(f",2025-03-0{day},{day}\n" for day in range(1, 6))
    with pytest.raises(NeedsAnswerError, match='leave "Site" empty'):
        text(content)
    file = text(content, unnamed_rows=answer)
    assert (values(file), file.tags[0].tag.site) == (expected, "" if answer == "ignore" else "North")
