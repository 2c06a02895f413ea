"""Decides how far back each poll asks, so that late rows are found without asking a historian for much."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from engine.domain.clock import PlantClock
from engine.importing.results import TagReadings

BEGINNING = datetime(1970, 1, 3, tzinfo=UTC)
"""Where all history is asked from: the earliest time that every database and system can hold."""
# These are judgements. The longest span covers a BOD5 result that is entered a few days after it was read.
_SHORTEST, _LONGEST = pd.Timedelta(minutes=1), pd.Timedelta(days=10)
_FIRST_SWEEP = pd.Timedelta(minutes=30)
SWEEP_SECONDS = 3600
_SHORT_SWEEPS = 12
_FASTEST_GROWTH = 16
_HOUR = pd.Timedelta(hours=1)


class Span:
    """A stretch before the newest reading, which grows and shrinks until it holds about so many rows."""

    def __init__(self, rows: int, length: pd.Timedelta = _SHORTEST, longest: pd.Timedelta = _LONGEST) -> None:
        self._rows, self.length, self.longest = rows, length, longest

    def start(self, reached: pd.Timestamp, clock: PlantClock) -> pd.Timestamp:
        """Return where to ask from. In the autumn hour, rows that come later may be dated up to an hour earlier."""
        wall = reached.to_pydatetime(warn=False)
        wall = wall if clock.zone else wall.replace(tzinfo=None)
        start = reached - self.length - _HOUR * int(_comes_twice(wall))
        return start.tz_convert("UTC").floor("s").tz_convert(clock.tz)

    def adapt(self, rows: int) -> bool:
        """Learn from how many rows it held, and tell whether it has grown."""
        before = self.length
        if 2 * rows < self._rows:
            self.length = min(before * min(self._rows / max(rows, 1), _FASTEST_GROWTH), self.longest)
        elif rows > 2 * self._rows:
            self.length = max(before / 2, _SHORTEST)
        return self.length > before


@dataclass
class _Sweep:
    span: Span
    times_an_hour: int
    begun_at: float = -math.inf
    is_unfinished: bool = False


class LookBack:
    """Every poll reads the `usual` span again, and once an hour a sweep reads a much longer one.

    With `short_sweeps`, as many rows again are read in the course of each hour, from the latest ones. They find within
    minutes what an outstation or a slow analyser always delivers a little late.
    """

    def __init__(
        self, usual_rows: int, sweep_rows: int, longest_sweep: pd.Timedelta = _LONGEST, *, short_sweeps: bool = False
    ) -> None:
        self.usual = Span(usual_rows)
        self._sweep = _Sweep(Span(sweep_rows, _FIRST_SWEEP, longest_sweep), 1)
        short = _Sweep(Span(sweep_rows // _SHORT_SWEEPS, _FIRST_SWEEP), _SHORT_SWEEPS)
        self._sweeps = [self._sweep, short] if short_sweeps else [self._sweep]

    @property
    def is_sweep_due(self) -> bool:
        return any(map(self._is_due, self._sweeps))

    def begin_sweep(self, reached: pd.Timestamp, clock: PlantClock) -> pd.Timestamp:
        """Return where the due sweep asks from. One that never ends is tried again at its next turn, and shorter."""
        sweep = self._sweep = next(filter(self._is_due, self._sweeps))
        if sweep.is_unfinished:
            sweep.span.length = max(sweep.span.length / 2, _FIRST_SWEEP)
        sweep.span.length, sweep.is_unfinished = max(sweep.span.length, self.usual.length), True
        for covered in self._sweeps[self._sweeps.index(sweep) :]:
            covered.begun_at = time.monotonic()
        return sweep.span.start(reached, clock)

    def end_sweep(self, rows: int) -> None:
        """Learn from a sweep. While its span is still growing, the next poll sweeps again."""
        self._sweep.is_unfinished = False
        if self._sweep.span.adapt(rows):
            self._sweep.begun_at = -math.inf

    def _is_due(self, sweep: _Sweep) -> bool:
        is_time = time.monotonic() - sweep.begun_at >= SWEEP_SECONDS / sweep.times_an_hour
        return is_time and self.usual.length < sweep.span.longest


def newest_time(tags: Iterable[TagReadings], now: pd.Timestamp, before: pd.Timestamp | None) -> pd.Timestamp | None:
    """Return how far a source has come. A reading that is dated ahead must not hide those that follow it."""
    past = [] if before is None else [min(before, now)]
    has_readings = False
    for one in tags:
        times, has_readings = one.readings["time"].array, True
        if count := len(times) if times[-1] <= now else times.searchsorted(now, side="right"):
            past.append(times[count - 1])
    return max(past, default=now if has_readings else None)


def _comes_twice(wall: datetime) -> bool:
    return wall.replace(fold=0).timestamp() != wall.replace(fold=1).timestamp()
