"""Finds the limits that a change to some tags' readings touches, so that whoever signs for it is told."""

from collections.abc import Iterable

from engine.alarms.wording.limits import describe_limit
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Limit
from engine.plant.tags import TAGS
from engine.workflows.alarms.limits import all_limits
from engine.workflows.workspace import Workspace

_LIMITS_NAMED = 6  # as many as a confirmation has room for


def limits_depending_on(workspace: Workspace, tag_ids: Iterable[int]) -> list[tuple[Tag, Limit]]:
    """Return the limits of these tags and of their derived tags, and those that go by one, as for their flow."""
    touched = set(tag_ids)
    for tag in sorted(TAGS.all(workspace.plant), key=lambda tag: bool(tag.parts)):  # each follows its parts
        if not touched.isdisjoint(tag.stored_ids + tag.parts):
            touched.update(tag.stored_ids)
    return [
        (tag, limit)
        for tag, limit in all_limits(workspace)
        if tag.id in touched or not touched.isdisjoint(limit.other_tag_ids)
    ]


def describe_rejudging(workspace: Workspace, tag_ids: Iterable[int]) -> str:
    """Say which limits are judged again when these tags' readings change."""
    if limits := limits_depending_on(workspace, tag_ids):
        return format_limits(tr("These limits are judged again, which may raise or withdraw alarms:"), limits)
    return tr("No limit depends on these readings.")


def format_limits(heading: str, limits: list[tuple[Tag, Limit]]) -> str:
    lines = [heading, *(f"{tag.name} · {describe_limit(limit)}" for tag, limit in limits[:_LIMITS_NAMED])]
    if len(limits) > _LIMITS_NAMED:
        lines.append(tr("And {count} more.", count=len(limits) - _LIMITS_NAMED))
    return "\n".join(lines)
