"""Making one tag of two names for the same measurement, and taking that back. No reading is changed by either."""

from dataclasses import replace

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import ConvertedPart, Tag
from engine.domain.quantities.species import element_of, is_ion, mass_ratio
from engine.domain.quantities.tag_units import FullUnit, stated_unit, unit_of
from engine.domain.watching.alarms import Event
from engine.plant.readings import load_readings
from engine.plant.records import Records
from engine.plant.tags import TAGS, get_tag
from engine.workflows.alarms.limits import limits_of
from engine.workflows.data import merge_transfers
from engine.workflows.data.affected_limits import describe_rejudging
from engine.workflows.data.tags import free_name, require_limits_apply, settle_derived
from engine.workflows.signing import journal_change
from engine.workflows.workspace import Workspace

_MERGED = Records("merged tag", Tag)
_ROUNDING = 0.01  # values converted between species agree to a hundredth, since laboratories round the factor


def describe_merge(workspace: Workspace, kept_id: int, absorbed_id: int) -> str:
    kept, absorbed = get_tag(workspace.plant, kept_id), get_tag(workspace.plant, absorbed_id)
    _require_mergeable(workspace, kept, absorbed)
    lines = [tr("{kept} takes over the readings and limits of {absorbed}.", kept=kept.name, absorbed=absorbed.name)]
    if _converted_parts(kept, absorbed):
        lines.append(tr("They are converted from {unit} to {to}.", unit=unit_of(absorbed), to=unit_of(kept)))
    if count := count_disagreements(workspace, kept_id, absorbed_id):
        lines.append(
            tr(
                "Times at which the two disagree: {count}. They may be different measurements. "
                "Merged, only the later import's value counts at those times.",
                count=count,
            )
        )
    lines += merge_transfers.describe_suppressions(workspace, kept, absorbed)
    return "\n".join([*dict.fromkeys(lines), describe_rejudging(workspace, (kept_id, absorbed_id))])


def count_disagreements(workspace: Workspace, one_id: int, other_id: int) -> int:
    """Count the times at which the two tags have different values, which suggests that they are different places."""
    one, other = (get_tag(workspace.plant, number) for number in (one_id, other_id))
    both = load_readings(workspace.plant, one).merge(load_readings(workspace.plant, other), on="time")
    ratio = mass_ratio(stated_unit(other).species, stated_unit(one).species) or 1
    rounding = 0 if ratio == 1 else _ROUNDING
    return int((~np.isclose(both["value_x"], ratio * both["value_y"], rtol=rounding, atol=0)).sum())


def merge_tags(workspace: Workspace, kept_id: int, absorbed_id: int, by: str, comment: str = "") -> Tag:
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
            absorbed=kept.absorbed + absorbed.stored_ids,
        )
        for tag in (kept, absorbed):
            require_limits_apply(workspace, tag, merged)
        detail = f"{kept.label} + {absorbed.label} → {merged.label}"
        journal_change(workspace, Event.TAG_CHANGED, kept.name, by, comment, detail)
        if converted:
            merge_transfers.state_species_of_limits(workspace, absorbed)
        merge_transfers.transfer_on_merge(workspace, kept, absorbed, by, comment)
        TAGS.put(plant, kept.id, merged)
        TAGS.remove(plant, absorbed.id)
        _MERGED.put(plant, f"{kept.id}/{absorbed.id}", absorbed)
        settle_derived(workspace)
    return merged


def describe_separation(workspace: Workspace, tag_id: int) -> str:
    tag = get_tag(workspace.plant, tag_id)
    what = tr(
        "{former} gets its readings, limits and later exports back. Readings imported meanwhile stay with {tag}.",
        former=", ".join(former.name for former in _absorbed_tags(workspace, tag)),
        tag=tag.name,
    )
    return f"{what}\n{describe_rejudging(workspace, [tag_id])}"


def separate_tags(workspace: Workspace, tag_id: int, by: str, comment: str = "") -> None:
    """Take back the merges into this tag. Readings imported since stay with it."""
    plant = workspace.plant
    with plant.transaction():
        tag = get_tag(plant, tag_id)
        formers, shared = _absorbed_tags(workspace, tag), limits_of(workspace, tag_id)
        if tag.converted:
            shared = [merge_transfers.with_species_stated(tag, limit) for limit in shared]
        detail = f"{tag.name} → {' + '.join(each.name for each in (tag, *formers))}"
        journal_change(workspace, Event.TAG_CHANGED, tag.name, by, comment, detail)
        theirs = {name for former in formers for name in former.imported_as}
        own = tuple(name for name in tag.imported_as if name not in theirs) or tag.imported_as[:1]
        TAGS.put(plant, tag.id, replace(tag, imported_as=own, absorbed=(), converted=()))
        for former in formers:
            TAGS.put(plant, former.id, replace(former, name=free_name(workspace, former.name)))
            _MERGED.remove(plant, f"{tag_id}/{former.id}")
            merge_transfers.restore_on_separation(workspace, tag, former, shared, by, comment)
        settle_derived(workspace)


def _absorbed_tags(workspace: Workspace, tag: Tag) -> list[Tag]:
    if formers := _MERGED.all(workspace.plant, f"{tag.id}/"):
        return formers
    raise ClearwellError(tr("No other tag has been merged into {tag}.", tag=tag.name))


def _require_mergeable(workspace: Workspace, kept: Tag, absorbed: Tag) -> None:
    names = {"one": kept.label, "other": absorbed.label}
    if kept.id == absorbed.id or kept.parts or absorbed.parts:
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
    for whole in TAGS.all(workspace.plant):
        if {kept.id, absorbed.id} <= set(whole.parts):
            raise ClearwellError(
                tr("{one} and {other} are both in {whole}. Remove that first.", whole=whole.name, **names)
            )


def _converted_parts(kept: Tag, absorbed: Tag) -> tuple[ConvertedPart, ...]:
    """Return what of the absorbed tag is in its own species, if that is not the kept one's."""
    species = stated_unit(absorbed).species
    if mass_ratio(species, stated_unit(kept).species) == 1:
        return ()
    ids = set(absorbed.stored_ids).difference(*(part.tag_ids for part in absorbed.converted))
    names = set(absorbed.imported_as).difference(*(part.imported_as for part in absorbed.converted))
    return (ConvertedPart(species, tuple(sorted(ids)), tuple(sorted(names))),)
