from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from engine.domain.errors import NotEnoughHistoryError
from engine.domain.imports import Source
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.plant.imports import begin_import
from engine.plant.readings import append_readings
from engine.plant.tags import add_tags
from engine.workflows.forecasts.estimating import Estimator
from engine.workflows.forecasts.forecasting import Forecaster, backtest
from engine.workflows.forecasts.grids import load_grid

HOUR, DAY = pd.Timedelta("1h"), pd.Timedelta("1D")
NOW = pd.Timestamp("2025-03-05 12:00", tz="UTC")


@pytest.fixture
def set_clock(workspace, monkeypatch):
    def move(time):
        monkeypatch.setattr(type(workspace.clock), "now", lambda _: time)

    move(NOW)
    return move


@pytest.fixture
def store(workspace, set_clock):
    def add(tag, at, values, **columns):
        [tag] = [tag] if tag.id else add_tags(workspace.plant, [tag])
        number = begin_import(workspace.plant, "export.csv", "", Source("", ""))
        append_readings(workspace.plant, [(tag, make_readings(at, values, **columns))], number)
        return tag

    return add


def up_to(end, count, every):
    return pd.date_range(end=end, periods=count, freq=every)


def noisy(count, level=10.0):
    return level + np.random.default_rng(0).normal(0, 0.5, count)


def grid_of(workspace, tag, step=None, **options):
    return load_grid(workspace, Watch(tag.id, step), progress=Progress(), **options)


TWICE_A_DAY = up_to(NOW - 28 * HOUR, 60, "24h").union(up_to(NOW - 20 * HOUR, 60, "24h"))


@pytest.mark.parametrize(
    ("usual", "newest"),
    [
        (up_to(NOW - 22 * HOUR, 90, "24h"), NOW),
        (up_to(NOW - 27 * HOUR, 90, "24h"), NOW),
        (up_to(NOW - 4 * HOUR, 90, "24h"), NOW),
        (up_to(NOW - 5 * DAY, 90, "7D"), NOW),
        (up_to(NOW - 8 * DAY, 90, "7D"), NOW),
        (up_to(NOW - DAY, 90, "1430min"), NOW - DAY + HOUR / 60),
        (TWICE_A_DAY, NOW - 4 * HOUR),
        (TWICE_A_DAY[:-1], TWICE_A_DAY[-1]),
    ],
)
def test_the_newest_sample_is_in_the_last_row_whenever_it_was_taken(workspace, store, usual, newest):
    tag = store(store(Tag("TN"), usual, noisy(len(usual))), [newest], [28.0])
    assert grid_of(workspace, tag).observed["highest"].iloc[-1] == 28


def test_a_result_dated_today_is_heard_today_but_replayed_from_midnight(workspace, store):
    tag = store(Tag("TN"), up_to(NOW.floor("D"), 60, "D"), [*noisy(59), 28], date_only=True)
    forecast = Forecaster(workspace, Watch(tag.id)).forecast(Progress())
    assert (forecast.origin, forecast.last_value) == (NOW.ceil("D"), 28)
    assert grid_of(workspace, tag, until=NOW).values["TN"].max() < 28


@pytest.mark.parametrize("date_only", [True, False])
def test_two_samples_of_each_day_share_a_daily_step(workspace, store, date_only):
    days = up_to(NOW.floor("D"), 60, "D")
    tag = store(Tag("TN"), days.union(days + pd.Timedelta(microseconds=1)), noisy(120), date_only=date_only)
    np.testing.assert_allclose(grid_of(workspace, tag).values["TN"], noisy(120).reshape(60, 2).mean(axis=1))


def test_a_step_that_is_complete_early_holds_no_future_reading_of_another_tag(workspace, store):
    tag = store(Tag("TN"), up_to(NOW - 22 * HOUR, 90, "24h").append(pd.DatetimeIndex([NOW])), noisy(91))
    store(Tag("flow"), [NOW, NOW + HOUR], [1.0, 99])
    store(Tag("tide", known_ahead=True), [NOW], [1.0])
    assert grid_of(workspace, tag).values["flow"].iloc[-1] == 1


def test_a_held_analyser_is_heard_at_once_after_its_cycle_has_shifted(workspace, store):
    values = np.repeat(noisy(101).round(2), [*[24] * 50, 30, *[24] * 49, 1])
    grid = grid_of(workspace, store(Tag("TN"), up_to(NOW, len(values), "5min"), values))
    assert grid.values["TN"].iloc[-1] == values[-1]


@pytest.mark.parametrize(
    ("tag", "lowest", "highest"),
    [(Tag("Iron", "mg/L"), 0, np.inf), (Tag("Valve", "%"), 0, 100), (Tag("Dose"), 0, np.inf)],
)
def test_a_band_keeps_to_what_the_unit_allows(workspace, store, tag, lowest, highest):
    wave = 50 + 60 * np.sin(np.arange(200) * np.pi / 12) + 20 * noisy(200, 0)
    watch = Watch(store(tag, up_to(NOW, 200, "1h"), wave.clip(0.01, min(highest, 500))).id)
    forecast = Forecaster(workspace, watch).forecast(Progress())
    table = backtest(workspace, watch, NOW - 5 * HOUR, Progress()).table
    assert min(forecast.lower) == table["lower"].min() == lowest
    assert max(*forecast.upper, table["upper"].max()) <= highest


