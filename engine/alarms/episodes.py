"""Finding the breaches in a judged series: each sample or period by itself, and an online signal's as stretches."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.cleaning.times import SECOND, length_of, microseconds
from engine.domain.watching.alarms import Cause, Condition, Spell
from engine.domain.watching.limits import Basis, Limit, outward
from engine.permits.assessment import excess, is_beyond

# The defaults are judgements: about an analyser's own noise, and long enough for a second reading to agree.
USUAL_DEADBAND = 0.02
SHORTEST_OFF_DELAY = pd.Timedelta(minutes=15)
_SETTLED = pd.Timedelta(days=1)
"""This long on the right side ends an alarm even within its deadband, or the next breach would sound nothing."""


@dataclass(frozen=True)
class Delays:
    on: pd.Timedelta
    off: pd.Timedelta
    within_deadband: pd.Timedelta

    @property
    def longest(self) -> pd.Timedelta:
        return max(self.on, self.off, self.within_deadband)


def delays_for(limit: Limit, interval: pd.Timedelta) -> Delays:
    """Round the limit's delays up to whole updates of the tag, since a held value confirms nothing.

    By default an alarm starts at once and ends on a second compliant measurement.
    """
    off = _in_whole_updates(SHORTEST_OFF_DELAY if limit.off_delay is None else limit.off_delay, interval)
    return Delays(_in_whole_updates(limit.on_delay, interval), off, max(off, _SETTLED))


def deadband_for(limit: Limit, level: int = 0) -> float:
    if limit.deadband is not None:
        return limit.deadband
    # An unusual rise is over once half of it has gone.
    return abs(limit.levels[level].value) * (0.5 if limit.basis is Basis.UNUSUAL else USUAL_DEADBAND)


def find_breaches(
    series: pd.DataFrame, limit: Limit, subject: str, delays: Delays, standing: Mapping[int, pd.Timestamp]
) -> list[Condition]:
    """List the breaches in time order, with the further levels that each passed.

    `standing` gives the levels at which an online signal is known to be in breach at the first point, and since when.
    """
    # A sample amid an online signal does not end that signal's breach. One that has taken over from it does.
    by_itself = series["by_itself"].to_numpy()
    signal = series[~by_itself | np.append(by_itself[1:], True)[: len(series)]] if by_itself.any() else series
    breaches = [*_stretches(signal, limit, subject, delays, standing), *_single_breaches(series, limit, subject)]
    return sorted(breaches, key=lambda breach: breach.started)


def is_worse(one: Condition, other: Condition, by: float = 0.0) -> bool:
    assert one.limit
    return outward(one.limit.side) * ((one.value or 0.0) - (other.value or 0.0)) > by


def _single_breaches(series: pd.DataFrame, limit: Limit, subject: str) -> Iterator[Condition]:
    """Yield each sample or period in breach. It stands until one of a later time or date is judged."""
    times = pd.DatetimeIndex(series["time"]).as_unit("us")
    passed = np.sum([is_beyond(series, limit, level) for level in range(len(limit.levels))], axis=0)
    chosen = np.flatnonzero(series["by_itself"].to_numpy() & (passed > 0))
    following = np.searchsorted(times.asi8, times.asi8[chosen] + SECOND)
    for row, levels, after in zip(series.iloc[chosen].itertuples(), passed[chosen].tolist(), following, strict=True):
        ended = times[after] if after < len(times) else None
        yield Condition(
            Cause.BREACH,
            subject,
            row.time,
            ended,
            limit.tag_id,
            limit,
            level=levels - 1,
            escalations=tuple(Spell(level, row.time, ended) for level in range(1, levels)),
            value=float(row.value),
            value_at=row.time,
            doubtful=bool(row.doubtful),
            by_itself=True,
            open_ended=bool(row.open_ended),
            period_ends=row.end if limit.averaging else None,
        )


def _stretches(
    series: pd.DataFrame, limit: Limit, subject: str, delays: Delays, standing: Mapping[int, pd.Timestamp]
) -> Iterator[Condition]:
    if series.empty:
        return
    times = pd.DatetimeIndex(series["time"]).as_unit("us")
    spans = [_spans(series, limit, level, delays, level in standing) for level in range(len(limit.levels))]
    values, open_ended, badness = series["value"].to_numpy(), series["open_ended"].to_numpy(), excess(series, limit)
    proven = is_beyond(series, limit) & ~series["doubtful"].to_numpy()

    def spell(level: int, start: int, end: int) -> Spell:
        started = standing[level] if start == 0 and level in standing else times[start]
        return Spell(level, started, times[end] if end < len(times) else None)

    for start, end in spans[0]:
        worst = start + int(badness[start:end].argmax())
        escalations = tuple(
            spell(level, *span)
            for level, further in enumerate(spans[1:], start=1)
            for span in further[slice(*np.searchsorted(further[:, 0], (start, end)))]
        )
        whole = spell(0, start, end)
        yield Condition(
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
            open_ended=bool(open_ended[worst]),
        )


def _spans(series: pd.DataFrame, limit: Limit, level: int, delays: Delays, standing: bool) -> np.ndarray:
    """Give rows of (first index in breach of the level, first index after it)."""
    times, is_sample = microseconds(series["time"]), series["by_itself"].to_numpy()
    beyond = is_beyond(series, limit, level) & ~is_sample
    inside = ~beyond & ~series["doubtful"].to_numpy() & ~series["open_ended"].to_numpy()
    well_inside = inside & (excess(series, limit, level) <= -deadband_for(limit, level))
    switches = -is_sample.astype(np.int8)
    switches[_lasting_runs(times, well_inside, delays.off)] = -1
    settled = times[_lasting_runs(times, inside, delays.within_deadband)] + length_of(delays.within_deadband)
    switches[np.searchsorted(times, settled)] = -1
    switches[_lasting_runs(times, beyond, delays.on, times + series["unchanged_for"].to_numpy())] = 1
    if standing:
        switches[0] = 1
    at = np.flatnonzero(switches)
    edges = at[np.diff(switches[at], prepend=-1) != 0]
    return (np.append(edges, len(times)) if len(edges) % 2 else edges).reshape(-1, 2)


def _lasting_runs(
    times: np.ndarray, holds: np.ndarray, delay: pd.Timedelta, until: np.ndarray | None = None
) -> np.ndarray:
    """Find the first index of each unbroken run that lasts for the delay. Each point may hold `until` a later time."""
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False))
    firsts, lasts = edges[::2], edges[1::2] - 1
    return firsts[(times if until is None else until)[lasts] - times[firsts] >= length_of(delay)]


def _in_whole_updates(delay: pd.Timedelta, interval: pd.Timedelta) -> pd.Timedelta:
    if not delay or not interval:
        return delay
    return interval * int(np.ceil(delay / interval))
