"""Loads a tag's raw readings with their flags, and finds its update interval. Derived tags are worked out here."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from engine.cleaning.cadence import SAMPLE_COUNT, update_interval
from engine.cleaning.derived.pairing import as_part
from engine.cleaning.derived.readings import derived_readings
from engine.cleaning.flags import exclusion_flags, flag_readings
from engine.cleaning.rules.comparisons import above_whole, copies, is_part_of
from engine.cleaning.rules.drop_outs import NO_ZERO_RUNS, ZeroRuns, communications_faults, find_zero_runs
from engine.cleaning.times import LOOKBACK, microseconds
from engine.domain.clock import MIDNIGHT, day_after
from engine.domain.measurements.flags import Exclusion
from engine.domain.measurements.readings import stated_times
from engine.domain.measurements.tags import Tag
from engine.plant.deliveries import typed_times
from engine.plant.queries import ids_with_zeros, lookalike_ids, nth_reading_time
from engine.plant.readings import load_readings
from engine.plant.records import Records
from engine.plant.tags import TAGS
from engine.workflows.workspace import Workspace

EXCLUSIONS = Records("exclusion", Exclusion)


def flagged_readings(
    workspace: Workspace, tag: Tag, start: pd.Timestamp | None = None, end: pd.Timestamp | None = None
) -> pd.DataFrame:
    """Load the readings from `start` to `end`, both included, with a column `flags` of `Flag` bits."""
    return Flagger(workspace, start, end).readings(tag)


def tag_interval(workspace: Workspace, tag: Tag, until: pd.Timestamp | None = None) -> pd.Timedelta:
    """Return the time between the tag's new results, as it was at `until` or is now."""
    return update_interval(recent_readings(workspace, tag, until or workspace.clock.now()))


def recent_readings(workspace: Workspace, tag: Tag, until: pd.Timestamp) -> pd.DataFrame:
    """Load enough of the last readings up to `until` to tell how often the tag is updated."""
    tags = {tag.id: tag for tag in TAGS.all(workspace.plant)} if tag.parts else {}
    plant, sources = workspace.plant, stored_sources(tag, tags)
    starts = [nth_reading_time(plant, [source], SAMPLE_COUNT, end=until, backwards=True) for source in sources]
    start = min(until if start is None else start for start in starts) - LOOKBACK / 2
    if tag.parts:
        return Flagger(workspace, start, until).readings(tag, warnings=False)
    return load_readings(plant, tag, start, until)


def recent_part(readings: pd.DataFrame, until: pd.Timestamp) -> pd.DataFrame:
    """Take what `recent_readings` would load from readings that are loaded already."""
    times = readings["time"]
    stop = times.searchsorted(until, "right")
    return readings.iloc[times.searchsorted(times.iloc[max(stop - SAMPLE_COUNT, 0)] - LOOKBACK / 2) : stop]


def stored_sources(tag: Tag, tags: Mapping[int, Tag]) -> list[Tag]:
    """List the tags whose stored readings make up this one."""
    return [source for part in tag.parts for source in stored_sources(tags[part], tags)] or [tag]


def on_site_of(tag: Tag, other: Tag) -> bool:
    """Tell whether two tags may be at one site. A tag with no site may be at any."""
    return tag.site == other.site or not tag.site or not other.site


