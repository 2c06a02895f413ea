"""Turns the trends in view into one table, with a row for each time and a column for each line."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from engine.domain.display.envelope import wall_seconds
from engine.domain.display.trends import Trend
from engine.domain.language import tr
from engine.reports.writers.sheets import Sheet, check_row_count


def trend_sheet(trends: Sequence[Trend], start: float, end: float) -> Sheet:
    """Tabulate every point between two wall-clock seconds, and not only those that a plot has room to draw."""
    headings, columns = [tr("Time")], []
    for trend in trends:
        for name, seconds, values in _lines(trend):
            within = (seconds >= start) & (seconds <= end)
            check_row_count(int(within.sum()))
            if within.any() or not name:
                headings.append(f"{trend.tag.label} · {name}" if name else trend.tag.label)
                times = pd.Series(seconds[within].round())
                # A time comes twice when the clocks go back, and for a second sample.
                columns.append(pd.Series(values[within], [times, times.groupby(times).cumcount()]))
    if not columns:
        return Sheet(headings, [])
    table = pd.concat(columns, axis=1).sort_index()
    check_row_count(len(table))
    table.index = pd.to_datetime(table.index.get_level_values(0), unit="s")
    return Sheet(headings, list(table.itertuples(name=None)))


def _lines(trend: Trend) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    yield "", trend.readings.stated_seconds, trend.readings.values
    named = {
        tr("Known in advance"): trend.ahead,
        tr("Earlier"): trend.earlier,
        tr("Past forecasts"): trend.past_forecasts,
        tr("Past estimates"): trend.estimates,
    }
    yield from ((name, series.stated_seconds, series.values) for name, series in named.items() if series)
    if trend.means:
        yield tr("Mean of the period that starts then"), wall_seconds(trend.means.starts), trend.means.values
    for forecast in filter(None, (trend.forecast, trend.estimate)):
        seconds = wall_seconds(pd.DatetimeIndex(forecast.times))
        name = tr("Estimate") if forecast.is_estimate else tr("Forecast")
        for title, values in (
            (name, forecast.median),
            (f"{name} 5 %", forecast.lower),
            (f"{name} 95 %", forecast.upper),
        ):
            yield title, seconds, np.array(values)
