"""Keeps the order in which the operator wants the watched tags."""

from collections.abc import Sequence

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.watches import Watch
from engine.plant.records import Records
from engine.workflows.data.watches import list_watches, present_ids
from engine.workflows.workspace import Workspace

_ORDER = Records("tile order", tuple[int, ...])


def watched_in_order(workspace: Workspace) -> list[tuple[Tag, Watch]]:
    """List the watched tags in the operator's order. Those that were never placed come last."""
    watched = {tag.id: (tag, watch) for tag, watch in list_watches(workspace)}
    placed = present_ids(_ORDER.get(workspace.plant, "") or (), [tag for tag, _ in watched.values()])
    return [watched[tag_id] for tag_id in dict.fromkeys([*placed, *watched])]


def put_first(workspace: Workspace, tags: Sequence[Tag]) -> None:
    """Put these watched tags first, in this order. The rest keep theirs."""
    with workspace.plant.transaction():
        order = [tag.id for tag, _ in watched_in_order(workspace)]
        for tag in tags:
            if tag.id not in order:
                raise ClearwellError(tr("{tag} is not watched, so it has no tile.", tag=tag.name))
        _ORDER.put(workspace.plant, "", tuple(dict.fromkeys([*(tag.id for tag in tags), *order])))


def move_tile(workspace: Workspace, tag_id: int, onto_id: int) -> None:
    """Give one tag the place of another, which moves up to make room."""
    with workspace.plant.transaction():
        order = [tag for tag, _ in watched_in_order(workspace)]
        places = {tag.id: place for place, tag in enumerate(order)}
        if {tag_id, onto_id} <= places.keys():
            order.insert(places[onto_id], order.pop(places[tag_id]))
            put_first(workspace, order)
