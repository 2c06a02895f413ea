"""The number of samples in a year that may fail, under the EU's urban waste water directive."""

import numpy as np

from engine.domain.watching.limits import Limit, outward

# Directive 91/271/EEC, annex I, table 3: the fewest samples in a year that allow one failure, two, and so on.
_FEWEST_SAMPLES = (
    4, 8, 17, 29, 41, 54, 68, 82, 96, 111, 126, 141, 156, 172, 188, 204, 220, 236, 252, 269, 285, 301, 318, 335, 351,
)  # fmt: skip


def allowed_failures(samples: float) -> int:
    return int(np.searchsorted(_FEWEST_SAMPLES, samples, "right"))


def worst_not_allowed(values: np.ndarray, allowed: int, limit: Limit) -> float:
    """Give the worst value that is left once the allowed number are set aside. None past the ceiling is."""
    if not len(values):
        return np.nan
    sign = outward(limit.side)
    worst_first = np.sort(sign * values)[::-1]
    if limit.ceiling is not None and worst_first[0] > sign * limit.ceiling:
        return float(sign * worst_first[0])
    # So early in a year that every result may fail, the figure can be no worse than the limit.
    return float(sign * (worst_first[allowed] if allowed < len(values) else min(worst_first[-1], sign * limit.value)))
