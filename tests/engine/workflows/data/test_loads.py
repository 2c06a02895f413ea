"""A load is a concentration times the flow that carried it. The expected figures are worked by hand or with pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import Qualifier, make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.quantities.flows import cubic_metres_per_day
from engine.domain.quantities.rates import amount_per_day
from engine.domain.watching.alarms import Cause, Status
from engine.domain.watching.limits import Calendar, NonDetects
from engine.permits.figures import Verdict
from engine.permits.periods import DAY
from engine.plant.tags import add_tags
from engine.workflows.data.derived import derive_formula, derive_load, derive_sum
from engine.workflows.data.exclusions import exclude_period
from engine.workflows.data.flagging import flagged_readings
from engine.workflows.data.merges import merge_tags, separate_tags
from engine.workflows.data.tags import save_tag
from engine.workflows.data.watches import find_tag, list_tags
from engine.workflows.ingest.lab_results import enter_result, store_typed_readings
from engine.workflows.permits.compliance import compliance, period_results
from engine.workflows.plants.opening import create_plant
from tests.alarm_plant import at
from tests.engine.alarms.made import noisy
from tests.engine.workflows.alarms.test_status import Works

LAB = "Date,TN (mg/L),Flow (MGD)\n2025-03-03,10,2\n2025-03-10,12,2.5\n2025-03-17,<2,5\n"


def load_of(workspace, concentration="TN", unit="kg/d"):
    return derive_load(workspace, "Load", find_tag(workspace, concentration).id, find_tag(workspace, "Flow").id, unit)


def values(workspace):
    return flagged_readings(workspace, find_tag(workspace, "Load"))["value"].tolist()


@pytest.mark.parametrize(
    ("unit", "volume"),
    [
        *[("m³/h", 24), ("L/s", 86.4), ("cfs", 2446.58), ("MGD", 3785.41), ("gpm", 5.45099), ("MIGD", 4546.09)],
        *[("MLD", 1000), ("ML/d", 1000), ("万m³/d", 1e4), ("万吨/日", 1e4), ("t/h", 24), ("10³ m³/d", 1000)],
        *[("m3 (dag)", 1), ("gal per day", 0.00378541), ("kL/d", 1), ("ac-ft/d", 1233.48)],
        *[("mL/d", None), ("mg/d", None), ("m³", None), ("%", None), ("", None), ("scfm", None)],
    ],
)
def test_units_of_flow(unit, volume):
    assert cubic_metres_per_day(unit) == (volume and pytest.approx(volume, rel=1e-5))


def test_a_us_load_takes_the_permits_factor_and_a_non_detect_stays_one(workspace, load):
    load(LAB)
    readings = flagged_readings(workspace, load_of(workspace, unit="lb/d"))
    assert readings["value"].tolist() == pytest.approx([166.8, 250.2, 83.4])
    assert readings["qualifier"].tolist() == [Qualifier.EXACT, Qualifier.EXACT, Qualifier.BELOW]
    assert readings["at_least"].tolist() == pytest.approx([166.8, 250.2, 0])


def test_a_load_of_a_sum_keeps_the_bounds_of_its_non_detects(workspace, load):
    tags = load("Date,TKN (mg/L),NO3-N (mg/L),Flow (m3/d)\n2025-03-03,<1,8,2000\n2025-03-04,2,>20,1000\n")
    derive_sum(workspace, "TN", [tags["TKN"].id, tags["NO3-N"].id])
    readings = flagged_readings(workspace, load_of(workspace))
    assert readings[["at_least", "value", "at_most", "qualifier"]].values.tolist() == [[16, 17, 18, 0], [22, 22, 22, 1]]


@pytest.mark.parametrize(
    ("headings", "unit", "said"),
    [
        ("TN (mg/L),Flow", "kg/d", "Flow is not in a known unit of flow"),
        ("TN (mg/L),Flow (m3)", "kg/d", "not in a known unit of flow"),
        ("TN,Flow (L/s)", "kg/d", "needs a concentration"),
        ("TN (mg/L),Flow (L/s)", "mg/L", "not a unit of load"),
    ],
)
def test_a_load_in_unknown_units_is_refused(workspace, load, headings, unit, said):
    tags = load(f"Date,{headings}\n2025-03-03,10,2\n2025-03-04,12,3\n")
    with pytest.raises(ClearwellError, match=said):
        load_of(workspace, unit=unit)
    assert list_tags(workspace) == list(tags.values())


def test_a_load_follows_its_parts_units_and_merges(workspace, load):
    tags = load("Date,TN (mg/L),Flow (m3/d)\n2025-03-03,10,2000\n2025-03-04,12,1000\n")
    load_of(workspace)
    flow = save_tag(workspace, replace(tags["Flow"], unit="m3/h"))
    assert values(workspace) == [480, 288]
    with pytest.raises(ClearwellError, match="unit of flow"):
        save_tag(workspace, replace(flow, unit="%"))
    enter_result(workspace, "AIT-7 (mg/L)", "2025-03-05", "1")
    enter_result(workspace, flow.id, "2025-03-05", "1000")
    kept = merge_tags(workspace, find_tag(workspace, "AIT-7").id, tags["TN"].id, "Wei")
    assert values(workspace) == [480, 288, 24]
    separate_tags(workspace, kept.id, "Wei")
    assert values(workspace) == [480, 288]


def test_samples_take_the_mean_flow_of_their_day_across_a_clock_change(tmp_path):
    random = np.random.default_rng(1)
    times = pd.date_range("2025-10-23", "2025-10-29", freq="15min", tz="Europe/Berlin", inclusive="left")
    flow = pd.Series(random.uniform(300, 700, len(times)), times)
    results = pd.Series(random.uniform(5, 15, 6), times[36::97])
    with create_plant(tmp_path / "p.clearwell", "Europe/Berlin") as workspace:
        tags = add_tags(workspace.plant, [Tag("TN", "mg/L"), Tag("Flow", "m³/h")])
        for tag, series in zip(tags, (results, flow), strict=True):
            store_typed_readings(workspace, tag, make_readings(series.index, series))
        loads = flagged_readings(workspace, tag := load_of(workspace))
        daily = flow.resample("1D").mean()
        assert loads["value"].tolist() == pytest.approx(results.to_numpy() * daily.to_numpy() * 0.024)
        assert loads["time"].tolist() == daily.index.tolist()
        assert flagged_readings(workspace, tag, daily.index[3], daily.index[3])["value"].item() == loads["value"][3]


def test_an_analyser_takes_the_mean_flow_since_its_last_reading(workspace):
    works, flow = Works(workspace), np.random.default_rng(2).uniform(300, 700, 49).round()
    works.export(0, {"Flow (m3/h)": flow}, every=0.25)
    works.export(1, {"TN": (results := np.arange(12) % 3 + 8.0)})
    load_of(workspace)
    assert values(workspace) == pytest.approx(results * flow[1:].reshape(12, 4).mean(axis=1) * 0.024)


def test_a_days_load_is_judged_once_its_flow_is_in_and_doubted_if_much_is_missing(workspace):
    works = Works(workspace)
    works.export(0, {"Flow (m3/h)": noisy([500] * 60)})
    works.export(0, {"TN": [8, 9, 20, 7]}, every=24, dates=True, now=60)
    load_of(workspace)
    works.limit("Load", 200)
    assert (len(values(workspace)), works.breaches) == (2, [])
    works.export(60, {"Flow (m3/h)": noisy([500] * 12)})
    assert [alarm.condition.value for alarm in works.breaches] == [pytest.approx(240, rel=0.02)]
    works.export(84, {"Flow (m3/h)": noisy([500] * 12)})
    assert flagged_readings(workspace, works.find("Load"), at(72))["flags"].tolist() == [Flag.PARTIAL]
    assert works.statuses != [Status.OK]


def march_figure(workspace):
    [record] = compliance(workspace, at(-48), at(29 * 24), Progress())
    return record.periods[0].value


@pytest.mark.parametrize(
    ("rule", "counts_as"), [(NonDetects.ZERO, 0), (NonDetects.HALF, 41.7), (NonDetects.LIMIT, 83.4)]
)
def test_a_limits_rule_for_non_detects_applies_to_a_load(workspace, load, rule, counts_as):
    load(LAB)
    load_of(workspace, unit="lb/d")
    Works(workspace).limit("Load", 300, averaging=Calendar.MONTH, non_detects=NonDetects(rule))
    assert march_figure(workspace) == pytest.approx((166.8 + 250.2 + counts_as) / 3)


def test_a_months_load_takes_in_a_flow_that_comes_weeks_late(workspace):
    works = Works(workspace)
    works.export(0, {"TN": [30, 9, 8, 10]}, every=7 * 24, dates=True)
    works.export(23, {"Flow (m3/h)": noisy([500] * 24 * 30)})
    load_of(workspace)
    works.limit("Load", 150, averaging=Calendar.MONTH)
    assert march_figure(workspace) < 210
    works.export(0, {"Flow (m3/h)": noisy([2000] * 23)}, now=32 * 24)
    assert march_figure(workspace) == pytest.approx((30 * 1937.5 + 27 * 500) * 0.024 / 4, rel=0.02)
    assert [alarm.condition.value for alarm in works.breaches] == [pytest.approx(march_figure(workspace))]


def test_a_sample_with_no_flow_is_listed_as_left_out(workspace, load):
    load(f"{LAB}2025-03-24,30,\n")
    tag = load_of(workspace)
    Works(workspace).limit("Load", 300, averaging=Calendar.MONTH)
    [record] = compliance(workspace, at(-48), at(29 * 24), Progress())
    results = period_results(workspace, tag, record.periods[0])
    assert results.loc[~results["counts"], "remark"].tolist() == ["30.0 mg/L has no flow for its day."]


def march_verdict(workspace):
    return compliance(workspace, at(-48), at(29 * 24), Progress())[0].periods[0].verdict


@pytest.mark.parametrize("meter", [None, 0], ids=["a gap", "dead"])
def test_a_sample_whose_flow_is_missing_sounds_and_keeps_its_month_open_until_the_flow_is_given(workspace, meter):
    works, weekly = Works(workspace), {"every": 7 * 24, "dates": True}
    works.export(0, {"Flow (m3/h)": noisy([500] * 24 * 20)})
    works.export(0, {"TN": [8, 9, 8.5]}, now=20 * 24, **weekly)
    load_of(workspace)
    works.limit("Load", 150, averaging=Calendar.MONTH)
    works.export(20 * 24, {"Flow (m3/h)": [*noisy([500] * 23), *[meter] * 26, *noisy([500] * 23, 1)]})
    works.export(21 * 24, {"TN": [30]}, now=23 * 24, **weekly)
    assert (works.statuses, works.sounding) == ([Status.UNKNOWN], [Cause.NO_FLOW if meter is None else Cause.ZERO])
    works.export(23 * 24, {"Flow (m3/h)": noisy([500] * 24 * 8)})
    works.export(28 * 24, {"TN": [8]}, now=31 * 24, **weekly)
    assert march_verdict(workspace) == Verdict.INCOMPLETE
    enter_result(workspace, works.find("Flow").id, "2025-03-24", "500", further_sample=True)
    works.check()
    assert (march_verdict(workspace), len(works.breaches)) == (Verdict.BREACH, 1)


def test_a_sample_that_waits_for_its_flow_is_no_fault_and_an_excluded_one_is_not_waited_for(workspace):
    works = Works(workspace)
    works.export(0, {"Flow (m3/h)": noisy([500] * (24 * 28 + 12))})
    works.export(0, {"TN": [8, 9, 8.5, 8, 30]}, every=7 * 24, dates=True, now=24 * 28 + 12)
    load_of(workspace)
    works.limit("Load", 150, averaging=Calendar.MONTH)
    assert (works.statuses, works.alarms) == ([Status.OK], [])
    works.check(24 * 29 + 1)
    assert march_verdict(workspace) == Verdict.INCOMPLETE
    exclude_period(workspace, [works.find("TN")], "2025-03-31", "2025-03-31", "Wrong bottle", "Wei")
    assert march_verdict(workspace) == Verdict.COMPLIANT


def test_a_storm_that_holds_the_meter_at_its_top_stays_in_the_days_flow(workspace):
    works, flow = Works(workspace), np.array([*noisy([500] * 24 * 4), *[2000] * 29, *noisy([500] * 19, 1)])
    works.export(0, {"Flow (m3/h)": flow})
    works.export(5 * 24, {"TN": [10]}, dates=True)
    load_of(workspace)
    assert values(workspace) == pytest.approx([flow[-24:].mean() * 0.24], rel=1e-3)


def test_a_sample_does_not_hide_the_analyser_where_the_flow_is_known_by_the_day(workspace):
    works = Works(workspace)
    works.export(0, {"Flow (m3/d)": [1000, 1000, 1000]}, every=24, dates=True)
    works.export(0, {"TN": noisy([8] * 24 + [28] * 24 + [8] * 24)})
    for day, result in (("2025-03-04", "9"), ("2025-03-05", "12")):
        enter_result(workspace, works.find("TN").id, day, result, further_sample=True)
    load_of(workspace)
    assert values(workspace) == pytest.approx([8, 28, 12], rel=0.03)


def test_a_sum_of_a_sample_and_an_online_signal_is_one_sample(workspace):
    works = Works(workspace)
    works.export(0, {"NO3-N": noisy([6] * 12 * 24 * 8)}, every=1 / 12)
    works.export(8, {"TKN": [2, 3]}, every=7 * 24, now=30 * 24)
    derive_sum(workspace, "TN", [works.find(name).id for name in ("TKN", "NO3-N")])
    works.limit("TN", 10, averaging=Calendar.MONTH)
    period = compliance(workspace, at(-48), at(29 * 24), Progress())[0].periods[0]
    assert (period.results, period.verdict) == (2, Verdict.COMPLIANT)


@pytest.mark.parametrize(
    ("unit", "factor", "amount"),
    [("gph", 24, "gal"), ("m3 per hour", 24, "m3"), ("m3/uur", 24, "m3"), ("CMH", 24, "m³"), ("kg", 1, "kg")],
)
def test_a_total_knows_each_spelling_of_a_rate(unit, factor, amount):
    assert amount_per_day(unit) == (factor, amount)


def test_a_laboratorys_lowest_result_gives_a_load_however_often_it_comes(workspace):
    works, results = Works(workspace), [*noisy([0.5] * 16), *[0.1] * 13]
    works.export(0, {"TP": results, "Flow (m3/d)": (flow := noisy([1000] * 29, 1))}, every=24, dates=True)
    load_of(workspace, "TP")
    works.limit("Load", 1, averaging=Calendar.MONTH)
    assert march_figure(workspace) == pytest.approx(np.mean(np.multiply(results, flow)) / 1000)
    assert march_verdict(workspace) == Verdict.COMPLIANT


def test_a_result_that_the_control_system_holds_all_week_gives_one_load(workspace):
    works, flow = Works(workspace), np.array(noisy([500] * 24 * 70)) * np.where(np.arange(24 * 70) // 24 == 42, 4, 1)
    held = np.repeat([8, 9, 7.5, 10, 8.2, 9.1, 30, 8.8, 7.7, 9.3], 7 * 24)
    works.export(-28 * 24, {"TN": held, "Flow (m3/h)": flow})
    load_of(workspace)
    works.limit("Load", 300, averaging=Calendar.MONTH)
    assert march_figure(workspace) == pytest.approx(np.mean([8.2, 9.1, 30 * 4, 8.8, 7.7]) * 12, rel=0.02)


def test_a_missing_flow_at_one_outfall_leaves_the_sum_of_the_loads_incomplete(workspace):
    works, weekly = Works(workspace), {"every": 7 * 24, "dates": True, "now": 30 * 24}
    north = {"North TN": [8, 30, 9, 8.5], "North flow (MGD)": [2, None, 2.1, 2.2]}
    works.export(0, north | {"South TN": [7, 7.2, 8, 7.5], "South flow (MGD)": [1, 1.2, 1.1, 1.3]}, **weekly)
    parts = [[works.find(f"{side} {name}").id for name in ("TN", "flow")] for side in ("North", "South")]
    derive_sum(workspace, "Both", [derive_load(workspace, f"Load {pair[0]}", *pair).id for pair in parts])
    works.limit("Both", 300, averaging=Calendar.MONTH)
    assert march_verdict(workspace) == Verdict.INCOMPLETE


@pytest.mark.parametrize("sample", ["2025-03-04", "2025-03-04T09:00", "2025-03-05T07:00"])
@pytest.mark.parametrize("calendar_first", [False, True])
def test_a_load_takes_the_flow_of_its_limits_own_day(workspace, sample, calendar_first):
    works, flow = Works(workspace), np.array([*noisy([500] * 48), *noisy([3000] * 8), *noisy([500] * 40, 1)])
    works.export(0, {"Flow (m3/h)": flow[:55]})
    works.export(0, {"TN": [9]}, dates=True, now=55)
    enter_result(workspace, works.find("TN").id, sample, "10")
    load_of(workspace)
    for hours in (0, 8) if calendar_first else (8,):
        works.limit(
            "Load",
            300 if hours else 900,
            side=Side.ABOVE if hours else Side.BELOW,
            averaging=DAY,
            day_starts=pd.Timedelta(hours=hours),
        )

    def too_high():
        return [alarm.condition.value for alarm in works.breaches if alarm.condition.limit.side is Side.ABOVE]

    assert too_high() == []
    works.export(55, {"Flow (m3/h)": flow[55:57]})
    assert too_high() == [pytest.approx(flow[32:56].mean() * 0.24)]
    assert Cause.NO_FLOW not in works.sounding


def test_a_first_load_may_come_later_under_one_limit_than_under_another(workspace):
    works = Works(workspace)
    works.export(0, {"Flow (m3/h)": noisy([500] * 26)})
    works.export(0, {"TN": [9]}, dates=True, now=26)
    load_of(workspace)
    works.limit("Load", 300, averaging=Calendar.MONTH)
    works.limit("Load", 400, averaging=DAY, day_starts=pd.Timedelta(hours=8))
    assert (works.statuses, works.alarms) == ([Status.OK, Status.UNKNOWN], [])


@pytest.mark.parametrize("is_formula", [False, True])
@pytest.mark.parametrize(("remedy", "verdict"), [("result", Verdict.BREACH), ("exclusion", Verdict.COMPLIANT)])
def test_a_sample_with_a_part_missing_sounds_and_keeps_its_month_open(workspace, is_formula, remedy, verdict):
    works, weekly = Works(workspace), {"every": 7 * 24, "dates": True}
    works.export(0, {"TKN": [2, 3], "NO3-N": [6, 5]}, **weekly)
    if is_formula:
        derive_formula(workspace, "TN", "[TKN] + [NO3-N]", "mg/L")
    else:
        derive_sum(workspace, "TN", [works.find(name).id for name in ("TKN", "NO3-N")])
    works.limit("TN", 10, averaging=Calendar.MONTH)
    works.export(14 * 24, {"NO3-N": [9.5]}, **weekly)
    assert works.alarms == []  # the laboratory may just be slower with TKN
    works.export(21 * 24, {"TKN": [2.5, 2], "NO3-N": [6, 7]}, now=31 * 24, **weekly)
    assert (march_verdict(workspace), works.sounding) == (Verdict.INCOMPLETE, [Cause.NO_PART])
    [record] = compliance(workspace, at(-48), at(29 * 24), Progress())
    remarks = period_results(workspace, works.find("TN"), record.periods[0])["remark"]
    assert "no result of another part" in remarks.iloc[-1]
    if remedy == "result":
        enter_result(workspace, works.find("TKN").id, "2025-03-17", "12")
    else:
        exclude_period(workspace, [works.find("NO3-N")], "2025-03-17", "2025-03-17", "Wrong bottle", "Wei")
    assert march_verdict(workspace) == verdict


def test_a_part_that_is_sampled_far_more_often_is_not_expected_to_give_a_sum_each_time(workspace):
    works = Works(workspace)
    works.export(0, {"NO3-N": noisy([6] * 29)}, every=24, dates=True)
    works.export(0, {"TKN": [2, 3, 2.5, 2, 3]}, every=7 * 24, dates=True, now=30 * 24)
    derive_sum(workspace, "TN", [works.find(name).id for name in ("TKN", "NO3-N")])
    works.limit("TN", 10, averaging=Calendar.MONTH)
    assert (march_verdict(workspace), works.alarms) == (Verdict.COMPLIANT, [])


@pytest.mark.parametrize(
    ("rule", "figure", "verdict"), [(NonDetects.ZERO, 0.3, Verdict.COMPLIANT), (NonDetects.HALF, 0.6, Verdict.BREACH)]
)
@pytest.mark.parametrize("tag", ["NO2-N", "NOx"])
def test_a_non_detect_with_no_known_limit_counts_under_the_rule_of_zero_alone(
    workspace, load, tag, rule, figure, verdict
):
    rows = zip((3, 10, 17, 24), (0.5, "ND", 0.7, "ND"), ("ND",) * 4, strict=True)
    load("Date,NO2-N (mg/L),NO3-N (mg/L)\n" + "".join(f"2025-03-{day:02},{one},{other}\n" for day, one, other in rows))
    works = Works(workspace)
    derive_sum(workspace, "NOx", [works.find(name).id for name in ("NO2-N", "NO3-N")])
    works.limit(tag, 0.4, averaging=Calendar.MONTH, non_detects=rule)
    works.check(30 * 24)
    assert (march_figure(workspace), march_verdict(workspace)) == (pytest.approx(figure), verdict)


def test_one_wild_negative_reading_of_the_flow_cannot_cancel_a_days_load(workspace):
    works, flow = Works(workspace), noisy([100] * 72)
    flow[30] = -2143.7
    works.export(0, {"Flow (m3/h)": flow})
    enter_result(workspace, "TN (mg/L)", "2025-03-04", "10")
    load_of(workspace)
    assert values(workspace) == [pytest.approx(23, rel=0.01)]
