from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.cleaning.flags import has_flag
from engine.domain.errors import NotEnoughHistoryError
from engine.domain.measurements.flags import Exclusion, Flag
from engine.domain.measurements.readings import Qualifier, Quality, make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.plant.readings import append_readings
from engine.plant.tags import add_tags
from engine.workflows.data.flagging import EXCLUSIONS, Flagger, flagged_readings, tag_interval
from engine.workflows.forecasts.grids import load_estimate_grid, load_grid, resolve_timing
from engine.workflows.plants.opening import create_plant

HOUR, DAY = pd.Timedelta("1h"), pd.Timedelta("1D")


def times(count, every, start="2024-01-01", tz="UTC"):
    return pd.date_range(start, periods=count, freq=every, tz=tz)


def noisy(count, level=5.0, seed=0):
    return level + np.random.default_rng(seed).normal(0, 0.1, count)


def store(workspace, tag, at, values, **columns):
    [tag] = add_tags(workspace.plant, [tag]) if not tag.id else [tag]
    append_readings(workspace.plant, [(tag, make_readings(at, values, **columns))], 1)
    return tag


def grid_of(workspace, tag, step=None, load=load_grid, **options):
    return load(workspace, Watch(tag.id, step), progress=Progress(), **options)


def test_a_row_is_the_mean_of_its_step_and_the_last_is_complete(workspace):
    at, values = times(200, "1min", "2024-01-01 00:01"), noisy(200)
    grid = grid_of(workspace, store(workspace, Tag("DO"), at, values), HOUR)
    assert list(grid.values.index) == list(times(3, "1h", "2024-01-01 01:00"))
    hours = values[:180].reshape(3, 60)
    np.testing.assert_allclose(grid.values["DO"], hours.mean(axis=1))
    np.testing.assert_allclose(grid.observed, np.c_[hours.mean(axis=1), hours.min(axis=1), hours.max(axis=1)])
    assert list(grid.ahead.index[3:]) == list(times(24, "1h", "2024-01-01 04:00"))


@pytest.mark.parametrize(("every", "start"), [("1D", "12:00"), ("4h", "02:00"), ("15min", "00:12"), ("7D", "09:30")])
def test_rows_fall_on_the_targets_own_times(workspace, every, start):
    at = times(80, every, f"2024-01-03 {start}")
    grid = grid_of(workspace, store(workspace, Tag("TN"), at, noisy(80)))
    assert list(grid.values.index) == list(at)


@pytest.mark.parametrize("every", ["1D", "4h"])
@pytest.mark.parametrize("keeps_wall_clock", [True, False])
@pytest.mark.parametrize("start", ["2024-03-01 12:00", "2024-10-26 12:00"])
def test_clock_changes_leave_rows_on_the_readings(tmp_path, every, keeps_wall_clock, start):
    at = times(400 if every == "1D" else 2400, every, start, None if keeps_wall_clock else "UTC")
    at = at.tz_localize("Europe/Berlin") if keeps_wall_clock else at.tz_convert("Europe/Berlin")
    with create_plant(tmp_path / "plant.clearwell", "Europe/Berlin") as workspace:
        tag = store(workspace, Tag("TN"), at, noisy(len(at)))
        assert list(grid_of(workspace, tag).values.index) == list(at)
        for change in np.flatnonzero(np.diff([time.utcoffset() for time in at]))[1:]:
            grid = grid_of(workspace, tag, until=at[change], last_rows=5)
            assert list(grid.ahead.index[:8]) == list(at[change - 4 : change + 4])


def test_unpunctual_daily_samples_get_a_row_each(workspace):
    at = times(90, "1D", "2024-01-01 08:00") + pd.to_timedelta(np.random.default_rng(0).integers(150, size=90), "min")
    grid = grid_of(workspace, store(workspace, Tag("TN"), at, noisy(90)))
    assert grid.values["TN"].tolist() == noisy(90).tolist()
    assert set(grid.values.index.hour) == {11}


def test_a_held_analyser_gives_each_result_once_and_at_once(workspace):
    results = np.round(5 + np.random.default_rng(0).normal(0, 0.5, 100), 2)
    at = times(12_000, "1min", "2024-01-01 00:07")
    tag = store(workspace, Tag("TN"), at, np.repeat(results, 120))
    grid = grid_of(workspace, tag)
    assert tag_interval(workspace, tag) == grid.step == 2 * HOUR
    assert list(grid.values.index) == list(at[::120])
    np.testing.assert_allclose(grid.values["TN"][20:], results[20:])


