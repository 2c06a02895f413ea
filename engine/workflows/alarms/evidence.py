"""Loading what a limit is judged on."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import pandas as pd

from engine.alarms.faults.silence import Arrivals
from engine.alarms.reconciling import CLOCK_TOLERANCE
from engine.cleaning.cadence import update_interval
from engine.cleaning.derived.means import NUMBERS
from engine.cleaning.derived.units import as_entered
from engine.cleaning.physical_ranges import physical_range
from engine.cleaning.times import LONGEST_EPISODE
from engine.domain.clock import MIDNIGHT
from engine.domain.forecasts import Side
from engine.domain.measurements.flags import Exclusion
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.tag_units import unit_of
from engine.domain.quantities.units import can_convert, convert
from engine.domain.watching.limits import Limit
from engine.permits.assessment import SAMPLED_TEMPERATURE_HOLDS, with_part_alone
from engine.permits.evidence import Evidence, evidence_of
from engine.permits.periods import DAY
from engine.permits.unpaired import not_excluded, sets_the_pace, unpaired_samples
from engine.plant.database.encoding import to_json
from engine.plant.deliveries import arrivals_of, typed_times
from engine.plant.queries import nth_reading_time, still_since
from engine.plant.tags import TAGS
from engine.workflows.data.flagging import EXCLUSIONS, Flagger, recent_part, stored_sources, tag_interval
from engine.workflows.workspace import Workspace

_CELSIUS = "°C"
_LATELY = [pd.Timedelta(days=days) for days in (4, 40, 130)]  # for an online sum, a monthly load and a quarterly one
_EPISODE = pd.Timedelta(microseconds=LONGEST_EPISODE)
_HABITS = pd.Timedelta(days=45)
"""Enough to show a tag's usual pauses, and the flags at the start of a flat line that may still stand."""
_SHOW_THE_SPACING = 24
"""This many earlier readings are loaded however old they are, so that a quarterly sample is known as one."""


