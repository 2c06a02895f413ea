"""How each limit stands. `ok` needs evidence; whatever is not shown to be ok or in breach is `unknown`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from engine.alarms.faults.blind_spells import BlindSpells
from engine.alarms.faults.silence import Arrivals, LastReading, Schedule
from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.limits import describe_latest
from engine.alarms.wording.periods import describe_period
from engine.cleaning.spacing import ENOUGH_COVERAGE
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Cause, Condition, Status
from engine.domain.watching.limits import Limit
from engine.permits.figures import PeriodFigure
from engine.permits.periods import applies_at


@dataclass(frozen=True)
class LimitStatus:
    tag: Tag
    limit: Limit
    status: Status
    reason: str


@dataclass(frozen=True)
class Latest:
    """What a tag's newest readings show against one limit."""

    reading: pd.Series
    """Assessed."""
    spells: BlindSpells
    period: PeriodFigure | None
    is_beyond: bool
    """The reading, or for an averaged limit the figure so far, is on the wrong side."""


@dataclass(frozen=True)
class TagState:
    """What a tag's readings showed when they were last read. Only the clock is needed to tell how it stands."""

    tag: Tag
    read_at: pd.Timestamp
    last: LastReading | None = None
    """The last that is not dated in the future."""
    future: pd.Timestamp | None = None
    interval: pd.Timedelta = field(default_factory=lambda: pd.Timedelta(0))
    latest: Mapping[int, Latest] = field(default_factory=dict)
    """By limit."""
    lasting: Condition | None = None
    """A blind spell that stands and has lasted."""
    arrivals: Arrivals | None = None
    schedule: Schedule | None = None
    routine: tuple[float, float] | None = None
    """The range within which further readings can bring no news, if there is one."""
    last_import: int = 0
    """The import up to which routine readings have been taken in."""

    def silence(self, now: pd.Timestamp) -> Condition | None:
        tag = self.tag
        if self.last is None:
            return None if self.future else Condition(Cause.NO_READINGS, tag.name, self.read_at, tag_id=tag.id)
        if self.schedule and not self.schedule.is_overdue(now):
            return None
        return Condition(Cause.STALE, tag.name, self.last.time, tag_id=tag.id, usual_gap=self.last.step)

    def on_delay_runs_by_clock(self, limit: Limit, now: pd.Timestamp) -> bool:
        """Tell whether a reading beyond the limit has had no successor, so that its on delay may run out unprompted."""
        latest = self.latest.get(limit.id)
        if not (limit.on_delay and self.last and latest and latest.is_beyond) or limit.averaging:
            return False
        begins = self.last.time + self.interval
        return begins < now and self.read_at <= begins + limit.on_delay + self.interval  # delays are rounded up

    def more_is_due(self, now: pd.Timestamp) -> bool:
        return bool(self.schedule and self.schedule.is_kept_up and not self.schedule.is_overdue(now))


def status_of(
    tag: Tag,
    limit: Limit,
    latest: Latest | None,
    breach: Condition | None,
    obstacles: Sequence[Condition],
    now: pd.Timestamp,
) -> LimitStatus:
    """Judge a limit by its standing breach, by whatever keeps it from being checked, and by its newest readings."""
    if not breach and not applies_at(limit, now):
        return LimitStatus(tag, limit, Status.OK, tr("It is not in force at present."))
    doubts = [*obstacles, *([latest.spells.standing] if latest and latest.spells.standing else [])]
    said = [describe_condition(each) for each in (breach, *doubts[:1]) if each]
    if breach or doubts:
        return LimitStatus(tag, limit, Status.BREACH if breach else Status.UNKNOWN, " ".join(said))
    if latest is None:
        return LimitStatus(tag, limit, Status.UNKNOWN, tr("Its first value waits for the end of this limit's day."))
    if math.isinf(latest.period.allowance if latest.period else latest.reading["allowance"]):
        return LimitStatus(tag, limit, Status.UNKNOWN, tr("There is no reading since it came into force."))
    reason = describe_period(latest.period) if latest.period else describe_latest(latest.reading, limit)
    if latest.period and (math.isnan(latest.period.value) or latest.period.with_flow < ENOUGH_COVERAGE):
        return LimitStatus(tag, limit, Status.UNKNOWN, reason)
    if not latest.is_beyond:
        return LimitStatus(tag, limit, Status.OK, reason)
    if latest.period:
        return LimitStatus(tag, limit, Status.UNKNOWN, f"{tr('The figure so far is on the wrong side.')} {reason}")
    return LimitStatus(tag, limit, Status.BREACH, f"{reason} {tr('The alarm waits for its on delay.')}")
