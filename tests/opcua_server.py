"""An OPC UA server with a small plant in it. What it is told to log outlives a kill, as a historian's archive does.

python -m tests.opcua_server PORT FOLDER
"""

import asyncio
import json
import sys
from datetime import datetime
from pathlib import Path

from asyncua import Server, ua
from asyncua.crypto.permission_rules import User, UserRole
from asyncua.server.history import HistoryDict

from engine.sources.opcua.certificates import own_identity

PAGE = 40


class Archive(HistoryDict):
    def __init__(self):
        super().__init__(PAGE)

    def add(self, node, value):
        self._datachanges.setdefault(node.nodeid, []).append(value)
        self._datachanges[node.nodeid].sort(key=lambda each: each.SourceTimestamp)


class Users:
    def __init__(self, password):
        self._password = password

    def get_user(self, _, username=None, password=None, certificate=None):
        return User(UserRole.User) if username is None or password == self._password else None


async def serve(port, folder):
    settings = json.loads((folder / "settings.json").read_text())
    server, archive = Server(user_manager=Users(settings["password"])), Archive()
    server.iserver.history_manager.set_storage(archive)
    await server.init()
    server.set_endpoint(f"opc.tcp://127.0.0.1:{port}")
    own = own_identity(folder)
    await server.load_certificate(own.certificate)
    await server.load_private_key(own.key)
    server.set_security_policy([ua.SecurityPolicyType.NoSecurity, ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt])
    for uri in settings["namespaces"]:
        await server.register_namespace(uri)
    nodes = await _build(server, await server.get_namespace_index("urn:plant"), settings["more_tags"])
    async with server:
        with (folder / "values").open() as values:
            while True:
                for line in values.readlines():
                    await _write(server, archive, nodes, *json.loads(line))
                (folder / "taken").write_text(str(values.tell()))
                await asyncio.get_running_loop().run_in_executor(None, input)


async def _build(server, namespace, more_tags):
    nodes = {}
    for place, name, unit, kind in (
        *(("Outlet", "TN", "mg/L", "Float"), ("Outlet", "Pump", "", "Boolean"), ("Outlet", "Note", "", "String")),
        *(("Inlet", "TN", "mg/L", "Double"), ("FIT101", "PV", "", "Double")),
        *(("More", f"AI{number}", "mg/L", "Double") for number in range(more_tags)),
    ):
        if place not in nodes:
            nodes[place] = await server.nodes.objects.add_folder(namespace, place)
        node = nodes[f"{place}.{name}"] = await nodes[place].add_variable(
            ua.NodeId(f"{place}.{name}", namespace), name, None, datatype=ua.NodeId(getattr(ua.ObjectIds, kind))
        )
        node.kind = ua.VariantType[kind]
        if place == "More":
            await node.write_attribute(ua.AttributeIds.Historizing, ua.DataValue(True))
        if unit:
            units = ua.EUInformation(DisplayName=ua.LocalizedText(unit))
            await node.add_property(ua.NodeId(0, namespace), ua.QualifiedName("EngineeringUnits"), units)
    return nodes


async def _write(server, archive, nodes, name, time, number, status, where):
    node = nodes[name]
    if where == "unit":
        units = await node.get_child("0:EngineeringUnits")
        await units.write_value(ua.EUInformation(DisplayName=ua.LocalizedText(number)))
        return
    variant = ua.Variant(None) if number is None else ua.Variant(number, node.kind)
    code = ua.StatusCode(getattr(ua.StatusCodes, status))
    value = ua.DataValue(variant, code, SourceTimestamp=datetime.fromisoformat(time))
    if where != "present":
        archive.add(node, value)
    if where != "history":
        await server.write_attribute_value(node.nodeid, value)


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1]), Path(sys.argv[2])))
