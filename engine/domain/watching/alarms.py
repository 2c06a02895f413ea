"""Alarms and their journal, in the terms of ISA-18.2."""

from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Calendar, Limit, Priority
from engine.domain.watching.outlooks import PeriodOutlook


class AlarmKind(StrEnum):
    MEASURED = "measured"
    FORECAST = "forecast"
    FAULT = "fault"


class Cause(StrEnum):
    BREACH = "breach"
    FORECAST = "forecast"
    ESTIMATE = "estimate"
    STALE = "stale"
    FLAT = "flat"
    BAD_QUALITY = "bad quality"
    ZERO = "zero"
    IMPOSSIBLE = "impossible"
    EXCLUDED = "excluded"
    INCONCLUSIVE = "inconclusive"
    """The results, such as ">10" against 15, show neither compliance nor a breach."""
    INCOMPLETE = "incomplete"
    """An averaging period has too few sound readings."""
    NO_FLOW = "no flow"
    """A sample gave no load, since its day has no flow."""
    NO_PART = "no part"
    """A sample gave no sum, or no value of a formula, since another part is missing."""
    NO_READINGS = "no readings"
    FUTURE = "future"
    """Readings or imports are dated after the PC's clock."""
    LOST_FOLDER = "lost folder"
    """A live source of any kind cannot be read."""
    HELD_FILE = "held file"
    """A file's readings wait on an answer, or were refused."""
    WRONG_UNIT = "wrong unit"
    """The tag's unit has become one that its limit cannot be converted to."""
    CHECK_FAILED = "check failed"
    FORECAST_FAILED = "forecast failed"
    CHECKS_STOPPED = "checks stopped"
    """The check of all limits has failed or stalled, or nothing was watching."""
    SEND_FAILED = "send failed"
    MESSAGES_OFF = "messages off"
    """This PC has no address for one of the plant's recipients."""
    PUBLISH_FAILED = "publish failed"
    LOW_DISK = "low disk"
    """The plant's disk has no room for another backup."""
    BACKUP_FAILED = "backup failed"

    @property
    def kind(self) -> AlarmKind:
        if self is Cause.BREACH:
            return AlarmKind.MEASURED
        return AlarmKind.FORECAST if self in (Cause.FORECAST, Cause.ESTIMATE) else AlarmKind.FAULT


UNSOUND = frozenset(
    {
        Cause.FLAT,
        Cause.BAD_QUALITY,
        Cause.ZERO,
        Cause.IMPOSSIBLE,
        Cause.EXCLUDED,
        Cause.INCONCLUSIVE,
        Cause.INCOMPLETE,
        Cause.NO_FLOW,
        Cause.NO_PART,
    }
)
"""The ways in which readings that did come fail to show how their tag stands."""


class Status(StrEnum):
    """How a limit stands, the gravest first."""

    BREACH = "breach"
    UNKNOWN = "unknown"
    OK = "ok"

    @property
    def kind(self) -> AlarmKind | None:
        """The kind of alarm that it leads to, and whose symbol it shares."""
        return {Status.BREACH: AlarmKind.MEASURED, Status.UNKNOWN: AlarmKind.FAULT}.get(self)


class State(StrEnum):
    NORMAL = "normal"
    UNACKNOWLEDGED = "unacknowledged"
    ACKNOWLEDGED = "acknowledged"
    RETURNED = "returned"
    """Back to normal, but nobody has acknowledged it."""
    SHELVED = "shelved"
    OUT_OF_SERVICE = "out of service"


class Event(StrEnum):
    HISTORY = "history"
    """A breach that had ended before its limit was first checked."""
    RAISED = "raised"
    ESCALATED = "escalated"
    REVISED = "revised"
    """Late or corrected readings show the breach to be longer or worse than was known."""
    RETURNED = "returned"
    ACKNOWLEDGED = "acknowledged"
    COMMENTED = "commented"
    WITHDRAWN = "withdrawn"
    """The import behind it was undone, or another alarm carries it on."""
    CORRECTED = "corrected"
    """Later readings show no breach. It still has to be acknowledged."""
    RETIRED = "retired"
    """Its limit was changed or removed while it stood."""
    SHELVED = "shelved"
    UNSHELVED = "unshelved"
    OUT_OF_SERVICE = "out of service"
    IN_SERVICE = "in service"
    LIMIT_SET = "limit set"
    LIMIT_CHANGED = "limit changed"
    LIMIT_REMOVED = "limit removed"
    RESULTS_ENTERED = "results entered"
    RESULT_CHANGED = "result changed"
    IMPORT_UNDONE = "import undone"
    PERIOD_EXCLUDED = "period excluded"
    EXCLUSION_REMOVED = "exclusion removed"
    TAG_CHANGED = "tag changed"
    MODEL_CHANGED = "model changed"
    SOURCE_CHANGED = "source changed"
    PLAN_CHANGED = "plan changed"
    HANDED_OVER = "shift handed over"
    TAKEN_OVER = "shift taken over"
    MONITORING_STOPPED = "monitoring stopped"
    UNWATCHED = "unwatched"
    RECIPIENT_SET = "recipient set"
    RECIPIENT_REMOVED = "recipient removed"


@dataclass(frozen=True)
class Spell:
    """A stretch beyond one level of a limit, from its first reading to the first that is back inside."""

    level: int
    started: pd.Timestamp
    ended: pd.Timestamp | None = None