class Flagger:
    """Flags any number of tags over one range of time, one at a time, working out only once what they share."""

    def __init__(
        self,
        workspace: Workspace,
        start: pd.Timestamp | None,
        end: pd.Timestamp | None,
        tags: Mapping[int, Tag] | None = None,
        day_starts: pd.Timedelta = MIDNIGHT,
    ) -> None:
        """`day_starts` bounds the days over which a derived tag's parts are averaged."""
        self._workspace, self._plant = workspace, workspace.plant
        self._start, self._day_starts = start, day_starts
        self._loaded_range = (None if start is None else start - LOOKBACK, end)
        self._tags = tags or {tag.id: tag for tag in TAGS.all(self._plant)}
        self._exclusions = EXCLUSIONS.all(self._plant)
        self._zero_runs: dict[int, ZeroRuns] = {}

    def readings(self, tag: Tag, *, warnings: bool = True, comparisons: bool = False) -> pd.DataFrame:
        """Load and flag a tag. `warnings` and `comparisons` with other tags cost time and never find a fault."""
        readings = self.with_lookback(tag, warnings=warnings)
        if comparisons and not tag.parts:
            readings["flags"] |= self._compared(tag, readings)
        first = 0 if self._start is None else readings["time"].searchsorted(self._start)
        return readings.iloc[first:].reset_index(drop=True)

    def with_lookback(self, tag: Tag, *, warnings: bool = True) -> pd.DataFrame:
        """Give the readings before the range too, whose own flags lack some of their past."""
        return self._derived(tag, warnings) if tag.parts else self._stored(tag, warnings)

    def _stored(self, tag: Tag, warnings: bool) -> pd.DataFrame:
        readings = self._load(tag)
        flags = flag_readings(readings, tag, self._exclusions, warnings=warnings)
        runs = self._zero_runs[tag.id] = find_zero_runs(readings, tag)
        if self._start is not None:
            runs = runs.since(self._start.value // 1000)
        if len(runs) and not tag.delay:
            site = [other for other in self._tags.values() if on_site_of(tag, other) and other.id != tag.id]
            logged = [other for other in site if not other.parts and not other.delay]
            flags |= communications_faults(microseconds(readings["time"]), tag, runs, logged, self._runs_of)
        return readings.assign(flags=flags)

    def _derived(self, tag: Tag, warnings: bool) -> pd.DataFrame:
        parts = [self._tags[part] for part in tag.parts]
        flagger, end = self._to_end_of_day, self._loaded_range[1]
        loaded = [
            as_part(
                flagger.with_lookback(part, warnings=warnings),
                typed_times(self._plant, part.stored_ids),
                is_carried=part.id in tag.load_of[:1],
            )
            for part in parts
        ]
        readings = derived_readings(tag, parts, loaded, self._day_starts)
        if end is not None:
            readings = readings.iloc[: stated_times(readings["time"]).searchsorted(end, "right")]
        return readings.assign(flags=readings["flags"] | exclusion_flags(readings, tag, self._exclusions))

    def _compared(self, tag: Tag, readings: pd.DataFrame) -> np.ndarray:
        flags = np.zeros(len(readings), np.uint16)
        for other in self._tags.values():
            if (tag.id, other.id) in self._lookalikes:
                flags |= copies(readings, self._load(other))
        wholes = [other for other in self._tags.values() if is_part_of(tag, other) and tag.id not in other.parts]
        for whole in wholes:
            # With two of either at one place, as in two trains, nobody knows which belong together.
            if all(self._is_only_one(one) for one in (tag, whole)):
                flags |= above_whole(readings, tag, self.readings(whole, warnings=False), whole)
        return flags

    def _is_only_one(self, tag: Tag) -> bool:
        kind = (tag.parameter, tag.site, tag.place)
        return sum((other.parameter, other.site, other.place) == kind for other in self._tags.values()) == 1

    def _runs_of(self, tag: Tag) -> ZeroRuns:
        if tag.id not in self._zero_runs:
            has_zeros = not self._ids_with_zeros.isdisjoint(tag.stored_ids)
            self._zero_runs[tag.id] = find_zero_runs(self._load(tag), tag) if has_zeros else NO_ZERO_RUNS
        return self._zero_runs[tag.id]

    def _load(self, tag: Tag) -> pd.DataFrame:
        return load_readings(self._plant, tag, *self._loaded_range)

    @cached_property
    def _to_end_of_day(self) -> "Flagger":
        """A flagger that reads on through the last day, since a dated result may rest on all of it."""
        end = self._loaded_range[1]
        if end is None:
            return self
        over = day_after(pd.DatetimeIndex([end.tz_convert(self._plant.clock.tz)]), self._day_starts)[0]
        return Flagger(self._workspace, self._start, over - pd.Timedelta(milliseconds=1), self._tags, self._day_starts)

    @cached_property
    def _ids_with_zeros(self) -> set[int]:
        return ids_with_zeros(self._plant, *self._loaded_range)

    @cached_property
    def _lookalikes(self) -> set[tuple[int, int]]:
        owner = {number: tag.id for tag in self._tags.values() for number in tag.stored_ids}
        pairs = lookalike_ids(self._plant, self._start, self._loaded_range[1])
        owned = ((owner[one], owner[other]) for one, other in pairs if one in owner and other in owner)
        return {(one, other) for one, other in owned if one != other}
