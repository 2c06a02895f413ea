"""Adds, changes and removes a plant's links, and turns them on and off for this PC."""

import json
import os
from itertools import count
from pathlib import Path

import pandas as pd

from engine.domain.durations import describe_duration, format_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import tr, translatable
from engine.domain.links import USUAL_INTERVALS, Link, LinkKind
from engine.domain.watching.alarms import Event
from engine.plant.links import LINKS, OLD_FOLDERS, REACHED
from engine.runtime.consent import Consent
from engine.runtime.home import load_preferences
from engine.workflows.alarms.checks import forget_source, report_source
from engine.workflows.ingest.waiting import release, waiting_files
from engine.workflows.signing import journal_change, signed
from engine.workflows.workspace import Workspace

_ADDED, _CHANGED, _REMOVED = translatable("Added"), translatable("Changed"), translatable("Removed")
_ON, _OFF = translatable("Turned on"), translatable("Turned off")


def list_links(workspace: Workspace) -> list[Link]:
    adopt_old_folders(workspace)
    return LINKS.all(workspace.plant)


def links_turned_on(workspace: Workspace) -> list[Link]:
    return [link for link in list_links(workspace) if consent_to(workspace, link).is_given]


def find_link(workspace: Workspace, name: str) -> Link:
    """Find a link by its name, or by its number in the list."""
    links = list_links(workspace)
    by_name = {str(number): link for number, link in enumerate(links, 1)} | {link.name: link for link in links}
    if found := by_name.get(name) or by_name.get(os.path.normpath(name)):
        return found
    names = ", ".join(link.name for link in links) or tr("none")
    raise ClearwellError(tr('The plant has no source "{name}". It has: {names}.', name=name, names=names))


def consent_to(workspace: Workspace, link: Link) -> Consent:
    """Return this PC's leave to use the link. It does not hold for another place, login, query or certificate."""
    asked = [link.query, [node.id for node in link.nodes], link.encrypted, link.certificate]
    return Consent(workspace.plant.path, json.dumps([link.name, link.kind, link.address, link.user, *asked]))


def stored_password(workspace: Workspace, link: Link) -> str:
    """Return the password that this PC keeps for the link of this name, if it would still go to the same place."""
    stored = LINKS.get(workspace.plant, link.name)
    return consent_to(workspace, stored).secret() if stored and _logs_in(stored) == _logs_in(link) else ""


def free_name(workspace: Workspace, link: Link) -> str:
    """Return the link's name, numbered if another link has it. The same source asked the same keeps its name."""
    taken = {other.name for other in list_links(workspace) if _asks(other) != _asks(link)}
    numbered = (f"{link.name} {number}" if number > 1 else link.name for number in count(1))
    return next(name for name in numbered if name not in taken)


def save_link(workspace: Workspace, link: Link, password: str = "", *, by: str, comment: str = "") -> None:
    """Add a link, or put it in the place of the one of that name, and turn it on for this PC.

    One that asks for other readings, or has other answers, takes all its history again.
    """
    plant, earlier = workspace.plant, LINKS.get(workspace.plant, link.name)
    signed(by)
    consent_to(workspace, link).give(password)
    with plant.transaction():
        LINKS.put(plant, link.name, link)
        if earlier and (_asks(earlier), earlier.answers) != (_asks(link), link.answers):
            _start_afresh(workspace, link)
        _journal(workspace, link, _ON if earlier == link else _CHANGED if earlier else _ADDED, by, comment)
    if earlier and consent_to(workspace, earlier) != consent_to(workspace, link):
        consent_to(workspace, earlier).withdraw()


def remove_link(workspace: Workspace, link: Link, *, by: str, comment: str = "") -> None:
    """Remove a link and its password. The readings that it brought stay."""
    with workspace.plant.transaction():
        _journal(workspace, link, _REMOVED, by, comment)
        _drop(workspace, link)


def turn_off(workspace: Workspace, link: Link, *, by: str, comment: str = "") -> None:
    """Stop using a link on this PC, and forget its password. Its silence still counts as overdue data."""
    with workspace.plant.transaction():
        _journal(workspace, link, _OFF, by, comment)
        report_source(workspace, link.name, reachable=True)
        consent_to(workspace, link).withdraw()


def describe_reading_link(link: Link) -> str:
    return tr(
        "{name} is read every {every}, while the window or `clearwell monitor` runs on this PC.",
        name=link.name,
        every=describe_duration(link.every),
    )


def describe_stopping_link(link: Link) -> str:
    return tr("Nothing more will be read from {name}, so its tags will raise no new alarms.", name=link.name)


def folder_link(folder: Path, every: pd.Timedelta = USUAL_INTERVALS[LinkKind.FOLDER]) -> Link:
    path = os.path.abspath(folder)  # noqa: PTH100 (`resolve` would ask a share, which may not answer)
    return Link(path, LinkKind.FOLDER, path, every)


def watch_own_folder(workspace: Workspace, folder: Path) -> None:
    """Watch a folder that Clearwell itself writes to, which takes nobody's signature."""
    link = folder_link(folder, pd.Timedelta(seconds=1))
    if LINKS.get(workspace.plant, link.name) != link or not consent_to(workspace, link).is_given:
        LINKS.put(workspace.plant, link.name, link)
        consent_to(workspace, link).give()


def leave_own_folder(workspace: Workspace, folder: Path) -> None:
    with workspace.plant.transaction():
        _drop(workspace, folder_link(folder))


def adopt_old_folders(workspace: Workspace) -> None:
    """Turn the folders that an earlier release watched into links, which are on if it was on this PC that it did.

    That shows in the list of recent plants. Failing that, a folder on one of this PC's own drives needs no leave.
    """
    for path in OLD_FOLDERS.all(workspace.plant):
        link = Link(path, LinkKind.FOLDER, path, USUAL_INTERVALS[LinkKind.FOLDER])
        is_recent = workspace.plant.path.absolute() in map(Path, load_preferences().recent_plants)
        if is_recent or (not path.replace("/", "\\").startswith("\\\\") and os.path.isdir(path)):  # noqa: PTH112
            consent_to(workspace, link).give()
        with workspace.plant.transaction():
            LINKS.put(workspace.plant, path, link)
            OLD_FOLDERS.remove(workspace.plant, path)


def _logs_in(link: Link) -> tuple[object, ...]:
    return link.kind, link.address, link.user, link.encrypted, link.certificate


def _asks(link: Link) -> tuple[object, ...]:
    return link.kind, link.address, link.query, link.utc, {node.id for node in link.nodes}


def _drop(workspace: Workspace, link: Link) -> None:
    LINKS.remove(workspace.plant, link.name)
    forget_source(workspace, link.name)
    _start_afresh(workspace, link)
    consent_to(workspace, link).withdraw()


def _start_afresh(workspace: Workspace, link: Link) -> None:
    REACHED.remove(workspace.plant, link.name)
    for held in waiting_files(workspace):
        if held.folder == link.name:
            release(workspace.plant, held)


def _journal(workspace: Workspace, link: Link, what: str, by: str, comment: str) -> None:
    detail = f"{tr(what)} · {link.address} · {format_duration(link.every)}"
    journal_change(workspace, Event.SOURCE_CHANGED, link.name, by, comment, detail)
