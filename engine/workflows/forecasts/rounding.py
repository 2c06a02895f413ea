"""Rounds a forecast as it is issued, since it is kept for good and unrounded digits cannot be compressed."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.domain.forecasts import Contribution, Explanation, Forecast

_DIGITS = 7  # more than any instrument gives
_PULL_DIGITS = 3  # of the largest contribution at each step, which the screens and reports show to two
_SUM_DIGITS = 12  # drops only the noise of adding decimals in binary


def rounded(forecast: Forecast) -> Forecast:
    """Return the forecast with no more digits than mean something. Its explanation still adds up to it."""
    median, contributions = _significant(forecast.median), forecast.explanation.contributions
    pulls = np.reshape([each.values for each in contributions], (len(contributions), len(median)))
    pulls = np.column_stack([_to_digits_of_largest(at_step) for at_step in pulls.T])
    explanation = Explanation(
        base=_significant(median - pulls.sum(axis=0), _SUM_DIGITS),
        contributions=tuple(map(_rounded_contribution, contributions, pulls)),
    )
    lower, upper = _significant(forecast.lower), _significant(forecast.upper)
    return replace(forecast, median=median, lower=lower, upper=upper, explanation=explanation)


def _rounded_contribution(contribution: Contribution, pulls: np.ndarray) -> Contribution:
    change, standing = _significant((contribution.change, contribution.standing))
    return replace(
        contribution,
        values=_significant(pulls, _SUM_DIGITS),
        change=change,
        standing=standing,
        latest=contribution.latest and _significant([contribution.latest])[0],
        coming=_significant(contribution.coming),
    )


def _to_digits_of_largest(values: np.ndarray) -> np.ndarray:
    largest = np.abs(values).max(initial=0)
    if not 0 < largest < np.inf:
        return values
    return values.round(_PULL_DIGITS - 1 - int(np.floor(np.log10(largest)))) + 0.0  # the sum turns -0.0 into 0.0


def _significant(values: Iterable[float], digits: int = _DIGITS) -> tuple[float, ...]:
    return tuple(float(f"{value:.{digits}g}") for value in values)
