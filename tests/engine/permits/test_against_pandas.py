"""Every statistic over every period, on random readings across clock changes, against the plainest pandas."""

import numpy as np
import pandas as pd
import pytest

from engine.domain.forecasts import Side
from engine.domain.measurements.readings import make_readings
from engine.domain.watching.limits import Calendar, Level, Limit, NonDetects, Season, Statistic
from engine.permits.evidence import Evidence, evidence_of
from engine.permits.figures import Verdict, period_figures

DAY, HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)
ZONES = ("Europe/Berlin", "America/New_York", "America/Santiago")  # the last changes its clocks at midnight
FIGURES = ("mean", "geomean", "total", "weighted", "removal", "weighted removal", "failures")
CASES = [
    (period, figure)
    for period in (DAY, *Calendar)
    for figure in FIGURES
    if figure != "failures" or period in (Calendar.YEAR, Calendar.ROLLING_YEAR)
]
MOST_SAMPLES = (3, 7, 16, 28, 40, 53, 67, 81, 95, 110, 125, 140, 155, 171, 187, 203, 219, 235, 251, 268, 284, 300, 317)
MOST_SAMPLES += (334, 350, 366)


def random_table(random, zone, is_online):
    """Two years of an effluent with its influent and flow. The flow is online throughout."""
    hours = pd.date_range("2023-01-01 12:00", "2025-01-01 12:00", freq="h", tz=zone)
    table = pd.DataFrame(
        {name: random.lognormal(0, 0.4, len(hours)) for name in ("effluent", "influent", "flow")}, hours
    )
    table *= [10, 100, 500]
    table["below"] = random.random(len(hours)) < 0.1
    if is_online:
        return table, table
    return table.sample(250, random_state=random).sort_index(), table


def as_evidence(table, column, qualifier=0):
    return evidence_of(make_readings(table.index, table[column], qualifier).assign(flags=0), HOUR)


def permit_days(table, limit):
    return (table.index.tz_localize(None) - limit.day_starts).normalize()


def expected_figures(table, flows, limit):
    """Work out each period's figure as a spreadsheet would, by period of pandas."""
    share = {NonDetects.ZERO: 0, NonDetects.HALF: 0.5, NonDetects.LIMIT: 1}[limit.non_detects]
    effluent = table["effluent"].mask(table["below"], table["effluent"] * share)
    if limit.statistic is Statistic.GEOMEAN:
        effluent = np.log(effluent.replace(0, 1))
    week = "W-" + ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")[limit.week_starts]
    unit = {DAY: "D", Calendar.WEEK: week, Calendar.YEAR: "Y"}.get(limit.averaging, "M")
    is_rolling, day = limit.averaging is Calendar.ROLLING_YEAR, permit_days(table, limit)
    weight = table["flow"] if limit.flow_tag_id else pd.Series(1.0, table.index)
    day_flow = flows["flow"].groupby(permit_days(flows, limit)).mean()

    def daily(values):
        return (values * weight).groupby(day).sum() / weight.groupby(day).sum()

    def averaged(values):
        days = daily(values)
        by, periods = day_flow[days.index] if limit.flow_tag_id else days * 0 + 1, days.index.to_period(unit)
        means = (days * by).groupby(periods).sum() / by.groupby(periods).sum()
        return means.reindex(pd.period_range(periods[0], periods[-1]))

    def rolled(means):
        return means.rolling(12, min_periods=1).mean() if is_rolling else means

    means = averaged(effluent)
    starts = (means.index - 11 * is_rolling).start_time
    if limit.statistic is Statistic.FAILURES:
        years = [daily(effluent)[start:end] for start, end in zip(starts, means.index.end_time, strict=True)]
        allowed = [sum(len(year) > most for most in MOST_SAMPLES) for year in years]
        return pd.Series([sorted(year)[-1 - count] for year, count in zip(years, allowed, strict=True)], means.index)
    if limit.statistic is Statistic.TOTAL:
        days = (means.index.end_time - starts).days + 1
        own = (means * 0 + 1) * means.index.days_in_month
        return days * (rolled(means * own) / rolled(own) if is_rolling else means)
    if limit.influent_tag_id:
        return 100 * (1 - rolled(means) / rolled(averaged(table["influent"])))
    return np.exp(rolled(means)) if limit.statistic is Statistic.GEOMEAN else rolled(means)


@pytest.mark.parametrize("is_online", [False, True], ids=["samples", "online"])
@pytest.mark.parametrize(("period", "figure"), CASES, ids=str)
def test_figures_and_verdicts(period, figure, is_online):
    random = np.random.default_rng([CASES.index((period, figure)), is_online])
    table, flows = random_table(random, random.choice(ZONES), is_online)
    is_removal, first_month = "removal" in figure, int(random.integers(1, 13))
    settings = {
        "averaging": period,
        "statistic": Statistic(figure) if figure in list(Statistic) else Statistic.MEAN,
        "day_starts": random.choice([0, 8]) * HOUR,
        "week_starts": int(random.integers(7)),
        "season": None if period is Calendar.YEAR else Season(first_month, (first_month + 7) % 12 + 1),
        "non_detects": list(NonDetects)[random.integers(3)],
        "flow_tag_id": 2 * ("weighted" in figure),
        "influent_tag_id": 3 * is_removal,
    }
    side = Side.BELOW if is_removal else Side.ABOVE
    expected = expected_figures(table, flows, Limit(1, side, (), **settings)).dropna()
    limit = Limit(1, side, (Level(1.0001 * expected.median()),), "%" if is_removal else "kg/d", **settings)
    own = as_evidence(table, "effluent", -table["below"].astype(int))
    influent = as_evidence(table, "influent") if is_removal else None
    evidence = Evidence(own.readings, HOUR, flows=as_evidence(flows, "flow").readings, influent=influent)

    found = period_figures(evidence, limit, table.index[-1] + 800 * DAY).dropna(subset="value")

    starts = (found["time"].dt.tz_localize(None) - limit.day_starts).dt.normalize()
    assert starts.tolist() == expected.index.start_time.tolist()
    np.testing.assert_allclose(found["value"], expected, rtol=1e-7, atol=1e-8)
    in_season = np.isin(expected.index.end_time.month, (limit.season or Season(1, 12)).months)
    is_judged = in_season & (np.arange(len(expected)) >= 11 * (period is Calendar.ROLLING_YEAR))
    is_breach = is_judged & (expected < limit.value if is_removal else expected > limit.value)
    assert found["in_force"].tolist() == in_season.tolist()
    assert (found["verdict"] == Verdict.BREACH).tolist() == is_breach.tolist()
    if period is not Calendar.ROLLING_YEAR:
        assert found["results"].sum() == len(table)
