from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.measurements.tags import Place
from engine.domain.progress import Progress
from engine.domain.watching.limits import Basis, Calendar, Level, Limit, NonDetects, Season, Statistic
from engine.reports.periods import NamedPeriod, calendar_period
from engine.workflows.alarms.handling import acknowledge, alarm_history
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.derived import derive_load
from engine.workflows.data.exclusions import exclude_period
from engine.workflows.data.tags import save_tag
from engine.workflows.data.watches import find_tag
from engine.workflows.logbook.notes import add_note
from engine.workflows.permits.compliance import compliance
from engine.workflows.permits.outlooks import period_outlooks
from engine.workflows.plants.opening import create_plant
from engine.workflows.reports.compliance_data import usual_limits
from engine.workflows.reports.saving import save_report
from tests.alarm_plant import HOUR, AlarmPlant, at
from tests.report_files import pdf_pages, save_named_report, sheet_rows

RESULTS = """Date,TN (mg/L),BOD (mg/L),Flow (m3/d)
2025-02-12,8,4,1000
2025-02-19,9,5,1100
2025-02-26,10,6,1200
2025-03-05,12,<2,1000
2025-03-12,9,25.004,2000
2025-03-19,11,7,1500
2025-03-26,13,5,1000
2025-04-02,30,6,900
"""


@pytest.fixture
def plant(workspace):
    """It has weekly results until 2 April 2025, which was yesterday."""
    plant = AlarmPlant(workspace)
    plant.import_csv(RESULTS, now=31 * 24 + 8)
    return plant


@pytest.fixture
def limit(plant, workspace):
    def add(tag, value, **settings):
        return set_limit(workspace, Limit(find_tag(workspace, tag).id, Side.ABOVE, (Level(value),), **settings), "Wei")

    return add


@pytest.fixture
def report(workspace, tmp_path):
    def save(period="2025-03", **choices):
        out, chosen = tmp_path / "report.xlsx", calendar_period(pd.Period(period), workspace.clock.tz)
        save_report(workspace, chosen, [out], Progress(), **choices)
        return sheet_rows(out)

    return save


def verdicts(sheets):
    return [row[3:] for row in sheets["Verdict"] if isinstance(row[0], int)]


def test_last_months_report_can_be_filed(plant, limit, workspace, report, tmp_path):
    derive_load(workspace, "TN load", find_tag(workspace, "TN").id, find_tag(workspace, "Flow").id)
    limit("TN", 10, averaging=Calendar.YEAR)
    limit("TN load", 500, averaging=Calendar.MONTH, statistic=Statistic.TOTAL)
    limit("BOD", 25)
    plant.check()
    bod = next(each.alarm for each in alarm_history(workspace) if each.alarm.condition.subject == "BOD")
    acknowledge(workspace, [bod.id], "Wei", "Storm overflow")
    add_note(workspace, "Blower 2 tripped", "Ana", at(200))
    add_note(workspace, "Said in April", "Ana", at(30 * 24))

    save_named_report(workspace, NamedPeriod.LAST_MONTH, tmp_path / "r.pdf", Progress())

    sheets, (first, *others) = report(), pdf_pages(tmp_path / "r.pdf")
    # April's 30 mg/L plays no part in the year as it stood in March.
    assert verdicts(sheets) == [
        ("Mean, 2025, so far", pytest.approx(72 / 7), "mg/L", 7, 0, "◆ Beyond so far"),
        ("Total, March 2025", pytest.approx((12 + 18 + 16.5 + 13) / 4 * 31), "kg", 4, 0, "Compliant"),
        ("Highest reading, 2025-03-12", 25.004, "mg/L", 4, 1, "▲ In breach"),
    ]
    for words in ("compliance report, March 2025", "▲ In breach: 1 of 3 limits.", "▲ 25.004", "Signature"):
        assert words in first
    assert sheets["Daily figures"][8] == (datetime(2025, 3, 5), 12, 12, 1000, "< 2.00")
    assert sheets["Exceedances"][-2][:4] == (3, "BOD", "2025-03-12", 25.004)
    text = " ".join(others)
    for words in (
        "Storm overflow",
        "Blower 2 tripped",
        "14.875 kg a day × 31 days = 461.125 kg",
        "There were no gaps.",
    ):
        assert words in text
    assert "Said in April" not in text


