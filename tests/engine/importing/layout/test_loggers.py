"""The exports of loggers, sondes and monitoring stations."""

import pytest

from engine.domain.errors import NeedsAnswerError
from engine.importing.rows.skips import SkipReason
from tests.engine.importing.exports import times, values


def test_four_header_lines_and_gap_codes(text):
    file = text("""
        "TOA5","Weir","CR300","1","OS7","CPU:weir.cr3","99","Hourly"
        "TIMESTAMP","RECORD","DO_Avg","Wind_Max","Wind_TMx","Level"
        "TS","RN","mg/L","m/s","","m"
        "","","Avg","Max","TMx","Smp"
        "2024-01-01 01:00:00",0,-7999,3,"2024-01-01 00:12:00",7999
        "2024-01-01 02:00:00",1,8.5,"NAN","2024-01-01 01:40:00",1.2
        "2024-01-01 03:00:00",2,8.6,4,"2024-01-01 02:05:00",-9999
        """)
    assert values(file) == {"DO_Avg (mg/L)": "8.5 8.6", "Wind_Max (m/s)": "3 4", "Level (m)": "7999! 1.2"}
    assert times(file, 2) == ["2024-01-01 01:00:00", "2024-01-01 02:00:00"]


def test_true_7999_among_its_like_is_kept(text):
    file = text("Date,MLSS\n2025-03-01,7950\n2025-03-02,7999\n2025-03-03,7800\n")
    assert values(file) == {"MLSS": "7950 7999 7800"}


def test_preamble_that_looks_like_readings(text):
    file = text("""
        Logger,Model 7,Firmware,Rev
        Started,2025-03-01 08:00,Interval,600
        Calibration,2025-02-27 10:00,Slope,1.02

        #,"Date Time, GMT+08:00","Temp, °F (LGR S/N: 7)",Coupler Attached (LGR S/N: 7),Stopped
        1,2025-03-04 08:00,50.5,,
        2,2025-03-04 08:05,,Logged,
        3,2025-03-04 08:10,51,,
        """)
    assert values(file) == {"Temp (°F)": "50.5 51"}
    assert times(file) == ["2025-03-04 00:00:00", "2025-03-04 00:10:00"]


def test_event_rows_are_no_headers(text):
    file = text("""
        Time,DO
        2025-03-04 00:00,8
        Probe cleaned,by night shift
        2025-03-04 01:00,Power loss 12 s
        2025-03-04 02:00,9
        """)
    assert values(file) == {"DO": "8 9"}
    assert [(skip.first, skip.reason) for skip in file.skips] == [(2, SkipReason.NO_TABLE), (3, SkipReason.NO_VALUE)]


def test_header_blocks_that_repeat_and_change(text):
    file = text("""
        Date,Time,Temp,DO
        ,,°C,mg/L
        2025-03-04,00:00,10,8
        Date,Time,Temp,DO
        ,,°C,mg/L
        2025-03-04,01:00,11,9
        Log restarted
        Date,Time,DO,pH,Temp
        ,,ug/L,,°F
        2025-03-04,02:00,9500,7.1,53.6
        """)
    assert values(file) == {"Temp (°C)": "10 11 12", "DO (mg/L)": "8 9 9.5", "pH": "7.1"}


def test_units_row_that_states_the_date_order(text):
    file = text("""
        Date,Time,Temp,SpCond,pH,ODO%
        M/D/Y,hh:mm:ss,C,mS/cm,,%
        --------,--------,----,----,----,----
        03/04/25,08:00:00,10.1,0.512,7.2,95
        """)
    assert values(file) == {"Temp (°C)": "10.1", "SpCond (mS/cm)": "0.512", "pH": "7.2", "ODO (%)": "95"}
    assert times(file) == ["2025-03-04 08:00:00"]


def test_unix_time_beside_its_written_forms(text):
    file = text("""
        Unix Timestamp, UTC_Date_&_Time, Pacific Standard Time, Battery, Dissolved Oxygen
        (Second), (none), (none), (Volt), (mg/l)
        1741075200, 2025-03-04 08:00:00, 2025-03-04 00:00:00, 3.5, 9.1
        1741075800, 2025-03-04 08:10:00, 2025-03-04 00:10:00, 3.5, 9.2
        """)
    assert values(file) == {"Battery (V)": "3.5 3.5", "Dissolved Oxygen (mg/L)": "9.1 9.2"}
    assert times(file) == ["2025-03-04 08:00:00", "2025-03-04 08:10:00"]


def test_comments_a_format_row_and_a_zone_column(text):
    file = text("""
        # Provisional data, retrieved 2025-03-10 09:00:00 EDT
        agency_cd\tsite_no\tdatetime\ttz_cd\t7_00300\t7_00300_cd\t8_00010\t8_00010_cd
        5s\t15s\t20d\t6s\t14n\t10s\t14n\t10s
        USGS\t0100\t2025-03-09 01:45\tEST\t11.2\tP\t4.0\tP:e
        USGS\t0100\t2025-03-09 03:00\tEDT\tEqp\tP\t4.1\tA
        """)
    assert values(file) == {"7_00300": "11.2", "8_00010": "4? 4.1"}
    assert times(file, 1) == ["2025-03-09 06:45:00", "2025-03-09 07:00:00"]


STATIONS = """
    省份,断面名称,监测时间,水质类别,水温(℃),pH(无量纲),总氮(mg/L),藻密度(cells/L),站点情况
    甲省,上游,12-31 20:00,Ⅱ,4.1,7.9,1.2,-1,正常
    甲省,下游,12-31 20:00,Ⅲ,-2,-2,-2,-2,正常
    甲省,上游,01-01 00:00,Ⅱ,4.0,7.8,1.3,*,维护
    甲省,下游,01-01 00:00,Ⅲ,5.2,--,2.4,150,正常
    """


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig"])
def test_chinese_stations_across_new_year(text, encoding):
    file = text(STATIONS, encoding, year="2023")
    assert values(file) == {
        "上游 水温 (°C)": "4.1 4!",
        "上游 pH": "7.9 7.8!",
        "上游 总氮 (mg/L)": "1.2 1.3!",
        "上游 藻密度 (cells/L)": "-1?",
        "下游 水温 (°C)": "-2! 5.2",
        "下游 pH": "-2!",
        "下游 总氮 (mg/L)": "-2! 2.4",
        "下游 藻密度 (cells/L)": "-2! 150",
    }
    assert times(file) == ["2023-12-31 20:00:00", "2024-01-01 00:00:00"]


def test_only_the_chosen_sites_are_kept(text):
    file = text(STATIONS, year="2023", sites="下游")
    assert {one.tag.site for one in file.tags} == {"下游"}
    assert file.sites == ("上游", "下游")
    assert SkipReason.SITE_LEFT_OUT in {skip.reason for skip in file.skips}


def test_rare_gbk_characters_are_read_or_asked_for_and_never_garbled(text):
    content = "断面名称,监测时间,总氮\n浐灞镕,2025-03-04 00:00,1.2\n"
    with pytest.raises(NeedsAnswerError, match="encoding"):
        text(content, "gbk")


def test_middle_dot_of_gbk_in_a_unit(text):
    assert values(text("监测时间,总氮(mg·L-1),溶解氧\n2025-03-04 00:00,1.2,8\n", "gbk")) == {
        "总氮 (mg/L)": "1.2",
        "溶解氧": "8",
    }


def test_western_code_page(text):
    assert values(text("Zeit;Chl µg/l;Trübung\n2025-03-04 00:00;1,5;3\n", "cp1252")) == {
        "Chl (µg/L)": "1.5",
        "Trübung": "3",
    }
