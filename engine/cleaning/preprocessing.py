"""The papers' preprocessing steps, made causal: a row's result never depends on a later row.

Each step takes a column on a regular grid, with gaps as NaN. Where it needs statistics of the data, it takes them
from `reference`, which for a model is its training rows.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

import numpy as np
import pandas as pd

from engine.domain.progress import Progress

Table = TypeVar("Table", pd.Series, pd.DataFrame)

_SHORT_GAP = pd.Timedelta(hours=3)  # the longest gap that is filled along a line


class GapFilling(Enum):
    NONE = auto()
    EXTEND = auto()
    INTERPOLATE = auto()


class ScalingMethod(Enum):
    NONE = auto()
    MIN_MAX = auto()
    Z_SCORE = auto()


@dataclass(frozen=True)
class PreprocessingOptions:
    iqr_rule: bool = False
    short_gaps: GapFilling = GapFilling.NONE
    fill_with_mean: bool = False
    smoothing_window: int = 0
    """In steps; 0 for no smoothing."""
    scaling: ScalingMethod = ScalingMethod.NONE


@dataclass(frozen=True)
class Preprocessed:
    before: pd.Series
    after: pd.Series
    removed: pd.Series
    filled: int


def longest_short_gap(step: pd.Timedelta) -> int:
    """Return how many steps of a gap are filled along a line, which is at least one."""
    return max(1, _SHORT_GAP // step)


def preprocess(
    before: pd.Series, step: pd.Timedelta, options: PreprocessingOptions, progress: Progress
) -> Preprocessed:
    """Apply the chosen steps in the papers' order, with the quartiles, mean and range of the whole series."""
    kept = drop_iqr_outliers(before, before) if options.iqr_rule else before
    removed, after = before[kept.isna()].dropna(), kept
    if options.short_gaps is GapFilling.EXTEND:
        after = fill_short_gaps(after, longest_short_gap(step))
    elif options.short_gaps is GapFilling.INTERPOLATE:
        after = interpolate_closed_gaps(after, longest_short_gap(step))
    if options.fill_with_mean:
        after = fill_with_mean(after, kept)
    progress.check()
    if options.smoothing_window:
        after = savitzky_golay(after, options.smoothing_window)
    if options.scaling is not ScalingMethod.NONE:
        after = (min_max if options.scaling is ScalingMethod.MIN_MAX else z_score)(after, after)
    return Preprocessed(before, after, removed, int(after.count() - kept.count()))


def drop_iqr_outliers(values: Table, reference: Table) -> Table:
    """Blank what lies over 1.5 interquartile ranges outside the quartiles. This removes real events too."""
    low, high = reference.quantile(0.25), reference.quantile(0.75)
    return values.mask((values < low - 1.5 * (high - low)) | (values > high + 1.5 * (high - low)))


def fill_with_mean(values: pd.Series, reference: pd.Series) -> pd.Series:
    return values.fillna(reference.mean())


def fill_short_gaps(values: pd.Series, longest: int) -> pd.Series:
    """Fill up to `longest` rows of a gap along the line through the last two readings, levelling off after one span.

    A line to the reading after the gap would use a value that was not yet known.
    """
    row = pd.Series(np.arange(len(values), dtype=float), values.index)
    known = values.notna()
    span = row[known].diff().reindex(values.index).ffill()
    rise = values[known].diff().reindex(values.index).ffill()
    waited = row - row.where(known).ffill()
    line = values.ffill() + (rise * (waited / span).clip(upper=1)).fillna(0)
    return values.fillna(line.where(waited <= longest))


def interpolate_closed_gaps(values: pd.Series, longest: int) -> pd.Series:
    """Join the readings on both sides of each gap of up to `longest` rows, as of the last row.

    This step alone is not causal: a filled row depends on the reading that closed its gap. So give it only what was
    known at the origin, such as a model's input window.
    """
    gap_length = values.isna().groupby(values.notna().cumsum()).transform("sum")
    return values.fillna(values.interpolate(limit_area="inside").where(gap_length <= longest))


def savitzky_golay(values: pd.Series, window: int, order: int = 2) -> pd.Series:
    """Smooth with the one-sided filter: each row is the end of a polynomial fitted to the `window` rows up to it.

    A row whose window has a gap is left as it is.
    """
    from scipy.signal import savgol_coeffs

    weights = savgol_coeffs(window, order, pos=window - 1)
    smoothed = sum((weight * values.shift(lag) for lag, weight in enumerate(weights)), start=0 * values)
    return smoothed.fillna(values)


def min_max(values: pd.Series, reference: pd.Series) -> pd.Series:
    return (values - reference.min()) / (reference.max() - reference.min() or 1)


def z_score(values: pd.Series, reference: pd.Series) -> pd.Series:
    return (values - reference.mean()) / (reference.std(ddof=0) or 1)
