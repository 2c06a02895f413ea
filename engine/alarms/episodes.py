"""Finding the stretches in which a series is beyond a limit.

A series is a frame sorted by `time`, with `value`, `doubtful` and `allowance` (how much easier the limit is then).
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.alarms import Cause, Condition, Spell
from engine.domain.limits import Basis, Limit, outward

USUAL_DEADBAND = 0.02
SHORTEST_OFF_DELAY = pd.Timedelta(minutes=15)
_DAILY = pd.Timedelta(hours=20)
_NO_DELAY = pd.Timedelta(0)


@dataclass(frozen=True)
class Delays:
    on: pd.Timedelta = _NO_DELAY
    off: pd.Timedelta = _NO_DELAY


def delays_for(limit: Limit, interval: pd.Timedelta) -> Delays:
    """The limit's delays, rounded up to whole updates of the tag, since a held value confirms nothing.

    By default an alarm starts at once and ends on a second compliant measurement; a daily result stands alone.
    """
    if limit.averaging:
        return Delays()
    off_delay = limit.off_delay
    if off_delay is None:
        off_delay = _NO_DELAY if interval >= _DAILY else SHORTEST_OFF_DELAY
    return Delays(_in_whole_updates(limit.on_delay, interval), _in_whole_updates(off_delay, interval))


def deadband_for(limit: Limit, level: int = 0) -> float:
    if limit.deadband is not None:
        return limit.deadband
    if limit.averaging:
        return 0.0
    # An unusual rise is over once half of it has gone.
    return abs(limit.levels[level].value) * (0.5 if limit.basis is Basis.UNUSUAL else USUAL_DEADBAND)


def find_breaches(
    series: pd.DataFrame, limit: Limit, subject: str, delays: Delays, standing: Mapping[int, pd.Timestamp]
) -> list[Condition]:
    """Each breach in time order, with the further levels that it passed.

    `standing` gives the levels that are known to be in breach at the first point, and since when.
    """
    if series.empty:
        return []
    times = pd.DatetimeIndex(series["time"]).as_unit("us")
    values, doubtful = series["value"].to_numpy(), series["doubtful"].to_numpy()
    badness = outward(limit.side) * values - series["allowance"].to_numpy()
    bounds = [outward(limit.side) * level.value for level in limit.levels]
    spans = [
        _spans(
            times.asi8,
            beyond=badness > bound,
            inside=badness <= bound - deadband_for(limit, level),
            delays=delays,
            standing=level in standing,
        )
        for level, bound in enumerate(bounds)
    ]
    proven = (badness > bounds[0]) & ~doubtful

    def spell(level: int, start: int, end: int) -> Spell:
        started = standing[level] if start == 0 and level in standing else times[start]
        return Spell(level, started, times[end] if end < len(times) else None)

    breaches = []
    for start, end in spans[0]:
        worst = start + int(badness[start:end].argmax())
        escalations = tuple(
            spell(level, *span)
            for level, further in enumerate(spans[1:], start=1)
            for span in further[slice(*np.searchsorted(further[:, 0], (start, end)))]
        )
        whole = spell(0, start, end)
        breaches.append(
            Condition(
                Cause.BREACH,
                subject,
                whole.started,
                whole.ended,
                limit.tag_id,
                limit,
                level=max((each.level for each in escalations), default=0),
                escalations=escalations,
                value=float(values[worst]),
                value_at=times[worst],
                doubtful=not proven[start:end].any(),
            )
        )
    return breaches


def is_worse(one: Condition, other: Condition) -> bool:
    assert one.limit
    return outward(one.limit.side) * ((one.value or 0.0) - (other.value or 0.0)) > 0


def _spans(times: np.ndarray, beyond: np.ndarray, inside: np.ndarray, delays: Delays, standing: bool) -> np.ndarray:
    """Rows of (first index in breach, first index after it). Between `beyond` and `inside` the state holds."""
    switches = np.zeros(len(times), np.int8)
    switches[_lasting_runs(times, inside, delays.off)] = -1
    switches[_lasting_runs(times, beyond, delays.on)] = 1
    if standing:
        switches[0] = 1
    at = np.flatnonzero(switches)
    edges = at[np.diff(switches[at], prepend=-1) != 0]
    return (np.append(edges, len(times)) if len(edges) % 2 else edges).reshape(-1, 2)


def _lasting_runs(times: np.ndarray, holds: np.ndarray, delay: pd.Timedelta) -> np.ndarray:
    """The first index of each unbroken run that lasts for the delay."""
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False))
    firsts, lasts = edges[::2], edges[1::2] - 1
    return firsts[times[lasts] - times[firsts] >= delay // pd.Timedelta(microseconds=1)]


def _in_whole_updates(delay: pd.Timedelta, interval: pd.Timedelta) -> pd.Timedelta:
    if not delay or not interval:
        return delay
    return interval * int(np.ceil(delay / interval))
