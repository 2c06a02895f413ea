"""Naming and describing tags. No reading is changed by any of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from engine.alarms.profiles import in_unit_of
from engine.cleaning.derived.units import require_fitting_units
from engine.domain.durations import parse_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.parameters import recognise_place
from engine.domain.quantities.species import species_in_name
from engine.domain.quantities.tag_units import FullUnit, new_tag, unit_of
from engine.domain.quantities.units import plain_unit, split_unit, tidy_unit
from engine.domain.watching.alarms import Event
from engine.plant.tags import TAGS, add_tags, get_tag
from engine.workflows.alarms.limits import all_limits, limits_of
from engine.workflows.data.affected_limits import format_limits, limits_depending_on
from engine.workflows.signing import journal_change
from engine.workflows.workspace import Workspace

_LONGEST_NAME = 200  # far beyond any real name; like the next two, it only catches a slip
_LONGEST_UNIT = 40
_LONGEST_DELAY = pd.Timedelta(days=90)


def save_tag(workspace: Workspace, edited: Tag, by: str = "", comment: str = "") -> Tag:
    return save_tags(workspace, [edited], by, comment)[0]


def save_tags(workspace: Workspace, edited: Sequence[Tag], by: str = "", comment: str = "") -> list[Tag]:
    """Store each tag's new name, unit, parameter, place, lab delay and whether it is known in advance; or else none.

    A unit only says what the numbers already are; they are not converted. A change to how a limit is judged must be
    signed, and any other may be.
    """
    with workspace.plant.transaction():
        for each in edited:
            stored = get_tag(workspace.plant, each.id)
            tag = _as_edited(workspace, stored, each)
            require_limits_apply(workspace, stored, tag)
            if (by and tag != stored) or (_changes_meaning(stored, tag) and limits_depending_on(workspace, [tag.id])):
                journal_change(workspace, Event.TAG_CHANGED, tag.name, by, comment, tag_edit=(stored, tag))
            TAGS.put(workspace.plant, tag.id, tag)
        settle_derived(workspace)
        return [get_tag(workspace.plant, each.id) for each in edited]


def offered_units(workspace: Workspace) -> dict[int, str]:
    """Return, by the id of each tag that has no unit, the unit that its limits agree on."""
    found: dict[int, set[str]] = defaultdict(set)
    for tag, limit in all_limits(workspace):
        if not tag.unit and limit.unit and not limit.influent_tag_id:  # a removal is in %, whatever its tag is in
            found[tag.id].add(limit.unit)
    return {tag_id: units.pop() for tag_id, units in found.items() if len(units) == 1}


def parse_delay(text: str) -> pd.Timedelta:
    """Read a lab delay as it is typed, where nothing or a bare 0 is none."""
    return parse_duration("0s" if text.strip() in ("", "0") else text)


def describe_editing(workspace: Workspace, *tag_ids: int) -> str:
    """Say which limits an edit of these tags may bear on, or nothing if there are none."""
    limits = limits_depending_on(workspace, tag_ids)
    heading = tr("After a change of unit, parameter or timing, these limits are judged again:")
    return format_limits(heading, limits) if limits else ""


def create_tag(workspace: Workspace, heading: str) -> Tag:
    """Add a tag for results that no export holds, from a heading such as "Outlet TN (mg/L)"."""
    name, unit = split_unit(heading.strip())
    tag = replace(new_tag(free_name(workspace, name), unit), place=recognise_place(name))
    return add_tags(workspace.plant, [tag])[0]


def free_name(workspace: Workspace, name: str, own_id: int = 0) -> str:
    """Return the name with single spaces, and refuse one that is empty, too long or another tag's."""
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise ClearwellError(tr("Give the tag a name of up to {count} characters.", count=_LONGEST_NAME))
    if any(other.name == name and other.id != own_id for other in TAGS.all(workspace.plant)):
        raise ClearwellError(tr('Another tag is called "{name}". Rename it, or choose another name.', name=name))
    return name


def require_limits_apply(workspace: Workspace, before: Tag, after: Tag) -> None:
    """Refuse a change after which a limit would no longer fit its tag, and so would stop alarming."""
    if any(in_unit_of(after, limit) is None for limit in limits_of(workspace, before.id)):
        raise ClearwellError(
            tr("{tag} has a limit that could not be applied after this change. Remove it first.", tag=before.label)
        )


def settle_derived(workspace: Workspace) -> None:
    """Check that each derived tag's parts still fit it, and make it known no sooner than the slowest of them."""
    tags = {tag.id: tag for tag in TAGS.all(workspace.plant)}
    for tag in [tag for tag in tags.values() if tag.parts]:  # in order of id, so each comes after any within it
        parts = [tags[number] for number in tag.parts]
        require_fitting_units(tag, parts)
        delay, ahead = max(part.delay for part in parts), all(part.known_ahead for part in parts)
        tags[tag.id] = replace(tag, delay=delay, known_ahead=ahead)
        TAGS.put(workspace.plant, tag.id, tags[tag.id])


def _as_edited(workspace: Workspace, stored: Tag, edited: Tag) -> Tag:
    if not pd.Timedelta(0) <= edited.delay <= _LONGEST_DELAY:
        raise ClearwellError(tr("A lab delay can be up to 90 days."))
    if edited.delay and edited.known_ahead:
        raise ClearwellError(tr("A tag that is known in advance has no lab delay. Clear one of the two."))
    if len(edited.unit) > _LONGEST_UNIT and edited.unit != stored.unit:
        raise ClearwellError(tr("A unit can have up to {count} characters.", count=_LONGEST_UNIT))
    return replace(
        stored,
        name=stored.name if edited.name == stored.name else free_name(workspace, edited.name, stored.id),
        unit=plain_unit(tidy_unit(edited.unit)),
        species=_species_after(stored, edited),
        parameter=edited.parameter,
        place=edited.place,
        delay=edited.delay,
        known_ahead=edited.known_ahead,
    )


def _changes_meaning(before: Tag, after: Tag) -> bool:
    """Tell whether an edit bears on how the tag's readings are judged."""
    old, new = ((unit_of(tag), tag.parameter, tag.delay, tag.known_ahead) for tag in (before, after))
    return old != new


def _species_after(stored: Tag, edited: Tag) -> str:
    """Return an edited tag's species. A new name that states none leaves the numbers meaning what they did."""
    in_unit = FullUnit.read(tidy_unit(edited.unit)).species if edited.unit != stored.unit else ""
    in_name, in_old_name = species_in_name(edited.name), species_in_name(stored.name)
    if in_unit or (in_name and in_name != in_old_name):
        return in_unit or in_name
    if edited.unit != stored.unit and FullUnit.read(stored.unit).species:
        return ""
    return stored.species or ("" if in_name else in_old_name)
