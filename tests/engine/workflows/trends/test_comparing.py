import itertools

import numpy as np
import pandas as pd
import pytest

from engine.domain.display.envelope import Envelope
from engine.domain.display.trends import Earlier, MeanPeriod, Trend, TrendGroup
from engine.domain.forecasts import Explanation, Forecast, Side
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.limits import Level, Limit, Statistic
from engine.plant.tags import add_tags
from engine.workflows.alarms.limits import set_limit
from engine.workflows.alarms.review import review_alarm
from engine.workflows.data.watches import find_tag
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.ingest.lab_results import store_typed_readings
from engine.workflows.plants.opening import create_plant
from engine.workflows.trends.comparing import MOST_IN_A_PLOT, Stretch, load_group, share_out
from tests.alarm_plant import AlarmPlant, at

DAY = pd.Timedelta(days=1)


def as_series(line):
    return pd.Series(line.values, pd.to_datetime(line.seconds, unit="s").round("s"))


@pytest.fixture(scope="module")
def berlin(tmp_path_factory):
    """An hourly signal over a leap day and two springs' clock changes, and the same as a series on the wall clock."""
    folder = tmp_path_factory.mktemp("trends")
    times = pd.date_range("2024-02-20", "2024-04-05", freq="h", tz="Europe/Berlin")
    times = times.append(pd.date_range("2025-02-20", "2025-04-05", freq="h", tz="Europe/Berlin"))
    values = pd.Series(8 + np.sin(np.arange(len(times)) / 7).round(3), times.tz_localize(None))
    values.rename("TN (mg/L)").to_csv(folder / "tn.csv", index_label="Time")
    with create_plant(folder / "plant.clearwell", "Europe/Berlin") as workspace:
        import_files(workspace, [folder / "tn.csv"], ImportOptions(), Progress())
        yield workspace, values


@pytest.mark.parametrize("earlier", Earlier)
def test_earlier_readings_fall_on_the_same_time_of_day(berlin, earlier):
    workspace, values = berlin
    [trend] = load_group(workspace, TrendGroup(tag_ids=(1,), earlier=earlier), Stretch(37 * DAY), Progress()).trends
    moved = as_series(trend.earlier)
    for time in pd.to_datetime(["2025-02-28 06:00", "2025-03-01 06:00", "2025-03-30 12:00", "2025-04-04 23:00"]):
        before = {Earlier.DAY: time - DAY, Earlier.WEEK: time - 7 * DAY, Earlier.YEAR: time.replace(year=2024)}
        assert moved[time] == values[before[earlier]]


@pytest.mark.parametrize(("period", "rule"), [(MeanPeriod.DAY, "D"), (MeanPeriod.MONTH, "MS")])
def test_a_periods_mean_is_of_the_whole_period_whatever_is_in_view(berlin, period, rule):
    workspace, values = berlin
    [trend] = load_group(workspace, TrendGroup(tag_ids=(1,), mean=period), Stretch(9.5 * DAY), Progress()).trends
    expected = values.resample("D").mean().resample(rule).mean()
    drawn = pd.Series(trend.means.values, trend.means.starts.tz_localize(None))
    assert drawn.index[0] <= values.index[-1] - 9.5 * DAY
    assert drawn[:-1].tolist() == pytest.approx(expected[drawn.index[:-1]].tolist(), abs=1e-6)


def test_values_known_in_advance_are_kept_apart_from_measured_ones(workspace):
    [rain] = add_tags(workspace.plant, [Tag("Rain", "mm", known_ahead=True)])
    AlarmPlant(workspace).set_clock(2.5)
    store_typed_readings(workspace, rain, make_readings([at(hour) for hour in range(6)], np.arange(6.0)))
    loaded = load_group(workspace, TrendGroup(tag_ids=(rain.id,)), Stretch(DAY), Progress())
    [trend] = loaded.trends
    assert (list(trend.readings.values), list(trend.ahead.values), loaded.newest) == ([0, 1, 2], [2, 3, 4, 5], at(2))


def test_every_tag_is_placed_once_and_no_axis_holds_two_units():
    random = np.random.default_rng(0)
    for count in range(1, 40):
        tags = [Tag(str(number), random.choice(["mg/L", "m³/h", "°C", ""]), id=number) for number in range(count)]
        plots = share_out(tags, overlaid=True, right_axis=set(random.choice(count, count // 4)))
        assert sorted(itertools.chain(*plots)) == list(range(count))
        for plot in plots:
            assert len(plot) <= MOST_IN_A_PLOT
            assert not all(plot.values())
            assert len({(side, tags[number].unit) for number, side in plot.items()}) == len(set(plot.values()))


def test_a_forecast_is_drawn_from_the_last_result_and_not_from_its_steps_mean():
    results = Envelope(pd.DatetimeIndex([at(0), at(8), at(9), at(30)]), np.array([11.0, 12, 14, 9]), DAY)
    forecast = Forecast("TN", "mg/L", "auto", at(24), 13.0, (at(48),), (13.0,), (12.0,), (15.0,), Explanation((), ()))
    assert Trend(Tag("TN"), results, forecast=forecast).forecast_start() == (at(9).timestamp(), 14)


def test_the_review_of_a_means_breach_draws_that_mean_over_its_whole_period(workspace):
    plant, day = AlarmPlant(workspace), [0.7, 0.9, 1.6, 1.4] * 6
    plant.deliver(0, [0.7, 0.8, 0.75, 0.72] * 6)
    plant.require(averaging=DAY)
    plant.deliver(24, [*day, 0.8])
    trends = review_alarm(workspace, plant.breaches[0].id).trends
    assert trends.start <= at(24) < at(48) <= trends.end
    for means in (trends.then.means, trends.since.means):
        assert dict(zip(means.starts, means.values, strict=True))[at(24)] == pytest.approx(np.mean(day))


def test_the_review_of_a_totals_breach_draws_the_total_and_its_limit_in_their_own_unit(workspace):
    plant, loads = AlarmPlant(workspace), [90, 110, 130, 150] * 12
    rows = (f"{at(hour):%Y-%m-%d %H:%M},{load}" for hour, load in enumerate([*loads, 90]))
    plant.import_csv("\n".join(["Time,TN load (kg/d)", *rows]), now=48.1)
    tag_id = find_tag(workspace, "TN load").id
    set_limit(workspace, Limit(tag_id, Side.ABOVE, (Level(100),), averaging=DAY, statistic=Statistic.TOTAL), "Wei")
    plant.check()
    trends = review_alarm(workspace, max(plant.breaches, key=lambda alarm: alarm.condition.started).id).trends
    assert (trends.since.tag.unit, trends.since.limits, trends.since.means) == ("kg/d", (), None)
    assert len(trends.figures) == 2
    for figure in trends.figures:
        assert (figure.tag.unit, [line.value for line in figure.limits]) == ("kg", [100])
        assert dict(zip(figure.means.starts, figure.means.values, strict=True))[at(24)] == pytest.approx(120)
