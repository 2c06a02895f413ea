"""Limits, alarms as they now stand, and the journal of what happened to both, which only grows."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import pandas as pd

from engine.alarms.states import CALLS_FOR_ATTENTION, AlarmChange
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm, Cause, Condition, Event, JournalEntry, Suppression
from engine.domain.watching.limits import Limit
from engine.plant.database.encoding import from_json, to_json, to_stored_time
from engine.plant.file import PlantFile
from engine.plant.forecasts import ForecastLog
from engine.plant.records import Records, next_number

LIMITS = Records("limit", Limit)
SUPPRESSIONS = Records("suppression", Suppression)
_ALARMS = "alarms"
_ALARMS_WHERE = "SELECT body FROM alarms WHERE {} ORDER BY started, id"


def record_changes(plant: PlantFile, changes: Sequence[AlarmChange], by: str = "", comment: str = "") -> None:
    """Store alarms, numbering the new ones, with a journal entry for each of their events."""
    if not changes:
        return
    with plant.transaction(_ALARMS) as cursor:
        new = sum(not change.alarm.id for change in changes)
        first = next_number(plant, "alarm", new) if new else 0
        numbers = iter(range(first, first + new))
        alarms = [replace(change.alarm, id=change.alarm.id or next(numbers), suppression=None) for change in changes]
        if known := [change.alarm.id for change in changes if change.alarm.id]:
            cursor.execute("DELETE FROM alarms WHERE id IN ?", [known])
        _insert(plant, "alarms", [_alarm_row(alarm) for alarm in alarms])

        [(last_import, last_forecast)] = plant.rows(
            "SELECT (SELECT max(import_id) FROM readings), (SELECT max(number) FROM forecasts)"
        )
        now = plant.clock.now()
        entries = [
            JournalEntry(
                now,
                event,
                alarm.condition.subject,
                alarm.id,
                by,
                comment,
                condition=_at_its_latest(alarm) if event in CALLS_FOR_ATTENTION else None,
                last_import=last_import or 0,
                last_forecast=last_forecast or 0,
            )
            for alarm, change in zip(alarms, changes, strict=True)
            for event in change.events
        ]
        add_entries(plant, entries)


def add_entries(plant: PlantFile, entries: Sequence[JournalEntry]) -> None:
    if not entries:
        return
    with plant.transaction():
        first = next_number(plant, "journal", len(entries))
        rows = [
            (number, to_stored_time(entry.time), entry.alarm_id, str(entry.event), to_json(entry))
            for number, entry in enumerate(entries, first)
        ]
        _insert(plant, "alarm_journal", rows)


def open_alarms(plant: PlantFile) -> list[Alarm]:
    return _cached_alarms(plant, "is_open", [])


def alarms_numbered(plant: PlantFile, ids: Sequence[int]) -> list[Alarm]:
    alarms = _alarms(plant, "id IN ?", [list(ids)]) if ids else []
    if missing := set(ids).difference(alarm.id for alarm in alarms):
        raise ClearwellError(tr("There is no alarm number {number}.", number=min(missing)))
    return alarms


def breach_alarms(plant: PlantFile, limit_id: int, not_ended_by: pd.Timestamp | None) -> list[Alarm]:
    where = "limit_id = $1 AND cause = $2 AND NOT withdrawn AND ($3 IS NULL OR ended IS NULL OR ended > $3)"
    return _cached_alarms(plant, where, [limit_id, str(Cause.BREACH), to_stored_time(not_ended_by)])


def faults_at(plant: PlantFile, time: pd.Timestamp) -> list[Alarm]:
    """Load the data faults that had begun before a time and had not ended before it."""
    where = "limit_id = 0 AND NOT withdrawn AND started < $1 AND (ended IS NULL OR ended >= $1)"
    return _alarms(plant, where, [to_stored_time(time)])


def alarms_during(
    plant: PlantFile, start: pd.Timestamp | None, end: pd.Timestamp | None, tag_id: int | None = None
) -> list[Alarm]:
    """Load the alarms that held or sounded in that time. History counts only while its limit is in force."""
    where = """
        (NOT historic OR (NOT withdrawn AND limit_id IN (SELECT key::INTEGER FROM records WHERE kind = $4)))
        AND tag_id = coalesce($3, tag_id)
        AND (
            started <= coalesce($2, started)
            AND ((ended IS NULL AND is_open) OR coalesce(ended, started) >= coalesce($1, started))
            OR NOT historic AND raised BETWEEN coalesce($1, raised) AND coalesce($2, raised)
        )
    """
    return _alarms(plant, where, [to_stored_time(start), to_stored_time(end), tag_id, LIMITS.kind])


def entries_between(plant: PlantFile, start: pd.Timestamp | None, end: pd.Timestamp | None) -> list[JournalEntry]:
    """Load the entries in the order written, but for those that only file a breach as history."""
    where = "time BETWEEN coalesce(?, time) AND coalesce(?, time) AND event <> ?"
    return _entries(plant, where, [to_stored_time(start), to_stored_time(end), str(Event.HISTORY)])


def entries_of_event(plant: PlantFile, event: Event, since: pd.Timestamp) -> list[JournalEntry]:
    return _entries(plant, "event = ? AND time >= ?", [str(event), to_stored_time(since)])


def first_entry(plant: PlantFile) -> JournalEntry | None:
    return next(iter(_entries(plant, "number = 1", [])), None)


def entries_of(plant: PlantFile, alarm_ids: Sequence[int]) -> list[JournalEntry]:
    return _entries(plant, "alarm_id IN (SELECT unnest(?))", [list(alarm_ids)]) if alarm_ids else []


def forecast_known_at(
    plant: PlantFile, entry: JournalEntry, tag_id: int, *, estimate: bool, origin_before: pd.Timestamp | None = None
) -> Forecast | None:
    """Load the tag's latest forecast when the entry was written."""
    return ForecastLog(estimate).latest_up_to(plant, tag_id, entry.last_forecast, origin_before)


