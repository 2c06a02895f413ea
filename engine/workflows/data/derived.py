"""Adding and removing the tags that are worked out from others: sums, loads and formulas."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from engine.cleaning.derived.formulas import read_formula
from engine.cleaning.derived.units import unit_of_whole
from engine.cleaning.derived.wording import describe_derivation
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Place, Tag
from engine.domain.quantities.parameters import recognise_parameter
from engine.domain.quantities.species import is_ion, species_in_name
from engine.domain.quantities.tag_units import FullUnit, new_tag, unit_of
from engine.domain.quantities.units import tidy_unit
from engine.domain.watching.alarms import Event
from engine.plant.tags import TAGS, add_tags, get_tag
from engine.workflows.alarms.limits import all_limits, stop_watching
from engine.workflows.data.affected_limits import format_limits, limits_depending_on
from engine.workflows.data.flagging import flagged_readings, recent_readings
from engine.workflows.data.tags import free_name, settle_derived
from engine.workflows.data.watches import find_tag, list_tags
from engine.workflows.signing import journal_change
from engine.workflows.workspace import Workspace

LOAD_UNITS = ("kg/d", "lb/d")


def derive_sum(workspace: Workspace, name: str, part_ids: Sequence[int], by: str = "", comment: str = "") -> Tag:
    """Add a tag that is the sum of others. Like a load or a formula, it goes in the journal if it is signed."""
    parts = [get_tag(workspace.plant, number) for number in dict.fromkeys(part_ids)]
    if len(parts) < 2:
        raise ClearwellError(tr("A sum needs at least two tags. Choose another."))
    units = [unit_of(part).unit for part in parts]
    unit = "mg/L" if "mg/L" in units else units[0]
    tag = Tag(name, unit, recognise_parameter(name, unit), sum_of=tuple(part.id for part in parts))
    return _add(workspace, _with_ion(tag, parts), by, comment)


def derive_load(
    workspace: Workspace,
    name: str,
    concentration_id: int,
    flow_id: int,
    unit: str = LOAD_UNITS[0],
    by: str = "",
    comment: str = "",
) -> Tag:
    """Add a tag that is the mass that a flow carries in a day."""
    tag = Tag(name, tidy_unit(unit), load_of=(concentration_id, flow_id))
    return _add(workspace, _with_ion(tag, [get_tag(workspace.plant, concentration_id)]), by, comment)


def derive_formula(workspace: Workspace, name: str, text: str, unit: str = "", by: str = "", comment: str = "") -> Tag:
    """Add a tag that is a formula of others. `unit` says what its result is in."""
    names = [written for tag in list_tags(workspace) for written in (tag.name, tag.label)]
    formula = read_formula(text, names, partial(find_tag, workspace))
    tag = new_tag(name, tidy_unit(unit)) if unit.strip() else Tag(name)  # "COD/TN" is neither of the two
    return _add(workspace, replace(tag, formula=formula), by, comment)


def describe_removal(workspace: Workspace, tag_id: int) -> str:
    tag = _removable(workspace, tag_id)
    what = tr("{tag} is removed, with its forecast. The tags that it is worked out from stay.", tag=tag.name)
    limits = [(owner, limit) for owner, limit in all_limits(workspace) if owner.id == tag.id]
    heading = tr("These limits are removed, and raise no more alarms:")
    return f"{what}\n{format_limits(heading, limits)}" if limits else what


def remove_derived(workspace: Workspace, tag_id: int, by: str, comment: str = "") -> None:
    """Remove a derived tag, with its watch and limits. Its parts stay."""
    with workspace.plant.transaction():
        tag = _removable(workspace, tag_id)
        journal_change(workspace, Event.TAG_CHANGED, tag.name, by, comment, f"{tag.label} → –")
        stop_watching(workspace, tag.id, by, comment)
        TAGS.remove(workspace.plant, tag.id)


def _add(workspace: Workspace, tag: Tag, by: str, comment: str) -> Tag:
    with workspace.plant.transaction():
        parts = {number: get_tag(workspace.plant, number) for number in tag.parts}
        located = [parts[tag.load_of[0]]] if tag.load_of else parts.values()  # one flow meter often serves both ends
        sites, places = {part.site for part in located}, {part.place for part in located}
        tag = replace(
            tag,
            name=free_name(workspace, tag.name),
            site=sites.pop() if len(sites) == 1 else "",
            place=places.pop() if len(places) == 1 else Place.UNKNOWN,
        )
        [tag] = add_tags(workspace.plant, [tag])
        settle_derived(workspace)
        _require_a_reading(workspace, tag)
        if by:
            detail = f"{tag.label} = {describe_derivation(tag, parts)}"
            journal_change(workspace, Event.TAG_CHANGED, tag.name, by, comment, detail)
        return get_tag(workspace.plant, tag.id)


def _with_ion(tag: Tag, parts: Sequence[Tag]) -> Tag:
    """Have the unit say so where the tag is weighed as an ion, such as NO3."""
    if is_ion(species := unit_of_whole(tag, parts).species) and not species_in_name(tag.name):
        return replace(tag, unit=str(FullUnit(unit_of(tag).unit, species)) if tag.unit else "", species=species)
    return tag


def _require_a_reading(workspace: Workspace, tag: Tag) -> None:
    # The latest readings nearly always settle it, and spare a look through years of them.
    if len(recent_readings(workspace, tag, workspace.clock.now())) or len(flagged_readings(workspace, tag)):
        return
    if tag.load_of:
        raise ClearwellError(tr("No result of this tag has a flow for its time or its day, so there would be no load."))
    if tag.formula:
        raise ClearwellError(
            tr("The formula would have no value. Its tags were never all read within one hour, or it divides by zero.")
        )
    raise ClearwellError(tr("These tags were never all read within one hour, so their sum would have no value."))


def _removable(workspace: Workspace, tag_id: int) -> Tag:
    tag = get_tag(workspace.plant, tag_id)
    if not tag.parts:
        raise ClearwellError(tr("{tag} holds imported readings. Undo its import to remove them.", tag=tag.name))
    for other in TAGS.all(workspace.plant):
        if tag.id in other.parts:
            raise ClearwellError(tr("{tag} is part of {sum}. Remove that first.", tag=tag.name, sum=other.name))
    for owner, _ in limits_depending_on(workspace, [tag.id]):
        if owner.id != tag.id:
            raise ClearwellError(
                tr("A limit of {owner} goes by {tag}. Change that limit first.", owner=owner.name, tag=tag.name)
            )
    return tag
