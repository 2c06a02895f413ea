"""Setting a tag's limits, trying one on history first, and what limits say about a tag."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from operator import attrgetter

import pandas as pd

from engine.alarms import profiles
from engine.alarms.previews import LimitPreview, preview
from engine.alarms.profiles import graded_parameters, in_unit_of
from engine.alarms.states import AlarmChange
from engine.alarms.validation import check_limit, is_same_rule, judges_alike, resumes_on, succeeds
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Threshold
from engine.domain.language import tr
from engine.domain.measurements.tags import Place, Tag
from engine.domain.quantities.flows import cubic_metres_per_day
from engine.domain.quantities.tag_units import unit_of
from engine.domain.watching.alarms import Event, JournalEntry
from engine.domain.watching.limits import ClassScale, Limit, LimitLine
from engine.permits.figures import PeriodFigure, figure_at
from engine.permits.periods import DAY, applies_at, has_lapsed, period_of
from engine.plant import journal
from engine.plant.journal import LIMITS
from engine.plant.records import next_number
from engine.plant.tags import TAGS, WATCHES, get_tag
from engine.workflows.alarms.evidence import TagEvidence, is_thermometer
from engine.workflows.data.flagging import on_site_of
from engine.workflows.data.watches import list_watches, save_watch, watch_of
from engine.workflows.permits.figures import STORED_DAYS, TagFigures
from engine.workflows.workspace import Workspace

_kind_of = attrgetter("averaging", "statistic", "season", "influent_tag_id")


@dataclass(frozen=True)
class OtherTags:
    """The tags that a limit on some tag could go by."""

    unit: str = ""
    """That tag's own."""
    thermometers: Sequence[Tag] = ()
    flows: Sequence[Tag] = ()
    influents: Sequence[Tag] = ()


def all_limits(workspace: Workspace) -> list[tuple[Tag, Limit]]:
    """List every limit with its tag, in that tag's unit if it converts. A merged tag hands its limits on."""
    owners = {number: tag for tag in TAGS.all(workspace.plant) for number in tag.stored_ids}
    owned = ((owners[limit.tag_id], limit) for limit in LIMITS.all(workspace.plant) if limit.tag_id in owners)
    return [(tag, replace(in_unit_of(tag, limit) or limit, tag_id=tag.id)) for tag, limit in owned]


def get_limit(workspace: Workspace, limit_id: int) -> Limit:
    for _, limit in all_limits(workspace):
        if limit.id == limit_id:
            return limit
    raise ClearwellError(tr("There is no limit number {number}. It may have been changed or removed.", number=limit_id))


def limits_of(workspace: Workspace, tag_id: int) -> list[Limit]:
    """List the limits that apply to the tag, in its own unit."""
    return [each for tag, limit in all_limits(workspace) if tag.id == tag_id and (each := in_unit_of(tag, limit))]


def thresholds_for(workspace: Workspace, tag_id: int) -> tuple[Threshold, ...]:
    """List the levels whose risk is forecast: those of the limits that are in force today or tomorrow."""
    now = workspace.clock.now()
    limits = (each for each in limits_of(workspace, tag_id) if applies_at(each, now) or applies_at(each, now + DAY))
    return tuple(dict.fromkeys(each for limit in limits for each in limit.thresholds))


def limit_lines(workspace: Workspace, tag_id: int) -> tuple[LimitLine, ...]:
    return lines_of(limits_of(workspace, tag_id), workspace.clock.now())


def lines_of(limits: Sequence[Limit], now: pd.Timestamp) -> tuple[LimitLine, ...]:
    return tuple(limit.line for limit in limits if limit.is_on_tag_scale and applies_at(limit, now))


def class_scale(workspace: Workspace, tag: Tag) -> ClassScale | None:
    """Return the classes of a tag that must meet one. Classes grade source water, and say nothing about a tank."""
    return scale_of(limits_of(workspace, tag.id), tag)


def scale_of(limits: Sequence[Limit], tag: Tag) -> ClassScale | None:
    return next(filter(None, (profiles.class_scale(limit, tag) for limit in limits)), None)


def thermometers(workspace: Workspace, tag: Tag) -> list[Tag]:
    """List the temperatures that a cold-water limit could go by, those at the tag's own place first."""
    found = [other for other in TAGS.all(workspace.plant) if is_thermometer(other) and on_site_of(tag, other)]
    return sorted(found, key=lambda other: other.place != tag.place)


def other_tags(workspace: Workspace, tag: Tag) -> OtherTags:
    """List what a limit on the tag could go by, the likeliest first."""
    others = [other for other in TAGS.all(workspace.plant) if other.id != tag.id]
    flows = [other for other in others if cubic_metres_per_day(other.unit)]
    influents = [other for other in others if unit_of(other).converts_to(unit_of(tag))]
    flows.sort(key=lambda other: other.place != tag.place)
    influents.sort(key=lambda other: (other.parameter != tag.parameter, other.place is not Place.INLET))
    return OtherTags(tag.unit, thermometers(workspace, tag), flows, influents)


