"""Places the grid's rows on the target's own timestamps, through clock changes too."""

from dataclasses import dataclass, replace
from datetime import tzinfo

import numpy as np
import pandas as pd

from engine.cleaning.cadence import SAMPLE_COUNT, SAMPLE_SPAN, cadence_of
from engine.cleaning.times import DAY, HOUR, MINUTE, SECOND, length_of, microseconds

_ROUND_UNITS = (HOUR, 15 * MINUTE, 5 * MINUTE, MINUTE, SECOND)


@dataclass(frozen=True)
class Axis:
    """A regular time axis, whose rows fall `phase` after each multiple of `step`. Lengths are in microseconds."""

    step: int
    phase: int
    tz: tzinfo
    offset: int
    """The wall clock's lead over UTC when the readings began."""
    follows_wall_clock: bool

    def rows(self, start: pd.Timestamp, end: pd.Timestamp) -> pd.DatetimeIndex:
        """Return every row from `start` to `end`, both included."""
        first, last = microseconds(pd.DatetimeIndex([start.tz_convert(self.tz), end.tz_convert(self.tz)]))
        margin = 3 * HOUR if self.follows_wall_clock else 0
        counts = np.arange(self._row_number(first - margin), self._row_number(last + margin) + 1)
        wall = counts * self.step + self.phase
        if self.follows_wall_clock:
            naive = pd.DatetimeIndex(wall.astype("datetime64[us]"))
            rows = naive.tz_localize(self.tz, ambiguous=np.ones(len(wall), bool), nonexistent="shift_forward").unique()
        else:
            rows = pd.DatetimeIndex((wall - self.offset).astype("datetime64[us]"), tz="UTC").tz_convert(self.tz)
        return rows[(rows >= start) & (rows <= end)].rename("time")

    def rows_after(self, time: pd.Timestamp, count: int) -> pd.DatetimeIndex:
        rows = self.rows(time, time + self.reach(count))
        return rows[rows > time][:count]

    def reach(self, count: int) -> pd.Timedelta:
        """Return a span that is sure to hold this many rows, whatever the clocks do."""
        return pd.Timedelta(microseconds=(count + 1) * self.step + 2 * HOUR * self.follows_wall_clock)

    def after_clock_change(self, reading: pd.Timestamp) -> "Axis":
        """Return the axis for a source whose first reading after the clocks changed came at this time.

        People and most SCADA systems keep to the wall clock; a logger keeps its own.
        """
        steady = replace(self, follows_wall_clock=False)
        return steady if len(steady.rows(reading, reading)) > len(self.rows(reading, reading)) else self

    def _row_number(self, time: int) -> int:
        return (time + self.offset - self.phase) // self.step


def align_axis(known: pd.Series, values: np.ndarray, step: pd.Timedelta) -> Axis:
    """Fit an axis to a target's first readings, so that later ones cannot move it."""
    times = microseconds(known)
    offsets = microseconds(known.dt.tz_localize(None)) - times
    count = max(SAMPLE_COUNT, int(np.searchsorted(times, times[0] + SAMPLE_SPAN)))
    sample = np.flatnonzero(np.logical_and.accumulate(offsets[:count] == offsets[0]))
    wall, values, length = times[sample] + offsets[0], values[sample], length_of(step)

    cadence = cadence_of(wall, values)
    if cadence.is_held:
        wall = wall[1:][np.abs(np.diff(values)) > cadence.jitter]
    phase = _phase(wall, cadence.updated, length)
    return Axis(length, phase, known.dt.tz, int(offsets[0]), follows_wall_clock=length > HOUR)


def midnight_axis(step: pd.Timedelta, start: pd.Timestamp) -> Axis:
    """Return an axis counted from midnight, for tags of which none is the target."""
    return Axis(length_of(step), 0, start.tz, length_of(start.utcoffset()), follows_wall_clock=length_of(step) > HOUR)


def first_clock_change(start: pd.Timestamp) -> pd.Timestamp | None:
    """Find the first hour, within a year of `start`, at which the clocks have changed."""
    hours = pd.date_range(start, periods=366 * DAY // HOUR, freq="h")
    offsets = microseconds(hours.tz_localize(None)) - microseconds(hours)
    changed = hours[offsets != offsets[0]]
    return changed[0] if len(changed) else None


def _phase(wall: np.ndarray, interval: int, step: int) -> int:
    """Choose the phase at which results wait least for their row. The shares that count as regular are judgements."""
    if interval < 0.75 * step:
        phase, share = _mode_and_share(wall % interval)
        return phase if share >= 0.75 and step % interval == 0 else 0
    phase, share = _mode_and_share(wall % step)
    if share >= 0.9:
        return phase
    if interval > 2 * step:
        return 0
    phases = wall[: 4 * SAMPLE_COUNT] % step
    best = int(phases[((phases[:, None] - phases) % step).sum(axis=1).argmin()])
    unit = next((unit for unit in _ROUND_UNITS if unit <= step / 12), SECOND)
    # Unpunctual results get a little room, or the next late one would wait a whole step.
    return (best // unit + 1) * unit % step if (phases % unit).any() else best


def _mode_and_share(values: np.ndarray) -> tuple[int, float]:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()]), counts.max() / len(values)