@pytest.mark.parametrize("seed", range(4))
def test_the_past_is_the_same_whatever_comes_later_and_however_much_is_loaded(workspace, seed):
    rng = np.random.default_rng(seed)
    at = times(4000, "1h", "2024-01-01 00:30")
    table = pd.DataFrame({name: noisy(4000, seed=seed + k) for k, name in enumerate(["TN", "DO", "flow"])}, at)
    for start in rng.integers(4000, size=8):
        table.iloc[start : start + rng.choice([3, 40, 700]), rng.integers(2) :] = rng.choice([0, 5.01, np.nan])
    cut = table["TN"].dropna().index[rng.integers(2200, 3000)]
    changed = table.where(pd.Series(at <= cut, at), table * 1.3 + 0.5, axis=0)
    changed.loc[cut + HOUR / 3] = 9.0
    targets = {}
    for site, data in (("a", table), ("b", changed.sort_index()), ("c", table[:cut])):
        for name, column in data.items():
            tag = Tag(f"{site} {name}", parameter=name, site=site, delay=DAY * int(name == "flow"))
            targets.setdefault(site, store(workspace, tag, column.dropna().index, column.dropna()))

    expected = grid_of(workspace, targets["c"])
    for grid in (
        *(grid_of(workspace, targets[site]).until(cut) for site in "ab"),
        grid_of(workspace, targets["b"], until=cut),
    ):
        assert grid.values.index.equals(expected.values.index)
        np.testing.assert_equal(grid.values.to_numpy(), expected.values.to_numpy())
        pd.testing.assert_frame_equal(grid.observed, expected.observed)
    tail = grid_of(workspace, targets["a"], last_rows=300, inputs=["a DO"])
    pd.testing.assert_frame_equal(tail.values, grid_of(workspace, targets["a"]).values[["a TN", "a DO"]][-300:])


def test_a_lab_result_enters_when_it_is_known_but_an_estimate_learns_it_when_sampled(workspace):
    lab = store(workspace, Tag("lab", delay=2 * DAY), times(3, "7D", "2024-01-02"), [1, 2, 3], date_only=True)
    sensor = store(workspace, Tag("sensor"), times(24 * 30, "1h"), noisy(720))
    known = grid_of(workspace, sensor).values["lab"].dropna()
    assert list(known.index) == list(times(3, "7D", "2024-01-05"))

    grid = grid_of(workspace, lab, load=load_estimate_grid)
    assert grid.step == DAY
    assert list(grid.values["lab"].dropna().index) == list(times(3, "7D", "2024-01-03"))
    assert grid.values.index[-1] == pd.Timestamp("2024-01-30", tz="UTC")
    waiting = grid_of(workspace, lab, load=load_estimate_grid, until=pd.Timestamp("2024-01-18", tz="UTC"))
    assert waiting.values["lab"].dropna().tolist() == [1, 2]


def test_future_readings_move_nothing_and_only_a_tag_known_ahead_shows_them(workspace):
    at = times(100, "1h", workspace.clock.now().floor("h").tz_localize(None) - 60 * HOUR)
    target = store(workspace, Tag("DO"), at[:50].append(at[-1:]), noisy(51))
    store(workspace, Tag("tide", known_ahead=True), at, np.arange(100.0))
    grid = grid_of(workspace, target)
    assert grid.values.index[-1] == at[49]
    assert grid.ahead["tide"].tolist() == list(range(74))


def test_only_faults_leave_the_values(workspace):
    at = times(6, "1h")
    qualifier, quality = [0, Qualifier.BELOW, 0, 0, 0, 0], [0, 0, Quality.BAD, 0, 0, Quality.UNCERTAIN]
    tag = store(workspace, Tag("TN", "mg/L", "TN"), at, [1, 0.5, 2, -50, 3, 90], qualifier=qualifier, quality=quality)
    EXCLUSIONS.put(workspace.plant, 1, Exclusion((tag.id,), at[4], at[4], "calibration"))
    grid = grid_of(workspace, tag)
    np.testing.assert_equal(grid.values["TN"].to_numpy(), [1, 0.25, np.nan, np.nan, np.nan, 90])
    assert grid.possible[0] == 0


