"""What passes from one tag to another in a merge, and back when they are separated: watch, limits and shelves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.alarms.profiles import in_unit_of
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.tag_units import FullUnit, unit_of
from engine.domain.watching.alarms import Suppression, tag_equipment
from engine.domain.watching.limits import Limit
from engine.plant.imports import load_coverage
from engine.plant.journal import LIMITS, SUPPRESSIONS
from engine.plant.records import Records
from engine.plant.tags import TAGS, WATCHES
from engine.workflows.alarms.limits import limits_of, set_limit
from engine.workflows.alarms.shelving import end_suppression, list_suppressions
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class StateBeforeMerge:
    """What one of the two tags brought to a merge."""

    tag_id: int
    limited_sides: tuple[Side, ...]
    suppressions: tuple[Suppression, ...]
    part_of: tuple[int, ...] = ()
    """The ids of the derived tags that it was a part of."""


_BEFORE_MERGE = Records("brought to merge", StateBeforeMerge)


def transfer_on_merge(workspace: Workspace, kept: Tag, absorbed: Tag, by: str, comment: str) -> None:
    """Give the kept tag all that was built on the other, before that goes. Limits follow by themselves."""
    plant = workspace.plant
    for suppression in _outdated_suppressions(workspace, kept, absorbed):
        end_suppression(workspace, suppression.target, by, comment)
    for tag in (kept, absorbed):
        sides = tuple(dict.fromkeys(limit.side for limit in limits_of(workspace, tag.id)))
        part_of = tuple(whole.id for whole in TAGS.all(plant) if tag.id in whole.parts)
        before = StateBeforeMerge(tag.id, sides, tuple(_suppressions_of(workspace, tag)), part_of)
        _BEFORE_MERGE.put(plant, f"{kept.id}/{absorbed.id}/{tag.id}", before)
    for suppression in _suppressions_of(workspace, absorbed):
        SUPPRESSIONS.remove(plant, suppression.target)
        if SUPPRESSIONS.get(plant, target := _retargeted(kept, suppression)) is None:
            SUPPRESSIONS.put(plant, target, replace(suppression, target=target, subject=kept.name))
    _redirect(workspace, absorbed.id, kept.id)


def restore_on_separation(
    workspace: Workspace, kept: Tag, former: Tag, shared: Sequence[Limit], by: str, comment: str
) -> None:
    """Return to two tags that are apart again what each brought.

    `shared` are the limits that they had as one. These stand in for any that was changed or removed meanwhile.
    """
    plant, key = workspace.plant, f"{kept.id}/{former.id}/"
    before = {each.tag_id: each for each in _BEFORE_MERGE.all(plant, key)}
    if not before:  # merged by an earlier release
        return
    for tag in (kept, former):
        _BEFORE_MERGE.remove(plant, f"{key}{tag.id}")
        lacking = set(before[tag.id].limited_sides) - {limit.side for limit in limits_of(workspace, tag.id)}
        for limit in shared:
            if limit.side in lacking:
                set_limit(workspace, replace(limit, tag_id=tag.id, id=0), by, comment)
    for whole in TAGS.all(plant):
        if whole.id in before[former.id].part_of:
            TAGS.put(plant, whole.id, whole.with_part_replaced(kept.id, former.id))
    for suppression in before[former.id].suppressions:
        standing = SUPPRESSIONS.get(plant, _retargeted(kept, suppression))
        if standing in before[kept.id].suppressions:
            SUPPRESSIONS.put(plant, suppression.target, suppression)
        elif standing and standing.since == suppression.since:
            SUPPRESSIONS.remove(plant, standing.target)
            SUPPRESSIONS.put(plant, suppression.target, suppression)


def describe_suppressions(workspace: Workspace, kept: Tag, absorbed: Tag) -> Iterator[str]:
    """Say what a merge does to each tag's shelves and to its being out of service."""
    outdated = _outdated_suppressions(workspace, kept, absorbed)
    for tag in (kept, absorbed):
        for suppression in _suppressions_of(workspace, tag):
            if suppression in outdated:
                yield tr("The alarms of {tag} are no longer silenced, as the other has newer readings.", tag=tag.name)
            elif suppression.until is None:
                yield tr("{tag} is out of service, so no alarm of the merged tag will sound.", tag=tag.name)
            else:
                yield tr("An alarm of {tag} is shelved, and stays so for the merged tag.", tag=tag.name)


def with_species_stated(tag: Tag, limit: Limit) -> Limit:
    """Spell out a limit's species, so that 50 mg/L as NO3 does not become 50 mg/L as N on another tag."""
    own, applied = unit_of(tag), in_unit_of(tag, limit)
    if applied is None:
        return limit
    return replace(applied, unit=str(replace(own, unit=own.unit or FullUnit.read(applied.unit).unit or "mg/L")))


def state_species_of_limits(workspace: Workspace, tag: Tag) -> None:
    for limit in LIMITS.all(workspace.plant):
        if limit.tag_id in tag.stored_ids:
            LIMITS.put(workspace.plant, limit.id, with_species_stated(tag, limit))


def _outdated_suppressions(workspace: Workspace, one: Tag, other: Tag) -> list[Suppression]:
    """Return those of a name whose readings stopped before the other's. They were about its silence, which is over."""
    latest = {tag_id: each.latest for tag_id, each in load_coverage(workspace.plant, [one, other]).items()}
    for tag, rival in ((one, other), (other, one)):
        if rival.id in latest and (tag.id not in latest or latest[tag.id] < latest[rival.id]):
            return _suppressions_of(workspace, tag)
    return []


def _suppressions_of(workspace: Workspace, tag: Tag) -> list[Suppression]:
    """Return those that go by the tag's id. The shelf of a breach goes by its limit, wherever that is."""
    return [each for each in list_suppressions(workspace) if f"/{each.target}".endswith(f"/{tag_equipment(tag.id)}")]


def _retargeted(tag: Tag, suppression: Suppression) -> str:
    return f"{suppression.target.rpartition('/')[0]}/{tag.id}"


def _redirect(workspace: Workspace, old_id: int, new_id: int) -> None:
    plant = workspace.plant

    def renumbered(ids: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(new_id if number == old_id else number for number in ids))

    for tag in TAGS.all(plant):
        if old_id in tag.parts:
            TAGS.put(plant, tag.id, tag.with_part_replaced(old_id, new_id))
    if (watch := WATCHES.get(plant, old_id)) and not WATCHES.get(plant, new_id):
        WATCHES.put(plant, new_id, replace(watch, tag_id=new_id))
    WATCHES.remove(plant, old_id)
    for watch in WATCHES.all(plant):
        updated = replace(watch, pinned=renumbered(watch.pinned), barred=renumbered(watch.barred))
        WATCHES.put(plant, watch.tag_id, updated)
