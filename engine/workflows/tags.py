"""Describing tags, merging them, and deriving one as the sum of others. No reading is changed by any of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.alarms.profiles import in_unit_of
from engine.cleaning.sums import unit_of_sum
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.tags import ConvertedPart, Place, Tag
from engine.importing.parameters import parameter_codes, recognise_parameter, recognise_place
from engine.importing.species import element_of, is_ion, mass_ratio, species_in_name
from engine.importing.tag_units import FullUnit, new_tag, stated_unit, unit_of
from engine.importing.units import plain_unit, split_unit, tidy_unit
from engine.plant.journal import LIMITS
from engine.plant.readings import load_readings
from engine.plant.records import Records
from engine.plant.tags import TAGS, add_tags, get_tag
from engine.plant.watches import WATCHES
from engine.workflows.flagging import flagged_readings
from engine.workflows.limits import limits_of, remove_limit
from engine.workflows.workspace import Workspace

__all__ = ["parameter_codes"]

_MERGED = Records("merged tag", Tag)
_LONGEST_NAME = 200
_ROUNDING = 0.01
_LONGEST_DELAY = pd.Timedelta(days=90)


def save_tag(workspace: Workspace, edited: Tag) -> Tag:
    """Store the tag's new name, unit, parameter, place, lab delay and whether it is known in advance.

    A unit only says what the numbers already are; they are not converted.
    """
    if not pd.Timedelta(0) <= edited.delay <= _LONGEST_DELAY:
        raise ClearwellError(tr("A lab delay can be up to 90 days."))
    if edited.delay and edited.known_ahead:
        raise ClearwellError(tr("A tag that is known in advance has no lab delay. Clear one of the two."))
    with workspace.plant.transaction():
        stored = get_tag(workspace.plant, edited.id)
        tag = replace(
            stored,
            name=_free_name(workspace, edited.name, stored.id),
            unit=plain_unit(tidy_unit(edited.unit)),
            species=_species_after(stored, edited),
            parameter=edited.parameter,
            place=edited.place,
            delay=edited.delay,
            known_ahead=edited.known_ahead,
        )
        _require_limits_apply(workspace, stored, tag)
        TAGS.put(workspace.plant, tag.id, tag)
        _settle_sums(workspace)
        return get_tag(workspace.plant, tag.id)


def create_tag(workspace: Workspace, heading: str) -> Tag:
    """For results that no export holds. `heading` is read as an export's would be: "Outlet TN (mg/L)"."""
    name, unit = split_unit(heading.strip())
    tag = replace(new_tag(_free_name(workspace, name), unit), place=recognise_place(name))
    return add_tags(workspace.plant, [tag])[0]


def derive_sum(workspace: Workspace, name: str, part_ids: Sequence[int]) -> Tag:
    with workspace.plant.transaction():
        parts = [get_tag(workspace.plant, number) for number in dict.fromkeys(part_ids)]
        if len(parts) < 2:
            raise ClearwellError(tr("A sum needs at least two tags. Tick them in the list."))
        sites, places = {part.site for part in parts}, {part.place for part in parts}
        units = [unit_of(part).unit for part in parts]
        unit = "mg/L" if "mg/L" in units else units[0]
        tag = Tag(
            _free_name(workspace, name),
            unit,
            recognise_parameter(name, unit),
            site=sites.pop() if len(sites) == 1 else "",
            place=places.pop() if len(places) == 1 else Place.UNKNOWN,
            sum_of=tuple(part.id for part in parts),
        )
        if is_ion(species := unit_of_sum(tag, parts).species) and not species_in_name(tag.name):
            tag = replace(tag, unit=str(FullUnit(unit, species)) if unit else "", species=species)
        [tag] = add_tags(workspace.plant, [tag])
        _settle_sums(workspace)
        if flagged_readings(workspace, tag).empty:
            raise ClearwellError(
                tr("These tags were never all read within one hour, so their sum would have no value.")
            )
        return get_tag(workspace.plant, tag.id)


