"""A choice among the papers' preprocessing steps, applied in the papers' order so that it can be seen at work."""

from dataclasses import dataclass
from enum import Enum, auto

import pandas as pd

from engine.cleaning import preprocessing
from engine.domain.progress import Progress

SHORT_GAP = pd.Timedelta(hours=3)


class GapFilling(Enum):
    NONE = auto()
    EXTEND = auto()
    INTERPOLATE = auto()


class Scaling(Enum):
    NONE = auto()
    MIN_MAX = auto()
    Z_SCORE = auto()


@dataclass(frozen=True)
class Treatment:
    iqr_rule: bool = False
    short_gaps: GapFilling = GapFilling.NONE
    fill_with_mean: bool = False
    smoothing_window: int = 0
    """In steps; 0 for no smoothing."""
    scaling: Scaling = Scaling.NONE


@dataclass(frozen=True)
class Treated:
    before: pd.Series
    after: pd.Series
    removed: pd.Series
    filled: int


def longest_short_gap(step: pd.Timedelta) -> int:
    """In steps; one, where a single step is already longer than three hours."""
    return max(1, SHORT_GAP // step)


def treat(before: pd.Series, step: pd.Timedelta, treatment: Treatment, progress: Progress) -> Treated:
    """Quartiles, mean and range are those of the whole series, as a model takes them from its training rows."""
    kept = preprocessing.drop_iqr_outliers(before, before) if treatment.iqr_rule else before
    removed, after = before[kept.isna()].dropna(), kept
    if treatment.short_gaps is GapFilling.EXTEND:
        after = preprocessing.fill_short_gaps(after, longest_short_gap(step))
    elif treatment.short_gaps is GapFilling.INTERPOLATE:
        after = preprocessing.interpolate_closed_gaps(after, longest_short_gap(step))
    if treatment.fill_with_mean:
        after = preprocessing.fill_with_mean(after, kept)
    progress.check()
    if treatment.smoothing_window:
        after = preprocessing.savitzky_golay(after, treatment.smoothing_window)
    if treatment.scaling is not Scaling.NONE:
        after = (preprocessing.min_max if treatment.scaling is Scaling.MIN_MAX else preprocessing.z_score)(after, after)
    return Treated(before, after, removed, int(after.count() - kept.count()))
