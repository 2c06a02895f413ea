"""Loading a tag's period figures. The days behind a week, month or year are kept, so that only new ones are read."""

from dataclasses import dataclass

import pandas as pd

from engine.alarms.checking import LOOK_BACKS, first_affected
from engine.alarms.validation import is_same_rule
from engine.cleaning.times import microseconds
from engine.domain.watching.limits import Calendar, Limit
from engine.permits.assessment import lead_in
from engine.permits.evidence import Evidence
from engine.permits.figures import figures_from_days, period_figures
from engine.permits.means import daily_means
from engine.permits.periods import DAY, days_of, period_of
from engine.plant import deliveries
from engine.plant.database.encoding import from_stored_times
from engine.plant.deliveries import ImportMark
from engine.plant.records import Records
from engine.workflows.alarms.evidence import TagEvidence, stored_ids
from engine.workflows.data.flagging import EXCLUSIONS
from engine.workflows.workspace import Workspace

_ARITHMETIC = 7
"""Raise it when the same readings would give other daily means, and stored ones are worked out again."""
_TIMES = ("time", "end")
_RECAST = 3 * DAY
"""Samples older than this cannot turn out to be the start of an online signal."""


@dataclass(frozen=True)
class StoredDays:
    """A limit's daily means as they were at one point in the plant's history. It is only a cache."""

    limit: Limit
    fingerprint: str
    imports: ImportMark
    last_reading: pd.Timestamp
    columns: dict[str, list]


STORED_DAYS = Records("daily means", StoredDays)
"""By limit. Only the check of the alarms writes them, about once a day."""


class TagFigures:
    """The figures of one tag's limits."""

    def __init__(self, workspace: Workspace, evidence: TagEvidence) -> None:
        self._plant, self.evidence = workspace.plant, evidence
        self._days: dict[Limit, pd.DataFrame] = {}
        self._worth_storing: list[Limit] = []

    def periods(self, limit: Limit, now: pd.Timestamp, start: pd.Timestamp | None = None) -> pd.DataFrame:
        """Give `period_figures`, which are whole from the period that holds `start` on."""
        if isinstance(limit.averaging, Calendar):
            return figures_from_days(self.days(limit), limit, now, self.evidence.more_is_due, self.evidence.tag.delay)
        return period_figures(self.evidence.for_limit(limit, self._with_lead(limit, start)), limit, now)

    def days(self, limit: Limit, start: pd.Timestamp | None = None) -> pd.DataFrame:
        """Give `daily_means`, which are whole from `start` on. For a week or longer they are the whole history's."""
        if not isinstance(limit.averaging, Calendar):
            return daily_means(self.evidence.for_limit(limit, self._with_lead(limit, start)), limit)
        if limit not in self._days:
            days = self._brought_up_to_date(limit)
            if days is None:
                days = daily_means(self.evidence.for_limit(limit), limit)
                self._worth_storing.append(limit)
            self._days[limit] = days
        return self._days[limit]

    def to_store(self, imports: ImportMark) -> dict[str, StoredDays]:
        """Give the records that have fallen behind. `imports` must have been noted before any reading was loaded."""
        last = self.evidence.last_time
        return {
            str(limit.id): StoredDays(limit, self._fingerprint(limit), imports, last, _to_columns(self._days[limit]))
            for limit in self._worth_storing
            if last
        }

    def _with_lead(self, limit: Limit, start: pd.Timestamp | None) -> pd.Timestamp | None:
        if start is None:
            return None
        first = min(each.bounds(start, start)[0] for each in (period_of(limit), days_of(limit)))
        return first - max(lead_in(limit, self.evidence.interval), LOOK_BACKS[0])

    def _brought_up_to_date(self, limit: Limit) -> pd.DataFrame | None:
        """Join the stored days that no later reading can have altered to those that are worked out afresh."""
        stored, last = STORED_DAYS.get(self._plant, limit.id), self.evidence.last_time
        if not stored or not last or not is_same_rule(stored.limit, limit):
            return None
        undone = deliveries.import_mark(self._plant).undone
        if (stored.fingerprint, stored.imports.undone) != (self._fingerprint(limit), undone):
            return None
        new = deliveries.earliest_since(self._plant, stored_ids(self.evidence.witnesses([limit])), stored.imports)
        kept = _from_columns(stored.columns, last)
        behind_since = new if stored.last_reading == last else min(filter(None, (new, stored.last_reading, last)))
        if behind_since is None:
            return kept
        changed = min(behind_since, last)
        for look_back in LOOK_BACKS:
            evidence = self.evidence.for_limit(limit, changed - look_back)
            whole_from = _whole_from(evidence, limit, changed - look_back)
            if (affected := _first_affected(evidence, changed, last)) and affected - DAY >= whole_from:
                fresh = daily_means(evidence, limit)
                fresh = fresh[fresh["end"] > whole_from]
                self._worth_storing += [limit] if behind_since < self._plant.clock.now() - DAY else []
                return pd.concat([kept[kept["time"] < fresh["time"].iloc[0]], fresh], ignore_index=True)
        return None

    def _fingerprint(self, limit: Limit) -> str:
        return f"{_ARITHMETIC}/{self.evidence.fingerprint([limit], EXCLUSIONS.all(self._plant))}"


def _whole_from(evidence: Evidence, limit: Limit, start: pd.Timestamp) -> pd.Timestamp:
    """Tell from when the days are whole in evidence that begins at `start`. No sample stands into the next day."""
    return start + DAY + (DAY if evidence.readings["is_sample"].all() else lead_in(limit, evidence.interval))


def _first_affected(evidence: Evidence, changed: pd.Timestamp, last: pd.Timestamp) -> pd.Timestamp | None:
    """Find the first time that new readings can bear on. It is soon found for samples, whose flow may be vast."""
    readings = evidence.readings
    if not readings["is_sample"].all():
        return first_affected(evidence, changed)
    if changed >= last:  # only what goes with the samples is new
        return changed - _RECAST
    earlier = readings[readings["time"] < changed]
    differing = earlier["time"][earlier["value"] != earlier["value"].to_numpy()[-1:].repeat(len(earlier))]
    return min(differing.iloc[-1], changed - _RECAST) if len(differing) else None


def _to_columns(days: pd.DataFrame) -> dict[str, list]:
    return {name: (microseconds(days[name]) if name in _TIMES else days[name]).tolist() for name in days}


def _from_columns(columns: dict[str, list], like: pd.Timestamp) -> pd.DataFrame:
    times = {name: from_stored_times(pd.to_datetime(columns[name], unit="us"), like.tz) for name in _TIMES}
    return pd.DataFrame(columns | times)