class TagEvidence:
    """One tag's evidence, loaded no further back than is asked for and no more than once for each stretch."""

    def __init__(
        self, workspace: Workspace, tag: Tag, tags: Mapping[int, Tag] | None = None, day_starts: pd.Timedelta = MIDNIGHT
    ) -> None:
        """`tags` are all of the plant's, by id, where the caller has them already."""
        if tags:
            self._tags = tags
        self.tag, self._day_starts = tag, day_starts
        state = workspace.checks.states.get(tag.id)
        self.more_is_due = bool(state and state.more_is_due(workspace.clock.now()))
        self._workspace = workspace
        self._loaded: tuple[pd.Timestamp | None, Evidence] | None = None
        self._others: dict[int, TagEvidence] = {}
        self._on_other_days: dict[pd.Timedelta, TagEvidence] = {}

    @cached_property
    def sources(self) -> list[Tag]:
        """The tag itself, or the parts of a derived one."""
        return stored_sources(self.tag, self._tags if self.tag.parts else {})

    @cached_property
    def last_time(self) -> pd.Timestamp | None:
        """Of the last reading so far, by a logger's clock; if all are dated in the future, of the last of those."""
        plant = self._workspace.plant
        so_far = nth_reading_time(plant, self.sources, 1, end=plant.clock.now() + CLOCK_TOLERANCE, backwards=True)
        last = so_far or nth_reading_time(plant, self.sources, 1, backwards=True)
        if last is None or not self.tag.parts:
            return last
        for start in (*(last - lately for lately in _LATELY), None):  # a sum stops when any one of its parts does
            flagger = Flagger(self._workspace, start, last, self._tags, self._day_starts)
            if len(times := flagger.readings(self.tag, warnings=False)["time"]):
                return times.iloc[-1]
        return None

    @cached_property
    def interval(self) -> pd.Timedelta:
        return tag_interval(self._workspace, self.tag, self.last_time)

    @cached_property
    def arrivals(self) -> Arrivals | None:
        """How it has been delivered. A sum is delivered as the part that is furthest behind."""
        found = (arrivals_of(self._workspace.plant, source.stored_ids) for source in self.sources)
        return min(filter(None, found), key=lambda arrivals: arrivals.newest[-1], default=None)

    def since(self, start: pd.Timestamp | None) -> Evidence:
        if self._loaded is None or (self._loaded[0] is not None and (start is None or start < self._loaded[0])):
            first = start and self._with_its_past(start)
            flagged = Flagger(self._workspace, first, None, self._tags, self._day_starts).with_lookback(self.tag)
            if "interval" not in vars(self) and self.last_time and (start is None or start <= self.last_time):
                self.interval = update_interval(recent_part(flagged, self.last_time))  # saves loading them again
            kept = flagged["time"].searchsorted(first - _HABITS) if first else 0
            typed = typed_times(self._workspace.plant, self.tag.stored_ids)
            evidence = evidence_of(flagged.iloc[max(kept - _SHOW_THE_SPACING, 0) :], self.interval, typed)
            is_concentration = physical_range(self.tag).possible[0] == 0 or can_convert(self.tag.unit, "mg/L")
            self._loaded = start, replace(evidence, is_concentration=is_concentration, lab_delay=self.tag.delay)
        return replace(self._loaded[1].since(start), more_is_due=self.more_is_due)

    def on_days_of(self, limit: Limit) -> "TagEvidence":
        """Give the evidence as it is on a limit's days, which decide the flow or the mean that a sample goes with."""
        if not self.tag.parts or limit.day_starts == self._day_starts:
            return self
        if limit.day_starts not in self._on_other_days:
            self._on_other_days[limit.day_starts] = TagEvidence(self._workspace, self.tag, self._tags, limit.day_starts)
        return self._on_other_days[limit.day_starts]

    def for_limit(self, limit: Limit, start: pd.Timestamp | None = None) -> Evidence:
        """Load the evidence with what else the limit needs: other tags, and a sum's parts that break it alone."""
        if (shifted := self.on_days_of(limit)) is not self:
            return replace(shifted.for_limit(limit, start), more_is_due=self.more_is_due)
        evidence = self.since(start)
        if self.tag.sum_of and limit.side is Side.ABOVE and limit.is_on_tag_scale:
            parts = [self._tags[part] for part in self.tag.parts]
            for part in parts:
                own = self._of_other(part).since(start).readings
                alone = own.assign(value=as_entered(own["value"].to_numpy(), part, self.tag, parts))
                evidence = with_part_alone(evidence, alone, limit)
        evidence = replace(evidence, unpaired=self._unpaired(start, evidence.readings))
        if flow := self.other(limit.flow_tag_id):
            evidence = replace(evidence, flows=flow.on_days_of(limit).since(start and start - 2 * DAY).readings)
        if influent := self.other(limit.influent_tag_id):
            evidence = replace(evidence, influent=influent.on_days_of(limit).in_unit_of(self.tag, start))
        if (thermometer := self.thermometer(limit)) is None:
            return evidence
        found = self._of_other(thermometer).since(start and start - SAMPLED_TEMPERATURE_HOLDS).readings
        sound = found[found["doubt"] == 0]
        celsius = convert(sound["value"], thermometer.unit or _CELSIUS, _CELSIUS)
        return replace(evidence, temperatures=sound.assign(value=celsius))

    def in_unit_of(self, tag: Tag, start: pd.Timestamp | None) -> Evidence | None:
        """Load the evidence as it would read in another tag's unit, if it converts."""
        evidence, own, wanted = self.since(start), unit_of(self.tag), unit_of(tag)
        if not own.converts_to(wanted):
            return None
        numbers = evidence.readings.filter(NUMBERS)
        converted = {name: own.convert(numbers[name], wanted) for name in numbers}
        return replace(evidence, readings=evidence.readings.assign(**converted))

    def other(self, tag_id: int) -> "TagEvidence | None":
        """Give the evidence of a tag that a limit names, or of the one that it was merged into."""
        holders = (tag for tag in self._tags.values() if tag_id in tag.stored_ids) if tag_id else iter(())
        return next(map(self._of_other, holders), None)

    def witnesses(self, limits: Iterable[Limit]) -> list[Tag]:
        """List the tags that these limits are judged on, with all that they are worked out from, however indirectly."""
        named = (self.other(number) for limit in limits for number in limit.other_tag_ids)
        return [tag for each in (self, *filter(None, named)) for tag in self._with_parts(each.tag)]

    def fingerprint(self, limits: Iterable[Limit], exclusions: Iterable[Exclusion]) -> str:
        """Sum up all but the readings that these limits are judged on, to tell later whether any of it changed."""
        tags = (self.tag, *self.witnesses(limits))
        relevant = [each for each in exclusions if any(map(each.applies_to, tags))]
        return hashlib.sha256("".join(map(to_json, (*tags, *relevant))).encode()).hexdigest()

    def thermometer(self, limit: Limit) -> Tag | None:
        """Find the tag that a cold-water limit goes by, or the one that it was merged into."""
        found = self.other(limit.cold_water.temperature_tag_id) if limit.cold_water else None
        return found.tag if found and is_thermometer(found.tag) else None

    @cached_property
    def _tags(self) -> Mapping[int, Tag]:
        return {tag.id: tag for tag in TAGS.all(self._workspace.plant)}

    def _with_parts(self, tag: Tag) -> list[Tag]:
        return [tag, *(each for part in tag.parts for each in self._with_parts(self._tags[part]))]

    def _of_other(self, tag: Tag) -> "TagEvidence":
        if tag.id not in self._others:
            self._others[tag.id] = TagEvidence(self._workspace, tag, self._tags, self._day_starts)
        return self._others[tag.id]

    def _unpaired(self, start: pd.Timestamp | None, derived: pd.DataFrame) -> pd.DataFrame | None:
        """Find the samples that gave no value, to this tag or to one that it is worked out from, with their `unit`."""
        parts, is_load = [self._of_other(self._tags[part]) for part in self.tag.parts], bool(self.tag.load_of)
        if not parts:
            return None
        found = [part._unpaired(start, part.since(start).readings) for part in parts if part.tag.parts]
        told = [day for samples in found if samples is not None for day in samples["time"]]
        if is_load:
            sampled, awaited = parts[:1], parts[1:]
        else:
            slowest = max(part.interval for part in parts)
            sampled, awaited = [part for part in parts if sets_the_pace(part.interval, slowest)], parts
        lasts = [last for part in awaited if (last := part.last_time)]
        until = min(lasts) if len(lasts) == len(awaited) else None
        for part in sampled:
            own = unpaired_samples(part.since(start).readings, derived, start, until, self._day_starts, is_load=is_load)
            found.append(own[~own["time"].isin(told)].assign(unit=part.tag.unit))
        samples = pd.concat(found).sort_values("time", ignore_index=True)
        return not_excluded(samples, self.tag, EXCLUSIONS.all(self._workspace.plant))

    def _with_its_past(self, start: pd.Timestamp) -> pd.Timestamp:
        """Go back to where a long flat line began, since flags judge only its first weeks."""
        plant = self._workspace.plant
        earlier = nth_reading_time(plant, self.sources, _SHOW_THE_SPACING, end=start, backwards=True)
        stills = (still_since(plant, source, start - _EPISODE, start) for source in self.sources)
        return min(filter(None, (start, earlier, *stills)))


def stored_ids(tags: Iterable[Tag]) -> list[int]:
    """List the ids under which these tags' readings are stored."""
    return [number for tag in tags for number in tag.stored_ids]


def is_thermometer(tag: Tag) -> bool:
    return tag.parameter == "temperature" and can_convert(tag.unit or _CELSIUS, _CELSIUS)
