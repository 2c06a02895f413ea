"""Loads what a tag did, with all that is drawn around it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from engine.cleaning.flags import has_flag
from engine.domain.display.envelope import Envelope, gap_threshold
from engine.domain.display.trends import Trend
from engine.domain.measurements.flags import DOUBTFUL, flag_title
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.plant.forecasts import FORECASTS
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.handling import alarm_marks
from engine.workflows.alarms.limits import limits_of, lines_of, scale_of
from engine.workflows.data.flagging import flagged_readings
from engine.workflows.data.watches import list_watches
from engine.workflows.forecasts.estimating import Estimator, past_estimates
from engine.workflows.forecasts.updates import current_forecast
from engine.workflows.logbook.notes import list_notes
from engine.workflows.reports.csv_output import write_csv
from engine.workflows.workspace import Workspace

_LONG_AGO, _FAR_AHEAD = pd.Timestamp("1900-01-01", tz="UTC"), pd.Timestamp("2200-01-01", tz="UTC")


def load_trend(
    workspace: Workspace, tag: Tag, start: pd.Timestamp | None = None, end: pd.Timestamp | None = None
) -> Trend:
    readings = flagged_readings(workspace, tag, start, end)
    interval = TagEvidence(workspace, tag).interval if len(readings) else pd.Timedelta(0)
    limits, now = limits_of(workspace, tag.id), workspace.clock.now()
    scale = scale_of(limits, tag)
    watch = next((watch for watched, watch in list_watches(workspace) if watched.id == tag.id), None)
    span = start or _LONG_AGO, end or _FAR_AHEAD
    estimated = watch is not None and watch.estimate
    return replace(
        readings_trend(tag, readings, interval, now),
        limits=lines_of(limits, now),
        bands=scale.bands if scale else (),
        alarms=alarm_marks(workspace, tag.id, start, end),
        notes=tuple(list_notes(workspace, start, end, tag.id)),
        forecast=current_forecast(workspace, tag.id) if watch else None,
        past_forecasts=_first_forecasts(FORECASTS.points(workspace.plant, tag.id, *span)) if watch else None,
        estimates=_first_forecasts(past_estimates(workspace, tag.id, *span)) if estimated else None,
        estimate=current_forecast(workspace, tag.id, Estimator) if estimated else None,
    )


def readings_trend(tag: Tag, readings: pd.DataFrame, interval: pd.Timedelta, now: pd.Timestamp) -> Trend:
    """Make a trend of flagged readings alone, with the values that are known in advance set apart."""
    gap = gap_threshold(readings["time"], interval)
    count = readings["time"].searchsorted(now, "right") if tag.known_ahead else len(readings)
    measured = readings.iloc[:count]
    # What lies ahead begins at the last reading, so that the two lines join.
    ahead = readings.iloc[max(count - 1, 0) :] if count < len(readings) else readings.iloc[:0]
    parts = measured, measured[has_flag(measured["flags"], DOUBTFUL)], ahead
    lines = [Envelope(part["time"], part["value"].to_numpy(), gap) for part in parts]
    return Trend(tag, lines[0], now, flagged=lines[1], ahead=lines[2])


def export_trends(
    workspace: Workspace, tags: Sequence[Tag], start: pd.Timestamp, end: pd.Timestamp, out: Path, progress: Progress
) -> None:
    """Write the raw readings between two wall-clock times, with their flags."""
    span = [workspace.clock.parse(time.isoformat()) for time in (start, end)]

    def tables() -> Iterator[pd.DataFrame]:
        for index, tag in enumerate(tags):
            progress.report(index / len(tags))
            readings = flagged_readings(workspace, tag, *span)
            titles = {flags: flag_title(flags) if flags else "" for flags in readings["flags"].unique()}
            yield readings[["time"]].assign(
                tag=tag.name, value=readings["value"], unit=tag.unit, flag=readings["flags"].map(titles)
            )

    write_csv(workspace, tables(), out)


def _first_forecasts(points: pd.DataFrame) -> Envelope:
    """Keep for each time the first forecast that reached it: the hardest test, and the most notice."""
    first = points.drop_duplicates("time").sort_values("time")
    return Envelope(first["time"], first["forecast"].to_numpy(), gap_threshold(first["time"], pd.Timedelta(0)))
