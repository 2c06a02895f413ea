"""Thins a tag's readings to the few points of a small plot."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.display.envelope import Envelope, Polyline, gap_threshold
from engine.domain.measurements.readings import Quality

# A small plot is about this many pixels wide.
_POINTS = 300


@dataclass(frozen=True, eq=False)
class Sketch:
    """Holds the line of a tag's readings, with its peaks and dips and without those that are marked bad."""

    line: Polyline
    earliest: pd.Timestamp
    latest: pd.Timestamp
    has_times: bool
    """Whether any reading has a time of day."""


def sketch_of(readings: pd.DataFrame) -> Sketch:
    """Sketch readings that are in order of time. There must be at least one."""
    is_sound = (readings["quality"] != Quality.BAD) & readings["value"].notna()
    drawn = readings if is_sound.all() else readings[is_sound]
    line = Polyline(np.zeros(0), np.zeros(0), np.zeros(0, bool))
    if len(drawn):
        envelope = Envelope(drawn["time"], drawn["value"].to_numpy(), gap_threshold(drawn["time"], pd.Timedelta(0)))
        line = envelope.between(envelope.seconds[0], envelope.seconds[-1] + 1, _POINTS)
    return Sketch(line, readings["time"].iloc[0], readings["time"].iloc[-1], not readings["date_only"].all())
