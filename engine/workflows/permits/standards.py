"""Matching a standard's limits to the plant's tags, so that they can be reviewed and then set in one step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from engine.alarms.profiles import Standard, in_unit_of, standards
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Place, Tag
from engine.domain.quantities.tag_units import parameter_of, unit_of
from engine.domain.watching.limits import Limit
from engine.permits.periods import has_lapsed
from engine.plant.tags import TAGS
from engine.workflows.alarms.limits import all_limits, limits_of, set_limits, thermometers
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class ProposedLimit:
    tag: Tag
    limit: Limit
    """It has the id of the limit that it would replace, which came from the same row of the standard."""
    source: str
    is_suggested: bool
    """The tag is plainly at the place that the standard is for."""
    influent: Tag | None = None


@dataclass(frozen=True)
class Proposal:
    limits: tuple[ProposedLimit, ...]
    remarks: tuple[str, ...]
    """What the standard asks that no tag was found for."""


def find_standard(code: str) -> Standard:
    for standard in standards():
        if standard.code == code.strip().lower():
            return standard
    codes = ", ".join(standard.code for standard in standards())
    raise ClearwellError(tr('"{text}" is not one of these: {choices}.', text=code, choices=codes))


def propose_standard(workspace: Workspace, standard: Standard) -> Proposal:
    """List the limits that the standard would give each tag that measures one of its parameters."""
    tags, proposed, remarks = TAGS.all(workspace.plant), list[ProposedLimit](), list[str]()
    for tag in tags:
        is_suggested = _is_at(standard.profile.place, tag, tags)
        for row in standard.rows_for(tag):
            influent = _influent(tag, tags) if row.removal else None
            limit = standard.limit(row, tag.id, influent.id if influent else 0)
            if row.removal and not influent:
                remark = tr("No one influent tag was found for {tag}, so its removal is left out.", tag=tag.name)
                remarks += [remark] * is_suggested
            elif usable := in_unit_of(tag, limit):
                limit = _as_successor(workspace, tag, usable)
                proposed.append(ProposedLimit(tag, limit, standard.source_of(row), is_suggested, influent))
    matched = {parameter_of(each.tag) for each in proposed if each.is_suggested}
    if missing := [tr(code) for code in dict.fromkeys(row.parameter for row in standard.rows) if code not in matched]:
        remarks.insert(0, tr("No tag was matched for: {parameters}.", parameters=", ".join(missing)))
    return Proposal(tuple(sorted(proposed, key=lambda each: not each.is_suggested)), tuple(remarks))


def apply_standard(
    workspace: Workspace, chosen: Sequence[ProposedLimit], applies_from: date | None, by: str, comment: str = ""
) -> list[Limit]:
    """Set all the chosen limits, or none of them. One that is set already keeps its dates."""
    if not chosen:
        raise ClearwellError(tr("No tag is chosen for this standard, so no limit was set."))
    standing = {limit for _, limit in all_limits(workspace)}
    limits = [
        each.limit if each.limit in standing or not applies_from else replace(each.limit, applies_from=applies_from)
        for each in chosen
    ]
    return set_limits(workspace, limits, by, comment)


def _alike(tag: Tag, tags: Sequence[Tag]) -> list[Tag]:
    return [other for other in tags if parameter_of(other) == parameter_of(tag) and other.site == tag.site]


def _is_at(place: Place, tag: Tag, tags: Sequence[Tag]) -> bool:
    """Tell whether a tag is at a place. One with none set is, if nothing else at its site could be."""
    rivals = [other for other in _alike(tag, tags) if other.place in (place, Place.UNKNOWN)]
    return tag.place is place or rivals == [tag]


def _influent(tag: Tag, tags: Sequence[Tag]) -> Tag | None:
    inlets = [other for other in _alike(tag, tags) if other.place is Place.INLET and other != tag]
    inlets = [other for other in inlets if unit_of(other).converts_to(unit_of(tag))]
    return inlets[0] if len(inlets) == 1 else None


def _as_successor(workspace: Workspace, tag: Tag, limit: Limit) -> Limit:
    """Keep what the plant chose for the limit that this one replaces, or else take the temperature at its place."""
    now = workspace.clock.now()
    standing = (each for each in limits_of(workspace, tag.id) if not has_lapsed(each, now))
    if old := next((each for each in standing if each.profile_row == limit.profile_row), None):
        cold = limit.cold_water and old.cold_water and replace(old.cold_water, value=limit.cold_water.value)
        return replace(old, levels=limit.levels, unit=limit.unit, ceiling=limit.ceiling, cold_water=cold)
    near = [each for each in thermometers(workspace, tag) if each.place is tag.place] if limit.cold_water else []
    if limit.cold_water and len(near) == 1:
        return replace(limit, cold_water=replace(limit.cold_water, temperature_tag_id=near[0].id))
    return limit
