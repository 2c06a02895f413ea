"""Loading what a limit is judged on."""

from dataclasses import replace
from functools import cached_property

import pandas as pd

from engine.alarms.series import Evidence
from engine.domain.flags import DOUBTFUL, FLAT_LINE
from engine.domain.limits import Limit
from engine.domain.tags import Tag
from engine.importing.units import can_convert, convert
from engine.plant.readings import load_readings
from engine.plant.surveys import nth_time
from engine.plant.tags import TAGS
from engine.workflows.flagging import flagged_readings, has, stored_sources, tag_interval
from engine.workflows.workspace import Workspace

_CELSIUS = "°C"
_LATELY = pd.Timedelta(days=4)


class TagEvidence:
    """One tag's flagged readings, loaded no further back than is asked for and no more than once for each stretch."""

    def __init__(self, workspace: Workspace, tag: Tag) -> None:
        self.tag = tag
        self._workspace = workspace
        self._loaded: tuple[pd.Timestamp | None, pd.DataFrame] | None = None

    @cached_property
    def sources(self) -> list[Tag]:
        """The tag itself, or the parts of a derived one."""
        tags = {tag.id: tag for tag in TAGS.all(self._workspace.plant)} if self.tag.sum_of else {}
        return stored_sources(self.tag, tags)

    @property
    def stored_ids(self) -> list[int]:
        return [number for source in self.sources for number in (source.id, *source.absorbed)]

    @cached_property
    def last_time(self) -> pd.Timestamp | None:
        """Of the last reading so far; if all are dated in the future, of the last of those."""
        plant = self._workspace.plant
        so_far = nth_time(plant, self.sources, 1, end=plant.clock.now(), backwards=True)
        last = so_far or nth_time(plant, self.sources, 1, backwards=True)
        if last is None or not self.tag.sum_of:
            return last
        for start in (last - _LATELY, None):  # a sum stops when any one of its parts does
            times = self.readings(start)["time"]
            if len(times := times[times <= last]):
                return times.iloc[-1]
        return None

    @cached_property
    def interval(self) -> pd.Timedelta:
        return tag_interval(self._workspace, self.tag, self.last_time)

    def readings(self, start: pd.Timestamp | None) -> pd.DataFrame:
        if self._loaded is None or (self._loaded[0] is not None and (start is None or start < self._loaded[0])):
            flagged = flagged_readings(self._workspace, self.tag, start)
            flags = flagged.pop("flags")
            self._loaded = start, flagged.assign(suspect=has(flags, DOUBTFUL), flat=has(flags, FLAT_LINE))
        readings = self._loaded[1]
        return readings if start is None else readings.iloc[readings["time"].searchsorted(start) :]

    def for_limit(self, limit: Limit, start: pd.Timestamp | None = None) -> Evidence:
        evidence = Evidence(self.readings(start), self.interval)
        thermometer = limit.cold_water and TAGS.get(self._workspace.plant, limit.cold_water.temperature_tag_id)
        if not thermometer or not is_thermometer(thermometer):
            return evidence
        found = load_readings(self._workspace.plant, thermometer, start)
        celsius = convert(found["value"], thermometer.unit or _CELSIUS, _CELSIUS)
        return replace(evidence, temperatures=found.assign(value=celsius))


def is_thermometer(tag: Tag) -> bool:
    return tag.parameter == "temperature" and can_convert(tag.unit or _CELSIUS, _CELSIUS)