def periods_so_far(workspace: Workspace, tag: Tag) -> list[PeriodFigure]:
    """Tell, for each averaged limit, how the period of the tag's last reading stands."""
    evidence, now = TagEvidence(workspace, tag), workspace.clock.now()
    limits = [limit for limit in limits_of(workspace, tag.id) if limit.averaging and not has_lapsed(limit, now)]
    if not limits or not (last := evidence.last_time):
        return []
    figures, newest = TagFigures(workspace, evidence), evidence.since(last).until(last).readings
    times = {limit: period_of(limit).place(newest).max() if len(newest) else last for limit in limits}
    return [
        figure_at(figures.periods(limit, now, time), limit, time, now)
        for limit, time in times.items()
        if applies_at(limit, time)
    ]


def preview_limits(workspace: Workspace, limits: Sequence[Limit]) -> list[LimitPreview]:
    """Count how often history would have alarmed under each of one tag's limits."""
    evidence = TagEvidence(workspace, get_tag(workspace.plant, limits[0].tag_id))
    usable = [_usable(workspace, evidence.tag, limit) for limit in limits]
    return [preview(evidence.for_limit(limit), limit, workspace.clock.now()) for limit in usable]


def set_limit(workspace: Workspace, limit: Limit, by: str = "", comment: str = "") -> Limit:
    """Add a limit, or change the one with its id. One that judges differently is a new limit, with a new id.

    If that comes into force later than the one that it replaces, the earlier stays for the days before,
    and comes back for any days that it had after the new one's last.
    """
    plant = workspace.plant
    with plant.transaction():
        tag = get_tag(plant, limit.tag_id)
        limit = _usable(workspace, tag, limit)
        alike = (each for each in limits_of(workspace, tag.id) if judges_alike(each, replace(limit, id=each.id)))
        previous = get_limit(workspace, limit.id) if limit.id else next(alike, None)
        if previous and previous.tag_id != tag.id:
            raise ClearwellError(tr("Limit {number} belongs to another tag.", number=previous.id))
        carries_on = previous is not None and is_same_rule(previous, replace(limit, id=previous.id))
        limit = replace(limit, id=previous.id if previous and carries_on else next_number(plant, "limit"))
        if limit == previous:
            return limit
        if previous and not carries_on:
            _give_way(workspace, previous, limit, by, comment)
        LIMITS.put(plant, limit.id, limit)
        if previous and (carries_on or not succeeds(limit, previous)):
            _move_handover(workspace, previous, limit, by, comment)
        own = (alarm for alarm in journal.open_alarms(plant) if alarm.condition.limit_id == limit.id)
        journal.record_changes(
            plant, [AlarmChange(replace(a, condition=replace(a.condition, limit=limit))) for a in own]
        )
        event = Event.LIMIT_CHANGED if previous else Event.LIMIT_SET
        entry = JournalEntry(plant.clock.now(), event, tag.name, by=by, comment=comment)
        journal.add_entries(plant, [replace(entry, limit=limit, previous_limit=previous)])
    return limit


def remove_limit(workspace: Workspace, limit_id: int, by: str = "", comment: str = "") -> None:
    """Remove a limit. If it has yet to come into force, the one that was to give way to it goes on instead."""
    plant = workspace.plant
    with plant.transaction():
        limit = get_limit(workspace, limit_id)
        _retire(workspace, limit, by, comment)
        subject = get_tag(plant, limit.tag_id).name
        entry = JournalEntry(plant.clock.now(), Event.LIMIT_REMOVED, subject, by=by, comment=comment, limit=limit)
        journal.add_entries(plant, [entry])
        for old in _predecessors(workspace, limit):
            if not has_lapsed(old, entry.time):
                set_limit(workspace, replace(old, applies_until=limit.applies_until), by, comment)


def set_limits(workspace: Workspace, limits: Sequence[Limit], by: str = "", comment: str = "") -> list[Limit]:
    with workspace.plant.transaction():
        return [set_limit(workspace, limit, by, comment) for limit in limits]


def tags_to_watch(workspace: Workspace) -> list[Tag]:
    """List all tags. Those that are not watched yet come first: TN and DO leading, and the outlet before the inlet."""
    watched = {tag.id for tag, _ in list_watches(workspace)}
    order = {parameter: place for place, parameter in enumerate(graded_parameters())}
    tags = TAGS.all(workspace.plant)
    places = [Place.OUTLET, Place.UNKNOWN, Place.PROCESS, Place.INLET]
    at_outlet = {tag.parameter for tag in tags if tag.place is Place.OUTLET}

    def likelihood(tag: Tag) -> tuple[bool, bool, int, int]:
        is_influent = tag.place is Place.INLET and tag.parameter in at_outlet  # unlike a waterworks' intake
        return tag.id in watched, is_influent, order.get(tag.parameter, len(order)), places.index(tag.place)

    return sorted(tags, key=likelihood)


