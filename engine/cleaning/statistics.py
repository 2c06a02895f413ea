"""Descriptive statistics, the Shapiro-Wilk test, histograms, box plots and Pearson's correlation."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress

_MOST_TESTED = 5000  # beyond this the test's p-value is not reliable
_BINS = 40  # the most bars in a histogram; a judgement, like the next two
_MOST_OUTLIERS = 100  # drawn on each side of a box plot, where more would only overlap
_FEWEST_PAIRS = 10  # a correlation of fewer is mostly chance


@dataclass(frozen=True)
class BoxSummary:
    """The figures of a box plot, whose whiskers reach the furthest values within 1.5 interquartile ranges."""

    low_whisker: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high_whisker: float
    outliers: np.ndarray
    """An even sample of those beyond the whiskers, the most extreme included."""


@dataclass(frozen=True)
class TagStatistics:
    tag: Tag
    count: int
    mean: float
    deviation: float
    lowest: float
    highest: float
    skewness: float
    kurtosis: float
    """Excess kurtosis: 0 for a normal distribution."""
    box: BoxSummary
    bin_counts: np.ndarray
    bin_edges: np.ndarray
    sample: np.ndarray
    """Values evenly spread in time, for the Shapiro-Wilk test."""
    shapiro_w: float | None = None
    shapiro_p: float | None = None


@dataclass(frozen=True)
class PlantStatistics:
    descriptions: tuple[TagStatistics, ...]
    pearson: pd.DataFrame
    """By tag name; NaN for a pair with fewer than ten steps in common."""


def describe(values: np.ndarray, tag: Tag) -> TagStatistics:
    series, ordered = pd.Series(values), np.sort(values)
    box = _box(ordered)
    bin_counts, bin_edges = _histogram(ordered, box)
    return TagStatistics(
        tag,
        len(values),
        mean=float(series.mean()),
        deviation=float(series.std()),
        lowest=float(ordered[0]),
        highest=float(ordered[-1]),
        skewness=float(series.skew()),
        kurtosis=float(series.kurt()),
        box=box,
        bin_counts=bin_counts,
        bin_edges=bin_edges,
        sample=_even_sample(values, _MOST_TESTED),
    )


def complete_statistics(descriptions: list[TagStatistics], means: pd.DataFrame, progress: Progress) -> PlantStatistics:
    """Add the Shapiro-Wilk tests and the correlations, which need SciPy or would stall the window."""
    from scipy.stats import shapiro

    tested = []
    for index, each in enumerate(descriptions):
        progress.report(index / len(descriptions))
        if len(each.sample) >= 3 and np.ptp(each.sample) > 0:
            result = shapiro(each.sample)
            each = replace(each, shapiro_w=float(result.statistic), shapiro_p=float(result.pvalue))
        tested.append(each)
    return PlantStatistics(tuple(tested), means.corr(min_periods=_FEWEST_PAIRS))


def _box(ordered: np.ndarray) -> BoxSummary:
    lower, median, upper = map(float, np.quantile(ordered, [0.25, 0.5, 0.75]))
    first = np.searchsorted(ordered, lower - 1.5 * (upper - lower))
    stop = np.searchsorted(ordered, upper + 1.5 * (upper - lower), "right")
    outliers = np.r_[_even_sample(ordered[:first], _MOST_OUTLIERS), _even_sample(ordered[stop:], _MOST_OUTLIERS)]
    return BoxSummary(float(ordered[first]), lower, median, upper, float(ordered[stop - 1]), outliers)


def _histogram(ordered: np.ndarray, box: BoxSummary) -> tuple[np.ndarray, np.ndarray]:
    """Count the values in bars, leaving out those so far away that the rest would share one bar."""
    reach = 10 * (box.upper_quartile - box.lower_quartile) or np.inf
    low, high = max(ordered[0], box.lower_quartile - reach), min(ordered[-1], box.upper_quartile + reach)
    rises = np.diff(ordered)
    digit = rises[rises > 0].min() if rises.any() else 1.0
    # Bars of whole digits, or rounded readings would make every few bars stand out.
    width = max(np.ceil((high - low) / min(_BINS, 2 * np.sqrt(len(ordered))) / digit), 1) * digit
    return np.histogram(ordered, low - digit / 2 + width * np.arange((high - low + digit / 2) // width + 2))


def _even_sample(values: np.ndarray, most: int) -> np.ndarray:
    return values[np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)]
