"""Builds the dataset for each of the two questions that can be asked of a grid.

Level: which tags go with the target's value now? This is the papers' question, and the one behind an estimate.
Change: which tags help forecast where the target goes next, beyond what its own past tells?
"""

import numpy as np
import pandas as pd

from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.selection.dataset import Dataset
from engine.selection.lags import Lag, find_lag

# These are judgements. The first two bound the time that selection adds to every fit.
LATEST_STEPS = 20_000  # of history that are looked at
_MOST_ROWS = 4_000  # sampled from those
_FEWEST_READINGS = 10  # a tag with fewer is no candidate
_FILLED_INTERVALS = 3  # a reading stands for this many of its tag's usual intervals
_LAG_DAYS = 3  # lags are searched this far back, which is longer than water stays in most works
_LAG_STEPS = (30, 360)  # but over no fewer and no more steps than these
_DAY = pd.Timedelta(days=1)


def unlagged_dataset(values: pd.DataFrame, target: str) -> Dataset:
    """Put each tag beside the target with no lag and no filling, as papers A and B compare them."""
    rows = _sample_rows(values[target])
    features = {tag: _table([series], rows) for tag, series in values.items() if tag != target}
    return Dataset(values[target].to_numpy()[rows], features, np.empty((len(rows), 0)), dict.fromkeys(features, Lag()))


def level_dataset(grid: Grid, progress: Progress) -> Dataset:
    """Put each tag beside the target's level, at the lag where it tells most."""
    target, candidates = _recent_series(grid)
    lags = _find_lags(candidates, target, grid.step, 0, progress)
    rows = _sample_rows(target)
    features = {tag: _table([series.shift(lags[tag].steps)], rows) for tag, series in candidates.items()}
    return Dataset(target.to_numpy()[rows], features, np.empty((len(rows), 0)), lags)


def change_dataset(grid: Grid, steps: int, progress: Progress) -> Dataset:
    """Put each tag's movements beside the target's mean over the next `steps`, less its last reading."""
    target, candidates = _recent_series(grid)
    lags = _find_lags(candidates, target, grid.step, steps, progress)
    change = _mean_ahead(target, steps) - target
    rows = _sample_rows(change)
    features = {}
    for tag, series in candidates.items():
        progress.check()
        columns = _movements(series, steps, lags[tag])
        if tag in grid.ahead:
            columns.insert(0, _mean_ahead(grid.ahead[tag], steps).reindex(series.index) - series)
        features[tag] = _table(columns, rows)
    # A few spikes would otherwise decide every split.
    outcome = change.clip(change.quantile(0.01), change.quantile(0.99)).to_numpy()[rows]
    return Dataset(outcome, features, _table(_own_past(target, change, steps, grid.step), rows), lags, steps)


def _recent_series(grid: Grid) -> tuple[pd.Series, dict[str, pd.Series]]:
    """Return the target, and each other tag that has readings and varies."""
    values = grid.values.iloc[-LATEST_STEPS:]
    candidates = {
        tag: _forward_fill(series)
        for tag, series in values.items()
        if tag != grid.target and series.count() >= _FEWEST_READINGS and series.min() < series.max()
    }
    return values[grid.target], candidates


def _forward_fill(series: pd.Series) -> pd.Series:
    """Carry each reading forward a few intervals: enough for a lab result, but not for a dead sensor."""
    interval = int(np.median(np.diff(np.flatnonzero(series.notna()))))
    return series.ffill(limit=_FILLED_INTERVALS * interval)


def _find_lags(
    candidates: dict[str, pd.Series], target: pd.Series, step: pd.Timedelta, steps_ahead: int, progress: Progress
) -> dict[str, Lag]:
    day = max(1, _DAY // step)
    longest = max(steps_ahead, int(np.clip(_LAG_DAYS * day, *_LAG_STEPS)))
    lags = {}
    for done, (tag, series) in enumerate(candidates.items()):
        progress.report(done / len(candidates))
        lags[tag] = find_lag(series, target, longest, day)
    return lags


def _sample_rows(outcome: pd.Series) -> np.ndarray:
    """Sample rows at random, since a stride could land on the same hour of every day."""
    known = np.flatnonzero(outcome.notna())
    return np.sort(np.random.default_rng(0).permutation(known)[:_MOST_ROWS])


def _table(columns: list[pd.Series], rows: np.ndarray) -> np.ndarray:
    return np.column_stack([column.to_numpy(float)[rows] for column in columns])


def _mean_ahead(series: pd.Series, steps: int) -> pd.Series:
    return series.rolling(steps, min_periods=1).mean().shift(-steps)


def _movements(series: pd.Series, steps: int, lag: Lag) -> list[pd.Series]:
    columns = [series - series.rolling(max(4 * steps, 12), min_periods=1).mean(), series.diff(), series.diff(steps + 1)]
    if lag.steps:
        # What the tag has already done and the target has yet to follow.
        span = min(steps, lag.steps)
        columns.append(series.rolling(span, min_periods=1).mean().shift(lag.steps - span) - series.shift(lag.steps))
    return columns


def _own_past(target: pd.Series, change: pd.Series, steps: int, step: pd.Timedelta) -> list[pd.Series]:
    filled = target.ffill()
    columns = [filled.shift(back) - target for back in sorted({1, 2, 3, steps, 2 * steps})]
    columns += [target.rolling(span, min_periods=1).median() - target for span in (5, 4 * steps + 4, 16 * steps + 16)]
    columns.append(filled.diff().abs().ewm(span=4 * steps + 4).mean())
    columns.append(pd.Series(target.index.hour + target.index.minute / 60))
    if day := _DAY // step:
        known_after = day * -(-steps // day)
        earlier_days = pd.concat([change.shift(known_after + day * back) for back in range(7)], axis=1)
        columns += [change.shift(known_after), earlier_days.mean(axis=1)]
    return columns