def remove_sum(workspace: Workspace, tag_id: int) -> None:
    """With its watch and limits. Its parts stay."""
    with workspace.plant.transaction():
        tag = get_tag(workspace.plant, tag_id)
        if not tag.sum_of:
            raise ClearwellError(tr("{tag} holds imported readings. Undo its import to remove them.", tag=tag.name))
        for other in TAGS.all(workspace.plant):
            if tag.id in other.sum_of:
                raise ClearwellError(tr("{tag} is part of {sum}. Remove that first.", tag=tag.name, sum=other.name))
        for limit in limits_of(workspace, tag.id):
            remove_limit(workspace, limit.id)
        WATCHES.remove(workspace.plant, tag.id)
        TAGS.remove(workspace.plant, tag.id)


def count_disagreements(workspace: Workspace, one_id: int, other_id: int) -> int:
    """The times at which the two tags have different values, which suggests that they are different places."""
    one, other = (get_tag(workspace.plant, number) for number in (one_id, other_id))
    both = load_readings(workspace.plant, one).merge(load_readings(workspace.plant, other), on="time")
    ratio = mass_ratio(stated_unit(other).species, stated_unit(one).species) or 1
    rounding = 0 if ratio == 1 else _ROUNDING
    return int((~np.isclose(both["value_x"], ratio * both["value_y"], rtol=rounding, atol=0)).sum())


def merge_tags(workspace: Workspace, kept_id: int, absorbed_id: int) -> Tag:
    """Make one tag of two names for the same measurement. Where both have a reading, the later import's counts."""
    plant = workspace.plant
    with plant.transaction():
        kept, absorbed = get_tag(plant, kept_id), get_tag(plant, absorbed_id)
        _require_mergeable(workspace, kept, absorbed)
        converted = _converted_parts(kept, absorbed)
        merged = replace(
            kept,
            unit=kept.unit or (unit_of(absorbed).unit if converted else absorbed.unit),
            parameter=kept.parameter or absorbed.parameter,
            species=kept.species or ("" if converted else absorbed.species),
            converted=(*kept.converted, *absorbed.converted, *converted),
            imported_as=tuple(dict.fromkeys(kept.imported_as + absorbed.imported_as)),
            absorbed=(*kept.absorbed, absorbed.id, *absorbed.absorbed),
        )
        for tag in (kept, absorbed):
            _require_limits_apply(workspace, tag, merged)
        if converted:
            _state_species_of_limits(workspace, absorbed)
        TAGS.put(plant, kept.id, merged)
        TAGS.remove(plant, absorbed.id)
        _MERGED.put(plant, f"{kept.id}/{absorbed.id}", absorbed)
        _redirect(workspace, absorbed.id, kept.id)
        _settle_sums(workspace)
    return merged


def separate_tags(workspace: Workspace, tag_id: int) -> None:
    """Take back the merges into this tag. Readings imported since stay with it."""
    plant = workspace.plant
    with plant.transaction():
        tag = get_tag(plant, tag_id)
        for former in _MERGED.all(plant, f"{tag_id}/"):
            TAGS.put(plant, former.id, replace(former, name=_free_name(workspace, former.name)))
            _MERGED.remove(plant, f"{tag_id}/{former.id}")
            tag = replace(tag, imported_as=tuple(name for name in tag.imported_as if name not in former.imported_as))
        TAGS.put(plant, tag.id, replace(tag, absorbed=(), converted=()))


def _species_after(stored: Tag, edited: Tag) -> str:
    """A new unit or name may state the species. A new name that does not leaves the numbers meaning what they did."""
    in_unit = FullUnit.read(tidy_unit(edited.unit)).species if edited.unit != stored.unit else ""
    in_name, in_old_name = species_in_name(edited.name), species_in_name(stored.name)
    if in_unit or (in_name and in_name != in_old_name):
        return in_unit or in_name
    if edited.unit != stored.unit and FullUnit.read(stored.unit).species:
        return ""
    return stored.species or ("" if in_name else in_old_name)


def _free_name(workspace: Workspace, name: str, own_id: int = 0) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise ClearwellError(tr("Give the tag a name of up to {count} characters.", count=_LONGEST_NAME))
    if any(other.name == name and other.id != own_id for other in TAGS.all(workspace.plant)):
        raise ClearwellError(tr('Another tag is called "{name}". Rename it, or choose another name.', name=name))
    return name