def test_a_temperature_that_has_never_been_below_zero_may_be(workspace, store):
    tag = store(Tag("Probe 3", "°C"), up_to(NOW, 50, "1h"), noisy(50))
    assert grid_of(workspace, tag).presumed == (-np.inf, np.inf)


def test_a_revision_of_a_tag_known_in_advance_counts_from_when_it_arrived(workspace, store, set_clock):
    at, rain = up_to(NOW + 6 * HOUR, 306, "1h"), noisy(306, 3)
    target = store(Tag("TN"), at[:300], 2 * rain[:300] + noisy(300)[::-1] / 10)
    ahead = store(Tag("rain", known_ahead=True), at, rain)
    watch = Watch(target.id, HOUR, 3 * HOUR, pinned=(ahead.id,))

    def replayed():
        return backtest(workspace, watch, at[285], Progress()).table.set_index("origin")["forecast"]

    def live():
        return np.array(Forecaster(workspace, watch).forecast(Progress()).median)

    first = replayed()
    set_clock(at[295])
    store(ahead, at[250:], rain[250:] + 1)
    set_clock(NOW + HOUR / 2)
    second, before = replayed(), live()
    np.testing.assert_allclose(second[: at[294]], first[: at[294]], rtol=1e-6)
    assert (second[at[295] :] != first[at[295] :]).all()

    store(ahead, at[300:], rain[300:] + 2)
    np.testing.assert_allclose(replayed(), second, rtol=1e-6)
    assert (live() > before + 0.5).all()


def test_a_revised_step_is_the_mean_of_its_readings_as_they_then_stood(workspace, store, set_clock):
    target = store(Tag("TN"), up_to(NOW, 5, "1h"), noisy(5))
    at = up_to(NOW + HOUR, 4, "30min")
    rain = store(Tag("rain", known_ahead=True), at, [1.0, 3, 5, 7])
    for arrived, row, value in ((NOW - HOUR, 0, 2.0), (NOW - HOUR / 2, 3, 9.0), (NOW, 2, 1.0)):
        set_clock(arrived)
        store(rain, at[[row]], [value])
    grid = grid_of(workspace, target)
    assert grid.ahead["rain"].dropna().tolist() == [2, 6]
    assert grid.revisions["rain"]["value"].tolist() == [2.5, 7, 5]
    assert grid.values["rain"].iloc[-1] == 2.5
    assert grid_of(workspace, target, until=NOW - HOUR / 4).revisions["rain"]["value"].tolist() == [2.5, 7]


ODD_MARKS = {"qualifier": [0, -1, 1], "quality": [0, 0, 2]}


def odd_readings(rng):
    count = int(rng.choice([1, 2, 3, 5, 12, 31, 33, 40, 70, 150]))
    every = pd.Timedelta(rng.choice(["1s", "1min", "15min", "1h", "5h", "1D", "3D", "7D", "30D", "365D"]))
    waits = [np.ones(count), rng.integers(1, 4, count), np.where(rng.random(count) < 0.1, 300, 1)][rng.integers(3)]
    ago = np.cumsum(waits) * every.total_seconds()
    at = NOW + rng.choice([0, 0, 0, -400, 1, 400]) * DAY - pd.to_timedelta(ago[ago < 50 * 365 * 86400][::-1], "s")
    date_only = every >= DAY and rng.random() < 0.5
    at = at.floor("D") if date_only else at
    if rng.random() < 0.3:
        at = at.union(at + pd.Timedelta(microseconds=1))
    noise = rng.normal(size=len(at))
    kinds = [
        10 + noise,
        noise * 0 + 5,
        noise * 0,
        noise > 0,
        noise > 2,
        1e9 * np.exp(3 * noise),
        1e-9 * noise,
        -(noise**2),
    ]
    marks = {name: rng.choice(choices[: rng.integers(1, 4)], len(at)) for name, choices in ODD_MARKS.items()}
    return at, kinds[rng.integers(len(kinds))], {**marks, "date_only": date_only}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(30))
def test_small_or_odd_data_gives_a_forecast_or_too_little_history(workspace, store, seed):
    rng = np.random.default_rng(seed)
    at, values, columns = odd_readings(rng)
    tag = store(Tag("outlet", "mg/L", rng.choice(["", "TN", "NH3N"]).item()), at, values, **columns)
    if rng.random() < 0.6:
        other_at, values, columns = odd_readings(rng)
        if rng.random() < 0.5:
            other_at, values, columns = at, np.resize(values, len(at)), {}
        store(Tag("other", known_ahead=rng.random() < 0.3), other_at, values, **columns)
    for kind in (Forecaster, Estimator):
        with suppress(NotEnoughHistoryError):
            forecast = kind(workspace, Watch(tag.id)).forecast(Progress())
            assert np.isfinite([forecast.lower, forecast.median, forecast.upper]).all()