@pytest.mark.parametrize(
    ("falling", "is_fault"),
    [(["DO", "pH"], True), (["DO", "flow"], False), (["a", "b", "flow"], False), (["a", "b", "c", "DO", "flow"], True)],
)
def test_several_tags_at_zero_are_a_communications_fault_unless_a_trip_explains_it(workspace, falling, is_fault):
    tags = {}
    for seed, name in enumerate(["DO", "pH", "flow", "a", "b", "c", "d"]):
        values = noisy(100, seed=seed)
        values[50:53] *= name not in falling
        tags[name] = store(workspace, Tag(name, parameter=name), times(100, "1h"), values)
    flags = flagged_readings(workspace, tags[falling[0]], times(100, "1h")[51])["flags"]
    assert has_flag(flags, Flag.COMMUNICATIONS).sum() == 2 * is_fault
    assert grid_of(workspace, tags["d"]).values[falling].isna().sum().tolist() == [3 * is_fault] * len(falling)


def test_copies_and_parts_above_their_whole_are_found_among_the_plants_tags(workspace):
    at = times(60, "1h")
    tn = store(workspace, Tag("TN", "mg/L", "TN"), at, noisy(60))
    copy = store(workspace, Tag("TP"), at, noisy(60))
    ammonia = store(workspace, Tag("NH3N", "mg/L", "NH3N"), at, noisy(60, 1, seed=1) + 6 * (at == at[30]))
    flagger = Flagger(workspace, None, None)
    flags = {tag: flagger.readings(tag, comparisons=True)["flags"] for tag in (tn, copy, ammonia)}
    assert [has_flag(each, Flag.COPY).sum() for each in flags.values()] == [47, 47, 0]
    assert np.flatnonzero(has_flag(flags[ammonia], Flag.ABOVE_WHOLE)).tolist() == [30]


def test_candidates_are_the_site_and_the_pinned_less_the_barred(workspace):
    sites = {"TN": "a", "DO": "a", "pH": "a", "rain": "", "upstream": "b", "elsewhere": "b"}
    tags = {name: store(workspace, Tag(name, site=site), times(9, "1h"), noisy(9)) for name, site in sites.items()}
    watch = Watch(tags["TN"].id, pinned=(tags["upstream"].id,), barred=(tags["pH"].id,))
    assert list(load_grid(workspace, watch, progress=Progress()).values) == ["TN", "DO", "rain", "upstream"]


def test_a_sum_needs_every_part_and_its_parts_do_not_estimate_it(workspace):
    at = times(3, "1D", "2024-01-01 09:00")
    tkn = store(workspace, Tag("TKN", "mg/L", delay=DAY), at, [1.0, 2, 3])
    nitrate = store(workspace, Tag("NO3", "µg/L"), at[::2], [500.0, 200], qualifier=[0, Qualifier.BELOW])
    store(workspace, Tag("flow"), at, [7.0, 8, 9])
    [tn] = add_tags(workspace.plant, [Tag("TN", "mg/L", delay=DAY, sum_of=(tkn.id, nitrate.id))])
    assert flagged_readings(workspace, tn)["value"].tolist() == [1.5, 3.1]
    assert grid_of(workspace, tn, DAY).values["TN"].dropna().to_dict() == {at[0] + DAY: 1.5, at[2] + DAY: 3.1}
    assert list(grid_of(workspace, tn, load=load_estimate_grid).values) == ["TN", "flow"]


def test_the_default_step_follows_the_latest_pace(workspace):
    tag = store(workspace, Tag("TN"), times(100, "1D").append(times(100, "4h", "2024-06-01")), noisy(200))
    assert resolve_timing(workspace, Watch(tag.id)).step == 4 * HOUR
    assert resolve_timing(workspace, Watch(tag.id), until=pd.Timestamp("2024-05-01", tz="UTC")).step == DAY


def test_no_complete_step_is_too_little_history(workspace):
    [empty] = add_tags(workspace.plant, [Tag("TN")])
    with pytest.raises(NotEnoughHistoryError, match="no readings"):
        grid_of(workspace, empty)
    young = store(workspace, replace(empty, name="DO", id=0), times(5, "1min", "2024-01-01 00:01"), noisy(5))
    with pytest.raises(NotEnoughHistoryError, match="complete step"):
        grid_of(workspace, young)