@dataclass(frozen=True)
class Condition:
    """What is, or was, wrong. Its times are the readings' own."""

    cause: Cause
    subject: str
    """The tag's name, or the source's or folder's."""
    started: pd.Timestamp
    ended: pd.Timestamp | None = None
    tag_id: int = 0
    limit: Limit | None = None
    level: int = 0
    """The furthest of the limit's levels that was passed, or is forecast to be."""
    escalations: tuple[Spell, ...] = ()
    value: float | None = None
    """The worst reading or mean; for a flat line, the value that it is stuck at."""
    value_at: pd.Timestamp | None = None
    doubtful: bool = False
    """Every reading beyond the limit is flagged, or a mean rests on too few."""
    probability: float | None = None
    likely_time: pd.Timestamp | None = None
    """Both are those of the `next_level`."""
    horizon_ends: pd.Timestamp | None = None
    """The time up to which `probability` counts."""
    levels_on_the_way: int = 0
    """How many levels a warning expects to be passed before it comes to `level`."""
    usual_gap: pd.Timedelta | None = None
    """For overdue data, the usual time between deliveries."""
    by_itself: bool = False
    """It is one sample or one period, as against a stretch of an online signal."""
    open_ended: bool = False
    """The true value lies further out than `value`."""
    period_ends: pd.Timestamp | None = None
    outlook: PeriodOutlook | None = None
    """For a warning about an averaging period, how that period stands."""
    other_tag_ids: tuple[int, ...] = ()
    """Further tags that have the same fault from the same time. `subject` names them too."""
    occasions: int = 1
    """How many faults, all over by the time that their readings arrived, it tells of."""

    @property
    def tag_ids(self) -> tuple[int, ...]:
        return (self.tag_id, *self.other_tag_ids) if self.tag_id else ()

    @property
    def next_level(self) -> int:
        return self.level - self.levels_on_the_way

    @property
    def spells(self) -> tuple[Spell, ...]:
        return Spell(0, self.started, self.ended), *self.escalations

    @property
    def limit_id(self) -> int:
        return self.limit.id if self.limit else 0

    @property
    def point(self) -> str:
        """What recurring alarms have in common, and what shelving silences."""
        if self.limit:
            return f"{self.cause}/limit/{self.limit.id}"
        return f"{self.cause}/{self.equipment}"

    @property
    def identity(self) -> str:
        """What makes it the same standing alarm. An instrument that goes from zeros to a flat line has one fault."""
        if self.outlook and self.limit and isinstance(self.limit.averaging, Calendar):  # each month has its own warning
            return f"{self.point}/{self.outlook.end.isoformat()}"
        return f"unsound/{self.equipment}" if self.cause in UNSOUND else self.point

    @property
    def equipment(self) -> str:
        """What can be taken out of service: the tag's instrument, or a source."""
        return tag_equipment(self.tag_id) if self.tag_id else f"source/{self.subject}"


@dataclass(frozen=True)
class Suppression:
    """A point that is shelved until a time, or equipment that is out of service until someone returns it."""

    target: str
    subject: str
    since: pd.Timestamp
    until: pd.Timestamp | None
    by: str
    comment: str = ""

    @property
    def tag_id(self) -> int:
        """The tag that is out of service, or 0."""
        return int(self.target.removeprefix("tag/")) if self.target.startswith("tag/") else 0


@dataclass(frozen=True)
class Alarm:
    condition: Condition
    raised_at: pd.Timestamp
    """When the program learned of it, which for imported readings is later than `condition.started`."""
    active: bool = False
    acknowledged: bool = True
    historic: bool = False
    """It was over before its limit was first checked, so it never sounded."""
    withdrawn: bool = False
    """Nothing shows it any longer."""
    calls: int = 0
    """How often it has called for attention."""
    suppression: Suppression | None = None
    id: int = 0

    @property
    def kind(self) -> AlarmKind:
        return self.condition.cause.kind

    @property
    def is_open(self) -> bool:
        return self.active or not self.acknowledged

    @property
    def state(self) -> State:
        if not self.is_open:
            return State.NORMAL
        if self.suppression:
            return State.OUT_OF_SERVICE if self.suppression.until is None else State.SHELVED
        if not self.active:
            return State.RETURNED
        return State.ACKNOWLEDGED if self.acknowledged else State.UNACKNOWLEDGED

    @property
    def needs_acknowledging(self) -> bool:
        return self.state in (State.UNACKNOWLEDGED, State.RETURNED)

    @property
    def priority(self) -> Priority:
        """A breach has its limit's priority, and one more once it escalates; a warning of it has one less."""
        condition = self.condition
        if condition.limit is None:
            return Priority.HIGH if condition.cause in (Cause.CHECK_FAILED, Cause.CHECKS_STOPPED) else Priority.MEDIUM
        shift = min(condition.level, 1) if self.kind is AlarmKind.MEASURED else -1
        return Priority(min(max(condition.limit.priority + shift, Priority.LOW), Priority.URGENT))


@dataclass(frozen=True)
class JournalEntry:
    time: pd.Timestamp
    event: Event
    subject: str
    alarm_id: int = 0
    by: str = ""
    comment: str = ""
    until: pd.Timestamp | None = None
    condition: Condition | None = None
    """As it was known at this moment, for the events that call for attention."""
    limit: Limit | None = None
    previous_limit: Limit | None = None
    last_import: int = 0
    last_forecast: int = 0
    """With `last_import`, how much the plant file held at this moment, so that it can be shown as it was."""
    detail: str = ""
    """What a signed change was, in names and numbers that need no translating, such as "11.3 → 16 mg/L"."""
    tag_edit: tuple[Tag, Tag] | None = None
    """A tag before and after it was edited. Older entries have the edit as `detail`."""


def tag_equipment(tag_id: int) -> str:
    return f"tag/{tag_id}"
