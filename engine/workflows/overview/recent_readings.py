"""Loads the last readings of each watched tag, and keeps them from one loading of the Overview to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.alarms.routine import FULL_CHECK_EVERY, with_routine_readings
from engine.alarms.wording.standing import LastReading
from engine.domain.display.trends import Trend
from engine.domain.measurements.tags import Tag
from engine.plant.deliveries import ImportMark, import_mark, spans_since
from engine.plant.readings import load_readings
from engine.workflows.alarms.evidence import TagEvidence, stored_ids
from engine.workflows.data.flagging import EXCLUSIONS, Flagger, stored_sources
from engine.workflows.trends.loading import readings_trend
from engine.workflows.workspace import Workspace

_HORIZONS_SHOWN = 3  # of history, so that the forecast takes about a quarter; a judgement, like the rest
_READINGS_SHOWN = 36  # at least, so that a slow tag still shows a trend
LEAST_SHOWN = pd.Timedelta(hours=12)


@dataclass(frozen=True)
class RecentReadings:
    tag: Tag
    flagged: pd.DataFrame
    flagged_at: pd.Timestamp
    last_time: pd.Timestamp | None
    interval: pd.Timedelta
    horizon: pd.Timedelta
    """Of the forecast that they were loaded to stand before."""

    @cached_property
    def last(self) -> LastReading | None:
        return LastReading.among(self.flagged, self.tag)

    @cached_property
    def trend(self) -> Trend:
        return readings_trend(self.tag, self.flagged, self.interval, self.flagged_at)

    @property
    def span(self) -> tuple[pd.Timestamp, pd.Timestamp]:
        """The stretch of time that is worth showing, up to the last reading."""
        end = self.last_time or self.flagged_at
        return end - _length_shown(self.interval, self.horizon), end


class RecentReadingsCache:
    """Flags a tag again only when that can bring news, since its flags rest on months of readings.

    Like the alarm check, it takes routine readings as sound, and judges everything afresh within five minutes.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._kept: dict[int, RecentReadings] = {}
        self._tags: Mapping[int, Tag] = {}
        self._mark = ImportMark(0, 0)
        self._basis: object = None

    def catch_up(self, tags: Mapping[int, Tag]) -> None:
        """Forget what has changed in the plant since the last call. `tags` are all of the plant's, by id."""
        plant, now = self._workspace.plant, self._workspace.clock.now()
        mark = import_mark(plant)
        basis = tags, EXCLUSIONS.all(plant), mark.undone
        kept = self._kept if basis == self._basis else {}
        kept = {tag_id: each for tag_id, each in kept.items() if abs(now - each.flagged_at) < FULL_CHECK_EVERY}
        spans = spans_since(plant, self._mark) if kept and mark != self._mark else {}
        self._kept, self._tags, self._mark, self._basis = {}, tags, mark, basis
        for tag_id, each in kept.items():
            news = [spans[number][0] for number in stored_ids(stored_sources(each.tag, tags)) if number in spans]
            if current := self._extended(each, min(news), now) if news else each:
                self._kept[tag_id] = current

    def of(self, tag: Tag, horizon: pd.Timedelta) -> RecentReadings:
        """Give enough of a tag's readings to stand before a forecast of this length."""
        kept, evidence = self._kept.get(tag.id), TagEvidence(self._workspace, tag, self._tags)
        # Readings that were dated in the future come due with no import.
        if kept is None or kept.horizon != horizon or (not tag.parts and kept.last_time != evidence.last_time):
            kept = self._kept[tag.id] = self._load(evidence, horizon)
        return kept

    def _load(self, evidence: TagEvidence, horizon: pd.Timedelta) -> RecentReadings:
        tag, last, now = evidence.tag, evidence.last_time, self._workspace.clock.now()
        interval = evidence.interval if last else pd.Timedelta(0)
        flagger = Flagger(self._workspace, (last or now) - _length_shown(interval, horizon), last, self._tags)
        return RecentReadings(tag, flagger.readings(tag), now, last, interval, horizon)

    def _extended(self, kept: RecentReadings, first_new: pd.Timestamp, now: pd.Timestamp) -> RecentReadings | None:
        """Add the new readings if they are all routine, or else give None."""
        checked = self._workspace.checks.states.get(kept.tag.id)
        if not (checked and checked.routine and kept.last) or kept.tag.known_ahead:
            return None
        if kept.last.doubt or first_new <= kept.last.time:
            return None
        new = load_readings(self._workspace.plant, kept.tag, first_new)
        if not with_routine_readings(checked, new, now):
            return None
        flagged = pd.concat([kept.flagged, new.assign(flags=np.uint16(0))], ignore_index=True)
        return replace(kept, flagged=flagged, last_time=new["time"].iloc[-1])


def _length_shown(interval: pd.Timedelta, horizon: pd.Timedelta) -> pd.Timedelta:
    return max(horizon * _HORIZONS_SHOWN, interval * _READINGS_SHOWN, LEAST_SHOWN)
