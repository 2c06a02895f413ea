"""Lists what an OPC UA server offers, and asks it for the names and units of the variables that are chosen."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from asyncua import Client, ua

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.links import Node
from engine.domain.quantities.parameters import recognise_place
from engine.domain.quantities.units import split_unit, tidy_unit
from engine.domain.vocabulary import folded
from engine.sources.opcua.session import Session

# A variable of one of these names is known only by the object that it belongs to.
_GENERIC_NAMES = ("value", "val", "pv", "cv", "f_cv", "out", "processvalue", "presentvalue", "actualvalue")
_SERVER_OBJECT = ua.NodeId(ua.Int32(ua.ObjectIds.Server))
NODES_AT_ONCE = 100  # a judgement: servers limit how many one request may name
_MOST_LEVELS = 4  # of parents, in a name that has to be told from another


@dataclass(frozen=True)
class Branch:
    """Names one folder, object or variable on a server."""

    id: str
    name: str
    is_variable: bool


async def branches_of(session: Session, parent: str, client: Client) -> list[Branch]:
    """List a node's children, folders first. With no parent, those at the top, without the server's own workings."""
    node = client.get_node(session.node_id(parent)) if parent else client.get_objects_node()
    children = await node.get_children_descriptions()
    branches = {
        Branch(
            session.written_id(child.NodeId),
            child.DisplayName.Text or child.BrowseName.Name or "",
            child.NodeClass == ua.NodeClass.Variable,
        )
        for child in children
        if child.NodeClass in (ua.NodeClass.Object, ua.NodeClass.Variable)
        and child.NodeId != _SERVER_OBJECT
        and child.ReferenceTypeId.Identifier != ua.ObjectIds.HasProperty
    }
    return sorted(branches, key=lambda branch: (branch.is_variable, branch.name.casefold(), branch.id))


async def described(session: Session, nodes: Sequence[Node], client: Client) -> tuple[Node, ...]:
    """Give each node its lasting id, a name that no other has, and its unit. One that has a name keeps that."""
    by_id = {session.written_id(session.node_id(node.id)): node for node in nodes}
    found = {id_: node if node.name else await _describe(session, node, client) for id_, node in by_id.items()}
    above = {id_: client.get_node(session.node_id(id_)) for id_, node in by_id.items() if not node.name}
    for _ in range(_MOST_LEVELS):
        counts = Counter(folded(node.name) for node in found.values())
        for id_, variable in list(above.items()):
            own = "" if found[id_].name.lower() in _GENERIC_NAMES else found[id_].name
            if parent := await variable.get_parent():
                folder = (await parent.read_display_name()).Text or ""
                # The inlet's TN must never continue the outlet's, though only one of them is ticked here.
                if not own or counts[folded(own)] > 1 or (recognise_place(folder) and not recognise_place(own)):
                    above[id_], found[id_] = parent, replace(found[id_], name=f"{folder} {own}".strip())
                    continue
            del above[id_]
    counts, units = (
        Counter(folded(node.name) for node in found.values()),
        await stated_units(session, list(found), client),
    )
    names = {
        id_: node.name if counts[folded(node.name)] == 1 or by_id[id_].name else by_id[id_].id
        for id_, node in found.items()
    }
    return tuple(Node(id_, names[id_], units.get(id_, node.unit)) for id_, node in found.items())


async def stated_units(session: Session, ids: Sequence[str], client: Client) -> dict[str, str]:
    """Read the engineering unit of each of these variables that states one."""
    step = ua.RelativePath.from_string("/0:EngineeringUnits")
    units = {}
    for first in range(0, len(ids), NODES_AT_ONCE):
        group = ids[first : first + NODES_AT_ONCE]
        paths = [ua.BrowsePath(session.node_id(id_), step) for id_ in group]
        with suppress(ua.UaStatusCodeError):  # a small server may not offer to follow a path
            found = await client.uaclient.translate_browsepaths_to_nodeids(paths)
            held_by = {id_: path.Targets[0].TargetId for id_, path in zip(group, found, strict=True) if path.Targets}
            values = (
                await client.uaclient.read_attributes(list(held_by.values()), ua.AttributeIds.Value) if held_by else []
            )
            for id_, each in zip(held_by, values, strict=True):
                if each.Value and isinstance(stated := each.Value.Value, ua.EUInformation):
                    units[id_] = tidy_unit(stated.DisplayName.Text or "")
    return {id_: unit for id_, unit in units.items() if unit}


async def _describe(session: Session, node: Node, client: Client) -> Node:
    variable = client.get_node(session.node_id(node.id))
    kind, shown = await variable.read_attributes([ua.AttributeIds.NodeClass, ua.AttributeIds.DisplayName])
    if not kind.Value or kind.Value.Value != ua.NodeClass.Variable or not shown.Value:
        raise ClearwellError(tr('The server has no variable "{node}".', node=node.id))
    return Node(node.id, *split_unit(shown.Value.Value.Text or node.id))
