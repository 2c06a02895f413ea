"""A tag's readings as evidence: which are sound, which are samples, and for how long each stands."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from engine.cleaning.flags import believe_samples, has_flag
from engine.cleaning.spacing import Spacing, spacing_of, with_samples_marked
from engine.cleaning.times import microseconds
from engine.domain.measurements.flags import DOUBTFUL, FROZEN, JUMPS, Flag

_FIRST_LOOK = 64  # readings searched at a time; it bears only on speed
_LONGEST_SPIKE = 2
"""A signal that is back within this many further readings of a jump never really went there."""
_STOOD_STEPS = 3
"""A historian that logs only changes confirms a jump by staying quiet for this long."""


@dataclass(frozen=True)
class Evidence:
    """What is known of one tag over some stretch of time."""

    readings: pd.DataFrame
    """Raw readings with their `flags`, and these further columns. Durations are in microseconds.

    doubt          the flags that keep the reading from showing compliance; 0 if it is sound
    is_sample      a separate result, such as a laboratory's, as against part of an online signal
    step           the usual time between readings just then
    stands_from    when it begins to stand, in microseconds since 1970
    stands_for     the time to the next reading, or one step where readings are missing
    longest_hold   the longest wait for the next reading that leaves none missing
    longest_pause  how long the next reading may take before the tag counts as silent
    before_stop    it is the last before a habitual pause in which the logger may be off
    longest_rest   how long it stands with no successor where only changes are logged, and otherwise 0
    """
    interval: pd.Timedelta
    """The time between true updates."""
    temperatures: pd.DataFrame | None = None
    """Sound readings in °C, for a limit that eases in cold water."""
    is_concentration: bool = False
    more_is_due: bool = False
    """The tag's export is on time, so a period that lacks its last readings can wait for them."""
    lab_delay: pd.Timedelta = field(default_factory=lambda: pd.Timedelta(0))
    flows: pd.DataFrame | None = None
    """The readings of the flow that weights a mean."""
    influent: "Evidence | None" = None
    """What a removal is measured from, in this tag's unit."""
    unpaired: pd.DataFrame | None = None
    """For a derived tag, the `unpaired_samples` with their `unit`."""

    def since(self, start: pd.Timestamp | None) -> "Evidence":
        first = 0 if start is None else self.readings["time"].searchsorted(start)
        return replace(self, readings=self.readings.iloc[first:])

    def until(self, end: pd.Timestamp) -> "Evidence":
        return replace(self, readings=self.readings.iloc[: self.readings["time"].searchsorted(end, "right")])


def evidence_of(flagged: pd.DataFrame, interval: pd.Timedelta, typed_in: Sequence[pd.Timestamp] = ()) -> Evidence:
    """Weigh flagged readings. A result that was typed in is a sample, and one that is repeated counts once."""
    flagged = with_samples_marked(flagged, typed_in)
    spacing = spacing_of(microseconds(flagged["time"]), flagged["is_sample"].to_numpy())
    doubt = _doubts(flagged["value"].to_numpy(), flagged["flags"].to_numpy(np.uint16), spacing)
    return Evidence(flagged.assign(doubt=doubt, **vars(spacing)), interval)


def _doubts(values: np.ndarray, flags: np.ndarray, spacing: Spacing) -> np.ndarray:
    """Clear the flags that need not stand. A jump is real in a sample, or once the signal stays where it landed."""
    doubt = flags & np.uint16(DOUBTFUL)
    jumps = np.flatnonzero(has_flag(doubt, JUMPS))
    before, landed = values[jumps - 1][:, None], values[jumps][:, None]
    following = jumps[:, None] + np.arange(1, _LONGEST_SPIKE + 1)
    after = values.take(following, mode="clip")
    stayed = np.logical_and.accumulate(np.abs(after - landed) < np.abs(after - before), axis=1)
    stood = spacing.stands_for[jumps] > _STOOD_STEPS * spacing.step[jumps]
    is_real = spacing.is_sample[jumps] | stood | (stayed[:, -1] & (jumps < len(values) - 1))
    doubt[following[stayed & ~is_real[:, None] & (following < len(values))]] |= np.uint16(Flag.SPIKE)
    doubt[jumps[is_real]] &= ~np.uint16(JUMPS)
    return _with_hindsight(values, believe_samples(values, doubt, spacing.is_sample))


def _with_hindsight(values: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """Spread the doubt over the whole of each flat line, which flags mark only from when it is clear."""
    for start, stop in np.flatnonzero(np.diff(has_flag(doubt, FROZEN), prepend=False, append=False)).reshape(-1, 2):
        first, last = doubt[[start, stop - 1]] & np.uint16(FROZEN)
        opening, closing = values[start:stop][:_FIRST_LOOK], values[start:stop][-_FIRST_LOOK:]
        doubt[start - _count_alike(values[:start][::-1], opening) : start] |= first
        doubt[stop : stop + _count_alike(values[stop:], closing)] |= last
    return doubt


def _count_alike(values: np.ndarray, flat: np.ndarray) -> int:
    """Count the values, from the first on, that lie within a flat line's own jitter."""
    count = _FIRST_LOOK
    while True:
        differs = (values[:count] < flat.min()) | (values[:count] > flat.max())
        if differs.any():
            return int(differs.argmax())
        if count >= len(values):
            return len(values)
        count *= 8
