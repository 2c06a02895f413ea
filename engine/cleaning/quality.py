"""Assesses a tag's readings over a period: where it has data, and what was flagged."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.cleaning.cadence import update_interval
from engine.cleaning.flags import has_flag
from engine.cleaning.times import length_of, microseconds
from engine.domain.display.envelope import GAP_INTERVALS
from engine.domain.measurements.flags import DOUBTFUL, FAULTS, Flag
from engine.domain.measurements.tags import Tag

SLICES = 400  # parts of the period in a coverage bar, each a pixel or two wide
MOST_FINDINGS = 1000  # more than anyone reads, and few enough for a table to fill at once
_SAME_MOMENT = pd.Timedelta(minutes=2)  # faults this close are one outage, as in the rule that flags them


@dataclass(frozen=True)
class Finding:
    """A run of consecutive readings whose gravest flag is the same."""

    tags: tuple[Tag, ...]
    flag: Flag
    start: pd.Timestamp
    end: pd.Timestamp
    readings: int
    first_value: float


@dataclass(frozen=True)
class DataQuality:
    tag: Tag
    readings: int
    last_time: pd.Timestamp | None
    interval: pd.Timedelta | None
    held: int
    faults: int
    warnings: int
    covered: np.ndarray
    """For each of `SLICES` equal parts of the period, the share of it that lies in no gap."""
    faulty: np.ndarray
    """Whether each part holds a fault."""
    findings: tuple[Finding, ...]
    """The latest, newest first."""


def assess_quality(readings: pd.DataFrame, tag: Tag, start: pd.Timestamp, end: pd.Timestamp) -> DataQuality:
    times, flags = microseconds(readings["time"]), readings["flags"].to_numpy()
    edges = np.linspace(start.value // 1000, end.value // 1000, SLICES + 1)
    interval, fault = update_interval(readings), has_flag(flags, FAULTS)
    return DataQuality(
        tag,
        len(readings),
        readings["time"].iloc[-1] if len(readings) else None,
        interval if len(readings) > 1 else None,
        held=int(has_flag(flags, Flag.HELD).sum()),
        faults=int(fault.sum()),
        warnings=int((has_flag(flags, DOUBTFUL) & ~fault).sum()),
        covered=_coverage(times, length_of(interval), edges),
        faulty=np.histogram(times[fault], edges)[0] > 0,
        findings=_flagged_runs(readings, tag),
    )


def plant_findings(tags: list[DataQuality], wanted: Flag) -> tuple[Finding, ...]:
    """List all tags' findings, newest first. A communications fault is one finding, however many tags it hit."""
    joined: list[Finding] = []
    outage = None
    found = [finding for tag in tags for finding in tag.findings if finding.flag in wanted]
    for finding in sorted(found, key=lambda each: each.start.value):
        if finding.flag is not Flag.COMMUNICATIONS:
            joined.append(finding)
        elif outage is not None and finding.start <= joined[outage].end + _SAME_MOMENT:
            known = joined[outage]
            hit = tuple(dict.fromkeys(known.tags + finding.tags))
            end, readings = max(known.end, finding.end), known.readings + finding.readings
            joined[outage] = Finding(hit, known.flag, known.start, end, readings, 0)
        else:
            outage = len(joined)
            joined.append(finding)
    return tuple(joined[::-1][:MOST_FINDINGS])


def _coverage(times: np.ndarray, interval: int, edges: np.ndarray) -> np.ndarray:
    """Return the covered share of each slice. A reading stands until the next, unless that is overdue."""
    if not len(times):
        return np.zeros(len(edges) - 1)
    waits = np.diff(times, append=times[-1] + interval)
    pace = np.maximum(interval, np.minimum(np.roll(waits, 1), np.roll(waits, -1)))
    stands = np.where(waits <= GAP_INTERVALS * pace, waits, interval)
    latest = (np.searchsorted(times, edges, "right") - 1).clip(0)
    so_far = (np.cumsum(stands) - stands)[latest] + (edges - times[latest]).clip(0, stands[latest])
    return np.diff(so_far) / np.diff(edges)


def _flagged_runs(readings: pd.DataFrame, tag: Tag) -> tuple[Finding, ...]:
    flags = readings["flags"].to_numpy() & np.uint16(DOUBTFUL)
    gravest = flags & (~flags + np.uint16(1))  # the lowest bit that is set
    bounds = np.flatnonzero(np.diff(gravest, prepend=0, append=0))
    flagged = np.flatnonzero(gravest[bounds[:-1]])[::-1][:MOST_FINDINGS]
    first, last = bounds[flagged], bounds[flagged + 1] - 1
    times, values = readings["time"], readings["value"].to_numpy()
    return tuple(
        Finding((tag,), Flag(int(flag)), start, end, int(count), float(value))
        for flag, start, end, count, value in zip(
            gravest[first], times.iloc[first], times.iloc[last], last - first + 1, values[first], strict=True
        )
    )
