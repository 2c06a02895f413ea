"""Every forecast and estimate that was issued, as it was issued, and the trained models behind them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.forecasts import Forecast
from engine.plant.encoding import from_json, from_stored_times, to_json, to_stored_time
from engine.plant.file import PlantFile

_LATEST = """
    SELECT body FROM forecasts WHERE number = (
        SELECT arg_max(number, (CASE WHEN $3 IS NOT NULL THEN origin END, number)) FROM forecasts
        WHERE tag_id = $1 AND is_estimate = $2 AND origin <= coalesce($3, origin)
    )
"""
_POINTS = """
    SELECT origin,
        unnest(CAST(body -> 'times' AS TIMESTAMPTZ[]))::TIMESTAMP AS time,
        unnest(CAST(body -> 'median' AS DOUBLE[])) AS forecast,
        unnest(CAST(body -> 'lower' AS DOUBLE[])) AS lower,
        unnest(CAST(body -> 'upper' AS DOUBLE[])) AS upper
    FROM forecasts
    WHERE number IN (
        SELECT max(number) FROM forecasts
        WHERE tag_id = ? AND is_estimate = ? AND origin BETWEEN ? AND ? GROUP BY origin
    )
    ORDER BY origin, time
"""


@dataclass(frozen=True)
class ForecastLog:
    """Reads either the forecasts or the estimates, which share one table."""

    is_estimate: bool

    def latest(self, plant: PlantFile, tag_id: int, origin: pd.Timestamp | None = None) -> Forecast | None:
        """Return the one issued last or, given `origin`, the last whose origin is no later than that."""
        rows = plant.rows(_LATEST, [tag_id, self.is_estimate, None if origin is None else to_stored_time(origin)])
        return from_json(rows[0][0], Forecast, plant.clock.tz) if rows else None

    def points(self, plant: PlantFile, tag_id: int, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
        """Return `origin, time, forecast, lower, upper` of the last one issued at each origin from `start` to `end`."""
        with plant.cursor() as cursor:
            points = cursor.execute(
                _POINTS, [tag_id, self.is_estimate, to_stored_time(start), to_stored_time(end)]
            ).df()
        times = {name: from_stored_times(np.asarray(points[name]), plant.clock.tz) for name in ("origin", "time")}
        return points.assign(**times)


FORECASTS, ESTIMATES = ForecastLog(is_estimate=False), ForecastLog(is_estimate=True)


def add_forecast(plant: PlantFile, tag_id: int, forecast: Forecast, issued: pd.Timestamp) -> None:
    with plant.transaction() as cursor:
        cursor.execute(
            "INSERT INTO forecasts SELECT coalesce(max(number), 0) + 1, ?, ?, ?, ?, ? FROM forecasts",
            [tag_id, forecast.is_estimate, to_stored_time(forecast.origin), to_stored_time(issued), to_json(forecast)],
        )


def save_model(plant: PlantFile, key: str, fingerprint: str, state: bytes) -> None:
    """Store a model. Models are a cache: one that no longer fits its fingerprint is simply trained again."""
    with plant.transaction() as cursor:
        cursor.execute("DELETE FROM models WHERE key = ?", [key])
        cursor.execute("INSERT INTO models VALUES (?, ?, ?)", [key, fingerprint, state])


def load_model(plant: PlantFile, key: str, fingerprint: str) -> bytes | None:
    """Return the stored model, or None if there is none or it was trained under another fingerprint."""
    rows = plant.rows("SELECT state FROM models WHERE key = ? AND fingerprint = ?", [key, fingerprint])
    return rows[0][0] if rows else None