def watch_with_limits(workspace: Workspace, tag_id: int, limits: Sequence[Limit], by: str = "") -> None:
    """Watch a tag, with these limits in place of those in force. The plant's note on what to do carries over."""
    with workspace.plant.transaction():
        save_watch(workspace, watch_of(workspace, tag_id))
        earlier = [limit for tag, limit in all_limits(workspace) if tag.id == tag_id]
        notes = {limit.side: limit.note for limit in earlier if limit.note}
        noted = [each if each.id else replace(each, note=each.note or notes.get(each.side, "")) for each in limits]
        kept = {limit.id for limit in set_limits(workspace, noted, by)}
        for limit in earlier:
            if limit.id not in kept and not has_lapsed(limit, workspace.clock.now()):
                remove_limit(workspace, limit.id, by)


def stop_watching(workspace: Workspace, tag_id: int, by: str = "", comment: str = "") -> None:
    """Stop forecasting and checking a tag. Its limits are removed, since a tag with a limit is watched."""
    with workspace.plant.transaction():
        for tag, limit in all_limits(workspace):
            if tag.id == tag_id:
                remove_limit(workspace, limit.id, by, comment)
        WATCHES.remove(workspace.plant, tag_id)


def _usable(workspace: Workspace, tag: Tag, limit: Limit) -> Limit:
    check_limit(replace(limit, unit=tag.unit))
    _check_other_tags(TagEvidence(workspace, tag), limit)
    converted = in_unit_of(tag, limit)
    if converted is None and limit.influent_tag_id:
        raise ClearwellError(tr("A removal is given in per cent."))
    if converted is None:
        raise ClearwellError(
            tr(
                "A limit in {unit} cannot be applied to {tag}. Give it in the tag's unit.",
                unit=limit.unit,
                tag=tag.label,
            )
        )
    return replace(converted, unit=converted.unit or tag.unit)


def _check_other_tags(source: TagEvidence, limit: Limit) -> None:
    tag, flow, influent = source.tag, source.other(limit.flow_tag_id), source.other(limit.influent_tag_id)
    if any(other and other.tag.id == tag.id for other in (flow, influent)):
        raise ClearwellError(tr("The flow or the influent must be another tag than {tag}.", tag=tag.name))
    if bool(flow) != bool(limit.flow_tag_id) or bool(influent) != bool(limit.influent_tag_id):
        raise ClearwellError(tr("The limit goes by a tag that no longer exists. Choose another."))
    if flow and cubic_metres_per_day(flow.tag.unit) is None:
        raise ClearwellError(
            tr("{tag} is not in a known unit of flow, such as m³/h or MGD. Set its unit first.", tag=flow.tag.label)
        )
    if influent and not unit_of(influent.tag).converts_to(unit_of(tag)):
        names = {"influent": influent.tag.label, "tag": tag.label}
        raise ClearwellError(
            tr("A removal compares like with like, and {influent} does not convert to {tag}.", **names)
        )


def _give_way(workspace: Workspace, previous: Limit, limit: Limit, by: str, comment: str) -> None:
    """End a limit on the eve of its successor, or remove it if that is in force for all of its days."""
    starts = limit.applies_from
    if starts is None or not succeeds(limit, previous):
        _retire(workspace, previous, by, comment)
        return
    eve = starts - timedelta(days=1)
    LIMITS.put(workspace.plant, previous.id, replace(previous, applies_until=min(eve, previous.applies_until or eve)))
    if (resumes := resumes_on(previous, limit)) is not None:
        set_limit(workspace, replace(previous, id=0, applies_from=resumes), by, comment)


def _move_handover(workspace: Workspace, previous: Limit, limit: Limit, by: str, comment: str) -> None:
    """When a new permit's first day is moved, move the old one's last with it, so that no day is left unwatched."""
    if not previous.applies_from or not limit.applies_from or previous.applies_from == limit.applies_from:
        return
    for old in _predecessors(workspace, previous):
        if succeeds(limit, old):
            set_limit(workspace, replace(old, applies_until=limit.applies_from - timedelta(days=1)), by, comment)


def _predecessors(workspace: Workspace, limit: Limit) -> list[Limit]:
    """List the limits that give way to this one on its first day.

    They are those of its own kind that end on the eve, or else those on its side that nothing of their kind follows.
    """
    if limit.applies_from is None:
        return []
    others = [each for each in limits_of(workspace, limit.tag_id) if each.id != limit.id and each.side is limit.side]
    ending = [old for old in others if old.applies_until == limit.applies_from - timedelta(days=1)]
    followed = {_kind_of(each) for each in others if each.applies_from == limit.applies_from}
    alike = [old for old in ending if _kind_of(old) == _kind_of(limit)]
    return alike or [old for old in ending if _kind_of(old) not in followed]


def _retire(workspace: Workspace, limit: Limit, by: str, comment: str) -> None:
    """Remove a limit, and close its standing alarms. Those that have returned still wait to be acknowledged."""
    plant, now = workspace.plant, workspace.clock.now()
    LIMITS.remove(plant, limit.id)
    STORED_DAYS.remove(plant, limit.id)
    closed = [
        AlarmChange(replace(alarm, condition=replace(alarm.condition, ended=now))).then(Event.RETIRED)
        for alarm in journal.open_alarms(plant)
        if alarm.active and alarm.condition.limit_id == limit.id
    ]
    journal.record_changes(plant, closed, by, comment)
