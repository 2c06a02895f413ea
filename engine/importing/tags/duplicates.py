"""Decides what is kept where a file gives a tag several readings for one time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.domain.language import tr
from engine.domain.measurements.readings import SAMPLES_PER_TIME, Quality, split_times
from engine.importing.answers import Answers
from engine.importing.rows.skips import SkipReason
from engine.importing.tags.naming import NamedSeries
from engine.importing.tags.series import Series, join, same_values
from engine.importing.times.repeated_hour import may_come_twice

_SAME_TIME = "same-time"
_ALL, _LAST, _MEAN = "all", "last", "mean"
# This many second values never raise a question. It is a judgement, so that a resample in a short file passes.
_FEW_CLASHES = 3
# One file may fill a tenth of a time's places for samples, which leaves room for later files.
_MOST_SAMPLES = SAMPLES_PER_TIME // 10


def distinct_samples(named: NamedSeries, answers: Answers, zone: str | None, is_own_export: bool) -> Series:
    """Keep each different value of a time as a sample of its own. Many such times are no accident, and get a question.

    Clearwell's own export holds only what a plant has kept, so all of it is kept again.
    """
    series = join([part for part, _ in named.parts])
    if (series.time[1:] > series.time[:-1]).all():
        return series
    time = split_times(series.time)[0]
    same_as_next = time[1:] == time[:-1]
    crowded = np.flatnonzero(np.append(same_as_next, False) | np.append(False, same_as_next))
    clashing = replace(series, time=time).take(crowded)
    is_kept, value = np.ones(len(time), bool), series.value.copy()
    if not is_own_export or answers.known(_SAME_TIME) or not _have_room(clashing):
        is_kept[crowded], value[crowded] = _choose(named, clashing, _usual_clashes(series), answers, zone)
    kept = crowded[is_kept[crowded]]
    time[kept] += _sample_numbers(time[kept])
    return replace(series, time=time, value=value).take(is_kept)


def _choose(
    named: NamedSeries, clashing: Series, usual_clashes: int, answers: Answers, zone: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return which of the readings that share their times are kept, and with what values."""
    is_repeat = _is_repeat(clashing)
    both_passes = _is_hour_twice(clashing, is_repeat) if zone is None else np.zeros(len(is_repeat), bool)
    best = _per_time(clashing, clashing.quality, "min")
    is_kept = ~is_repeat & ((clashing.quality != Quality.BAD) | (best == Quality.BAD))
    answer = _answer(named, clashing.take(is_kept & ~both_passes), usual_clashes, answers)
    if answer != _ALL:
        rows = np.arange(len(best))
        is_kept = rows == _per_time(clashing, np.where(clashing.quality == best, rows, -1), "max")
    is_kept |= both_passes
    if answer == _MEAN:
        means = _per_time(clashing, np.where(clashing.quality == best, clashing.value, np.nan), "mean")
        return is_kept, np.where(both_passes, clashing.value, means)
    _report_lost(named, clashing, is_kept, is_repeat)
    return is_kept, clashing.value


def _usual_clashes(series: Series) -> int:
    """Return how many second values pass unasked. A second sample on a date is commoner than one at a time of day."""
    return max(_FEW_CLASHES, len(series.time) // (3 if series.date_only.all() else 10))


def _have_room(samples: Series) -> bool:
    """Tell whether every time has room for all its samples."""
    return bool(_sample_numbers(samples.time).max(initial=0) < _MOST_SAMPLES)


def _is_repeat(series: Series) -> np.ndarray:
    """Tell which readings only say again, at no better quality, what another says of the same time."""
    rows = np.lexsort((series.quality, series.value, series.qualifier, series.time))
    ordered = series.take(rows)
    is_repeat = np.zeros(len(rows), bool)
    is_repeat[rows[1:]] = (
        (np.diff(ordered.time) == 0)
        & (np.diff(ordered.qualifier) == 0)
        & same_values(ordered.value[1:], ordered.value[:-1])
    )
    return is_repeat


def _is_hour_twice(series: Series, is_repeat: np.ndarray) -> np.ndarray:
    """Tell which readings are the two passes of an autumn hour, whose values may be equal."""
    is_pair = (_per_time(series, series.time, "size") == 2) & ~series.date_only
    is_pair[is_pair] = may_come_twice(series.time[is_pair], None)
    repeats_rows_anyway = (is_repeat & ~is_pair).any()
    return is_pair & ~(is_repeat & repeats_rows_anyway)


def _answer(named: NamedSeries, samples: Series, usual_clashes: int, answers: Answers) -> str:
    clashes, fits = np.count_nonzero(_sample_numbers(samples.time)), _have_room(samples)
    if fits and clashes <= usual_clashes and not answers.known(_SAME_TIME):
        return _ALL
    question = tr(
        '"{tag}" has {count} readings whose time is also that of another value. If they are of different places, '
        "give the column that says so its role. Otherwise, should each time keep all its values, the last, or "
        "their mean?",
        tag=named.tag.name,
        count=clashes,
    )
    return answers.ask(_SAME_TIME, question, (_ALL, _LAST, _MEAN) if fits else (_LAST, _MEAN))


def _report_lost(named: NamedSeries, series: Series, is_kept: np.ndarray, is_repeat: np.ndarray) -> None:
    kept_value = _per_time(series, np.where(is_kept, series.value, np.nan), "last")
    lost = series.take(~is_kept & ~is_repeat & ~same_values(series.value, kept_value))
    for part, table in named.parts if len(lost.time) else ():
        is_lost = np.isin(part.rows, lost.rows) & np.isin(split_times(part.time)[0], lost.time)
        table.skipped_rows.mark(part.rows[is_lost], SkipReason.SAME_TIME)


def _per_time(series: Series, values: np.ndarray, statistic: str) -> np.ndarray:
    """Give each reading a statistic of `values` over all the readings of its time."""
    return pd.Series(values).groupby(series.time, sort=False).transform(statistic).to_numpy()


def _sample_numbers(time: np.ndarray) -> np.ndarray:
    return np.arange(len(time)) - time.searchsorted(time)
