"""A forecast with a chosen explanation."""

import pandas as pd

from engine.domain.forecasts import Contribution, Explanation, Forecast, InputRole

ORIGIN = pd.Timestamp("2025-03-04 10:00", tz="Asia/Shanghai")


def pull(tag, *values, change=1.0, hours=4, standing=0.5):
    role = {"TN": InputRole.OWN_PAST, "": InputRole.CALENDAR}.get(tag, InputRole.OTHER_TAG)
    return Contribution(tag, role, values, change, ORIGIN - pd.Timedelta(hours=hours), standing)


def forecast_with(*pulls, **fields):
    median = tuple(1.2 + sum(values) for values in zip(*(each.values for each in pulls), strict=True))
    times = tuple(ORIGIN + pd.Timedelta(hours=ahead + 1) for ahead in range(len(median)))
    lower, upper = (tuple(value + offset for value in median) for offset in (-0.2, 0.2))
    explanation = Explanation((1.2,) * len(median), pulls)
    return Forecast("TN", "mg/L", "auto", ORIGIN, 1.2, times, median, lower, upper, explanation, **fields)