def _require_mergeable(workspace: Workspace, kept: Tag, absorbed: Tag) -> None:
    names = {"one": kept.label, "other": absorbed.label}
    if kept.id == absorbed.id or kept.sum_of or absorbed.sum_of:
        raise ClearwellError(tr("Choose two different imported tags to merge."))
    one, other = stated_unit(kept), stated_unit(absorbed)
    if is_ion(species := one.species or other.species) and not (one.species and other.species):
        raise ClearwellError(
            tr(
                '{tag} does not say what it is weighed as. Give it a unit such as "{ion}" or "{element}", then merge.',
                tag=(absorbed if one.species else kept).label,
                ion=FullUnit(one.unit or other.unit or "mg/L", species),
                element=FullUnit(one.unit or other.unit or "mg/L", element_of(species)),
            )
        )
    if (one.unit and other.unit and one.unit != other.unit) or not other.converts_to(one):
        raise ClearwellError(tr("{one} and {other} are in different units, so they cannot be merged.", **names))
    if any({kept.id, absorbed.id} <= set(tag.sum_of) for tag in TAGS.all(workspace.plant)):
        raise ClearwellError(tr("{one} and {other} are parts of one sum. Remove the sum first.", **names))


def _converted_parts(kept: Tag, absorbed: Tag) -> tuple[ConvertedPart, ...]:
    """Return what of the absorbed tag is in its own species, if that is not the kept one's."""
    species = stated_unit(absorbed).species
    if mass_ratio(species, stated_unit(kept).species) == 1:
        return ()
    ids = {absorbed.id, *absorbed.absorbed}.difference(*(part.tag_ids for part in absorbed.converted))
    names = set(absorbed.imported_as).difference(*(part.imported_as for part in absorbed.converted))
    return (ConvertedPart(species, tuple(sorted(ids)), tuple(sorted(names))),)


def _state_species_of_limits(workspace: Workspace, tag: Tag) -> None:
    """A limit of 50 mg/L on nitrate as NO3 must not become 50 mg/L as N when it passes to another tag."""
    own = unit_of(tag)
    for limit in LIMITS.all(workspace.plant):
        if limit.tag_id in (tag.id, *tag.absorbed) and (applied := in_unit_of(tag, limit)):
            unit = replace(own, unit=own.unit or FullUnit.read(applied.unit).unit or "mg/L")
            LIMITS.put(workspace.plant, limit.id, replace(applied, unit=str(unit)))


def _require_limits_apply(workspace: Workspace, before: Tag, after: Tag) -> None:
    """A limit that no longer fitted its tag would silently stop alarming."""
    if any(in_unit_of(after, limit) is None for limit in limits_of(workspace, before.id)):
        raise ClearwellError(
            tr("{tag} has a limit that could not be applied after this change. Remove it first.", tag=before.label)
        )


def _settle_sums(workspace: Workspace) -> None:
    """Each sum's parts must convert to its unit, and it is known no sooner than the slowest of them."""
    tags = {tag.id: tag for tag in TAGS.all(workspace.plant)}
    for tag in [tag for tag in tags.values() if tag.sum_of]:  # in order of id, so a sum comes after any within it
        parts = [tags[number] for number in tag.sum_of]
        for part in parts:
            if not unit_of(part).converts_to(unit_of_sum(tag, parts)):
                raise ClearwellError(
                    tr("{part} cannot be added to {sum}: the units do not convert.", part=part.label, sum=tag.label)
                )
        delay, ahead = max(part.delay for part in parts), all(part.known_ahead for part in parts)
        tags[tag.id] = replace(tag, delay=delay, known_ahead=ahead)
        TAGS.put(workspace.plant, tag.id, tags[tag.id])


def _redirect(workspace: Workspace, old_id: int, new_id: int) -> None:
    plant = workspace.plant

    def renumbered(ids: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(new_id if number == old_id else number for number in ids))

    for tag in TAGS.all(plant):
        if old_id in tag.sum_of:
            TAGS.put(plant, tag.id, replace(tag, sum_of=renumbered(tag.sum_of)))
    if (watch := WATCHES.get(plant, old_id)) and not WATCHES.get(plant, new_id):
        WATCHES.put(plant, new_id, replace(watch, tag_id=new_id))
    WATCHES.remove(plant, old_id)
    for watch in WATCHES.all(plant):
        WATCHES.put(
            plant, watch.tag_id, replace(watch, pinned=renumbered(watch.pinned), barred=renumbered(watch.barred))
        )