def test_days_between_weekly_samples_are_no_fault_but_a_month_without_results_is(limit, report):
    limit("BOD", 30)
    limit("TN", 20, averaging=Calendar.MONTH)

    assert [row[-1] for row in verdicts(report())] == ["Compliant", "Compliant"]
    january, quarter = report("2025-01"), report("2025Q1")
    assert [row[-1] for row in verdicts(january) + verdicts(quarter)] == ["■ Incomplete"] * 4
    assert ("■ Incomplete: 2 of 2 limits.",) in january["Verdict"]
    assert "Gaps. BOD, TN: no result from 2025-01-01 to 2025-02-11" in quarter["Exceedances"][-1][0]


def test_a_week_is_reported_in_the_month_of_its_last_day(limit, report):
    limit("TN", 20, averaging=Calendar.WEEK, week_starts=6)

    assert verdicts(report())[0][:2] == ("Mean, 2025-03-23 to 2025-03-29 (worst of 5)", 13)
    assert (datetime(2025, 2, 26), 10) in report()["Daily figures"]
    assert verdicts(report("2025-04"))[0][1] == 30


def test_only_limits_in_force_and_chosen_are_shown_and_it_says_so(limit, report):
    old = limit("TN", 15, averaging=Calendar.MONTH, applies_until=date(2025, 2, 28))
    bod = limit("BOD", 12, averaging=Calendar.MONTH, non_detects=NonDetects.ZERO)

    assert [row[1] for row in verdicts(report())] == [pytest.approx(37.004 / 4)]
    assert ("Limits of this plant that were not chosen for this report: 1.",) in report(limit_ids=[bod.id])["Verdict"]
    assert ("■ No limit was in force in this period.",) in report(limit_ids=[old.id])["Verdict"]
    with pytest.raises(ClearwellError, match="no limit 99"):
        report(limit_ids=[99])


def test_a_plant_without_limits_is_told_to_set_them(plant, report):
    with pytest.raises(ClearwellError, match="Set the permit's limits first"):
        report()


def test_an_online_signal_shows_its_spell_its_thin_day_and_its_coverage(workspace, report):
    plant = AlarmPlant(workspace)
    plant.deliver(-48, [8 + hour % 5 / 10 + 4 * (hour in (30, 31)) for hour in range(58)])
    set_limit(workspace, Limit(plant.tag.id, Side.ABOVE, (Level(11),)), "Wei")
    plant.check(24 * 40)

    sheets = report()

    assert sheets["Exceedances"][-2][2].startswith("2025-03-02\n06:00 – ")
    assert sheets["Exceedances"][-1] == ("Gaps. TN: readings for 7 % of the time.",)