def _alarms(plant: PlantFile, where: str, parameters: Sequence[object]) -> list[Alarm]:
    rows = plant.rows(_ALARMS_WHERE.format(where), parameters)
    return [from_json(body, Alarm, plant.clock.tz) for (body,) in rows]


def _cached_alarms(plant: PlantFile, where: str, parameters: Sequence[Hashable]) -> list[Alarm]:
    rows = plant.cached_rows(_ALARMS, _ALARMS_WHERE.format(where), parameters)
    return [from_json(body, Alarm, plant.clock.tz) for (body,) in rows]


def _entries(plant: PlantFile, where: str, parameters: Sequence[object]) -> list[JournalEntry]:
    rows = plant.rows(f"SELECT body FROM alarm_journal WHERE {where} ORDER BY number", parameters)
    return [from_json(body, JournalEntry, plant.clock.tz) for (body,) in rows]


def _alarm_row(alarm: Alarm) -> tuple[object, ...]:
    condition = alarm.condition
    return (
        alarm.id,
        condition.limit_id,
        condition.tag_id,
        str(condition.cause),
        alarm.is_open,
        alarm.historic,
        alarm.withdrawn,
        *(to_stored_time(time) for time in (condition.started, condition.ended, alarm.raised_at)),
        to_json(alarm),
    )


def _at_its_latest(alarm: Alarm) -> Condition:
    """Keep only the last escalation, since an alarm that has stood for years has too many for each entry."""
    escalations = sorted(alarm.condition.escalations, key=lambda spell: (spell.started, spell.level))
    return replace(alarm.condition, escalations=tuple(escalations[-1:]))


def _insert(plant: PlantFile, table: str, rows: Sequence[tuple[object, ...]]) -> None:
    with plant.transaction() as cursor:
        cursor.from_df(pd.DataFrame(rows, dtype=object)).insert_into(table)
