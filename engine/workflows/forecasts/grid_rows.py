"""Where a grid's rows lie: their alignment with the target's readings, and the last complete step."""

import numpy as np
import pandas as pd

from engine.cleaning.axis import Axis, align_axis, first_clock_change
from engine.cleaning.cadence import SAMPLE_COUNT, SAMPLE_SPAN, latest_cadence
from engine.cleaning.times import microseconds
from engine.domain.measurements.readings import known_from, stated_times
from engine.domain.measurements.tags import Tag
from engine.plant.queries import nth_reading_time
from engine.plant.readings import load_readings
from engine.plant.tags import TAGS
from engine.workflows.data.flagging import Flagger, stored_sources
from engine.workflows.workspace import Workspace

_INSTANT = pd.Timedelta(microseconds=1)
_RECENT_STEPS = 28  # that give a step's usual number of results; a judgement, four weeks of a daily tag


def find_axis(workspace: Workspace, target: Tag, step: pd.Timedelta, until: pd.Timestamp) -> tuple[Axis, pd.Timestamp]:
    """Align an axis with the target's first readings. Also return when the first of them became known."""
    opening = one_per_sampling(_first_readings(workspace, target, None, until))
    known = known_from(opening, target)
    axis = align_axis(known, opening["value"].to_numpy(), step)
    if axis.follows_wall_clock and (change := first_clock_change(known.iloc[0])) is not None:
        later = _first_readings(workspace, target, change, until)
        if len(later):
            axis = axis.after_clock_change(known_from(later, target).iloc[0])
    return axis, known.min()


def _first_readings(workspace: Workspace, tag: Tag, start: pd.Timestamp | None, until: pd.Timestamp) -> pd.DataFrame:
    """Load enough of the tag's readings from `start` on to show at what times it is measured."""
    plant, sources = workspace.plant, stored_sources(tag, {each.id: each for each in TAGS.all(workspace.plant)})
    begun = (
        max(nth_reading_time(plant, [source], 1, start, until) or until for source in sources) if tag.parts else start
    )
    sampled = max(nth_reading_time(plant, [source], SAMPLE_COUNT, begun, until) or until for source in sources)
    end = min(sampled + pd.Timedelta(microseconds=SAMPLE_SPAN), until)
    if not tag.parts:
        return load_readings(plant, tag, start, end)
    early = Flagger(workspace, begun, end).readings(tag, warnings=False)
    return early if len(early) else Flagger(workspace, begun, until).readings(tag, warnings=False)


def end_of_last_step(recent: pd.DataFrame, target: Tag, axis: Axis) -> pd.Timestamp:
    """Return the row of the last reading if its step is complete, or else that reading's time.

    It is complete once no further reading is due in it, or it has as many new results as recent steps had.
    """
    known, cadence = known_from(recent, target), latest_cadence(recent)
    last = known.max()
    row = axis.rows_after(last - _INSTANT, 1)[0]
    if row - last < pd.Timedelta(microseconds=cadence.logged):
        return row
    if cadence.is_held:
        known = known[recent["value"].diff().abs() > cadence.jitter]
    edges = axis.rows(row - axis.reach(_RECENT_STEPS), row)
    counts = np.diff(np.searchsorted(np.sort(microseconds(known)), microseconds(edges), side="right"))
    earlier = counts[:-1][counts[:-1] > 0]
    expected = np.quantile(earlier, 0.5, method="lower") if len(earlier) else axis.step / cadence.updated
    return row if counts[-1] >= expected else last


def row_edges(axis: Axis, start: pd.Timestamp, end: pd.Timestamp, most_rows: int) -> pd.DatetimeIndex:
    """Return the times of the last `most_rows` rows from `start` to `end`, after that of the row before them."""
    span = min((end - start).value // 1000 // axis.step + 1, most_rows)
    rows = axis.rows(end - axis.reach(max(span, 0) + 1), end)
    return rows[max(rows.searchsorted(start) - 1, len(rows) - most_rows - 1, 0) :]


def one_per_sampling(readings: pd.DataFrame) -> pd.DataFrame:
    """Leave out further results with the same time or date, which say nothing of how often a tag is measured."""
    return readings[~stated_times(readings["time"]).duplicated()]
