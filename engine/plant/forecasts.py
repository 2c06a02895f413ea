"""Every forecast and estimate that was issued, as it was issued."""

import numpy as np
import pandas as pd

from engine.domain.forecasts import Forecast
from engine.plant.encoding import from_json, from_stored_times, to_json, to_stored_time
from engine.plant.file import PlantFile


def add_forecast(plant: PlantFile, tag_id: int, forecast: Forecast, issued: pd.Timestamp) -> None:
    with plant.transaction() as cursor:
        cursor.execute(
            "INSERT INTO forecasts SELECT coalesce(max(number), 0) + 1, ?, ?, ?, ?, ? FROM forecasts",
            [tag_id, forecast.is_estimate, to_stored_time(forecast.origin), to_stored_time(issued), to_json(forecast)],
        )


def latest_forecast(
    plant: PlantFile, tag_id: int, *, estimate: bool = False, origin: pd.Timestamp | None = None
) -> Forecast | None:
    """The one issued last; with `origin`, the last whose origin is no later than that."""
    limit = to_stored_time(origin) if origin is not None else None
    rows = plant.rows(
        """
        SELECT body FROM forecasts WHERE number = (
            SELECT arg_max(number, (CASE WHEN $3 IS NOT NULL THEN origin END, number)) FROM forecasts
            WHERE tag_id = $1 AND is_estimate = $2 AND origin <= coalesce($3, origin)
        )
        """,
        [tag_id, estimate, limit],
    )
    return from_json(rows[0][0], Forecast, plant.clock.tz) if rows else None


def issued_points(
    plant: PlantFile, tag_id: int, start: pd.Timestamp, end: pd.Timestamp, *, estimate: bool = False
) -> pd.DataFrame:
    """`origin, time, forecast, lower, upper` of the last forecast issued at each origin from `start` to `end`."""
    with plant.cursor() as cursor:
        points = cursor.execute(
            """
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
            """,
            [tag_id, estimate, to_stored_time(start), to_stored_time(end)],
        ).df()
    return points.assign(
        **{column: from_stored_times(np.asarray(points[column]), plant.clock.tz) for column in ("origin", "time")}
    )