def test_every_kind_of_limit_is_reported_as_the_permit_judges_it_and_has_an_outlook(tmp_path):
    times = pd.date_range("2025-01-01", "2025-04-10 11:00", freq="h", tz="Europe/Berlin", name="Time")
    table = pd.DataFrame(np.random.default_rng(0).normal([10, 50, 900], [1, 5, 50], (len(times), 3)), times).round(2)
    with create_plant(tmp_path / "works.clearwell", "Europe/Berlin") as workspace:
        plant = AlarmPlant(workspace)
        plant.import_csv(table.to_csv(header=["TN (mg/L)", "Inlet (mg/L)", "Flow (m3/d)"]), now=38 * 24 + 9.5)
        tn, inlet, flow = (find_tag(workspace, name).id for name in ("TN", "Inlet", "Flow"))
        high, month = Limit(tn, Side.ABOVE, (Level(10.2),)), Calendar.MONTH
        for each in (
            replace(high, averaging=8 * HOUR, day_starts=6 * HOUR),
            replace(high, averaging=24 * HOUR, flow_tag_id=flow),
            replace(high, averaging=Calendar.WEEK, statistic=Statistic.GEOMEAN, day_starts=8 * HOUR),
            replace(high, averaging=Calendar.YEAR, statistic=Statistic.FAILURES, season=Season(2, 10)),
            Limit(tn, Side.BELOW, (Level(80),), "%", averaging=month, influent_tag_id=inlet),
            Limit(flow, Side.ABOVE, (Level(2e5),), averaging=Calendar.ROLLING_YEAR, statistic=Statistic.TOTAL),
        ):
            set_limit(workspace, each, "Wei")
        plant.check()
        march = calendar_period(pd.Period("2025-03"), workspace.clock.tz)

        save_report(workspace, march, [tmp_path / "march.xlsx"], Progress())
        save_named_report(workspace, NamedPeriod.THIS_MONTH, tmp_path / "april.pdf", Progress())

        judged = [record for record in compliance(workspace, march.start, march.end, Progress()) if record.periods]
        outlooks = period_outlooks(workspace).values()
    rows = [row for row in verdicts(sheet_rows(tmp_path / "march.xlsx")) if "so far" not in row[0]]
    assert [row[-2] for row in rows] == [sum(each.exceedances for each in record.periods) for record in judged]
    first_day = next(
        row for row in sheet_rows(tmp_path / "march.xlsx")["Daily figures"] if row[0] == datetime(2025, 3, 1)
    )
    assert first_day[1] == pytest.approx(table[0]["2025-03-01 06:00":][:24].to_numpy().reshape(3, 8).mean(axis=1).max())
    assert "April 2025, so far" in pdf_pages(tmp_path / "april.pdf")[0]
    assert [each.lower <= each.expected <= each.upper for each in outlooks] == [True] * 6


def test_a_sample_with_no_flow_is_listed_and_keeps_a_daily_load_from_complying(plant, limit, workspace, report):
    plant.import_csv("Date,TN (mg/L)\n2025-03-14,40\n")
    derive_load(workspace, "TN load", find_tag(workspace, "TN").id, find_tag(workspace, "Flow").id)
    limit("TN load", 30)
    sheets = report()
    assert "Incomplete" in verdicts(sheets)[0][-1]
    assert any("40.0 mg/L has no flow for its day." in row for rows in sheets.values() for row in rows)


def test_a_filing_holds_the_permits_limits_and_not_those_that_only_run_the_plant(plant, limit, workspace, report):
    def reported():
        return [row[0] for row in report()["Verdict"] if isinstance(row[0], int)], [
            each.id for _, each in usual_limits(workspace)
        ]

    save_tag(workspace, replace(find_tag(workspace, "Flow"), place=Place.PROCESS))
    pump = limit("Flow", 1800)
    assert reported() == ([1], [pump.id])  # with no permit, it is all that there is to report
    permit = [limit("TN", 15, basis=Basis.PERMIT, averaging=24 * HOUR), limit("TN", 20), limit("BOD", 25)]
    limit("TN", 12)
    assert reported() == ([1, 2, 3], [each.id for each in permit])


def test_a_filing_for_a_load_names_what_was_excluded_from_its_concentration(plant, limit, workspace, report):
    derive_load(workspace, "TN load", find_tag(workspace, "TN").id, find_tag(workspace, "Flow").id)
    limit("TN load", 15, averaging=Calendar.MONTH)
    exclude_period(workspace, [find_tag(workspace, "TN")], "2025-03-12", "2025-03-12", "Bottle broken", "Wei")
    assert ("TN", "Excluded: Bottle broken") in [(row[0], row[-1]) for row in report()["Exceedances"]]
