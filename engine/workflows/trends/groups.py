"""Keeps the plant's saved groups of trends."""

from dataclasses import replace

import pandas as pd

from engine.domain.display.trends import TrendGroup
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.plant.records import Records
from engine.workflows.data.watches import list_tags, present_ids
from engine.workflows.workspace import Workspace

_GROUPS = Records("trend group", TrendGroup)
LONGEST_NAME = 60
_SHORTEST_SPAN = pd.Timedelta(minutes=1)


def list_groups(workspace: Workspace) -> list[TrendGroup]:
    """List the groups by name. A tag that was merged gives its place to the one that took its readings."""
    tags = list_tags(workspace)
    return [
        replace(group, tag_ids=present_ids(group.tag_ids, tags), right_axis=present_ids(group.right_axis, tags))
        for group in _GROUPS.all(workspace.plant)
    ]


def save_group(workspace: Workspace, group: TrendGroup) -> TrendGroup:
    """Save a group, in place of any that has its name."""
    name, tag_ids = " ".join(group.name.split()), present_ids(group.tag_ids, list_tags(workspace))
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise ClearwellError(tr("Give the group a name of up to {count} letters.", count=LONGEST_NAME))
    if not tag_ids:
        raise ClearwellError(tr("A group needs at least one tag."))
    if group.span is not None and group.span < _SHORTEST_SPAN:
        raise ClearwellError(tr("A trend shows at least one minute."))
    right_axis = tuple(tag_id for tag_id in tag_ids if tag_id in group.right_axis)
    saved = replace(group, name=name, tag_ids=tag_ids, right_axis=right_axis)
    _GROUPS.put(workspace.plant, _key(name), saved)
    return saved


def remove_group(workspace: Workspace, name: str) -> None:
    if not name.isprintable() or _GROUPS.get(workspace.plant, _key(name)) is None:
        raise ClearwellError(tr('There is no group "{name}".', name=name))
    _GROUPS.remove(workspace.plant, _key(name))


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()
