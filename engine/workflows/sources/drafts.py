"""Checks what was typed to set up a source, and tries the source before anything is stored."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from engine.domain.durations import parse_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import tr, translatable
from engine.domain.links import USUAL_INTERVALS, Link, LinkKind, Node
from engine.domain.measurements.readings import Quality
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.importing.answers import Answers
from engine.importing.results import FileReadings
from engine.importing.tags.merging import match_tags
from engine.plant.tags import TAGS
from engine.sources.addresses import Login
from engine.sources.opcua import addresses as opcua
from engine.sources.registry import open_source
from engine.sources.sql import addresses as sql
from engine.sources.sql.queries import checked_query
from engine.workflows.sources.links import folder_link, free_name, stored_password
from engine.workflows.sources.parsing import Parser
from engine.workflows.workspace import Workspace

_SHORTEST_INTERVAL, _LONGEST_INTERVAL = pd.Timedelta(seconds=1), pd.Timedelta(days=1)
_LONGEST_NAME = 60
_QUALITIES = (translatable("Good"), translatable("Uncertain"), translatable("Bad"))
# A newest reading that is further from this PC's clock suggests another time zone. It is a judgement.
_AHEAD, _BEHIND = pd.Timedelta(minutes=15), pd.Timedelta(minutes=50)


@dataclass(frozen=True)
class Draft:
    """Holds a source's settings as they were typed."""

    kind: LinkKind
    address: str = field(repr=False)
    name: str = ""
    """Empty for a new source that is to be named after its address."""
    every: str = ""
    login: Login = field(default_factory=Login)
    query: str = ""
    utc: bool = False
    nodes: Sequence[Node] = ()
    encrypted: bool = True
    certificate: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)


class TagPreview(NamedTuple):
    tag: Tag
    """The stored tag that it continues, or else a new one, whose id is 0."""
    time: pd.Timestamp
    value: float
    unit: str
    quality: Quality
    """These four are of its newest reading."""


@dataclass(frozen=True)
class Trial:
    """Says what a source gave when it was tried."""

    link: Link
    """As it is to be saved."""
    tags: tuple[TagPreview, ...]
    notes: tuple[str, ...]

    @property
    def headline(self) -> str:
        new = sum(not each.tag.id for each in self.tags)
        return tr(
            "{name} answers. Tags: {tags}, of which new: {new}.", name=self.link.name, tags=len(self.tags), new=new
        )

    def headings(self) -> list[str]:
        return [tr("Tag"), tr("In the plant"), tr("Newest value"), tr("Unit"), tr("Time"), tr("Quality")]

    def rows(self) -> list[tuple[str, str, float, str, pd.Timestamp, str]]:
        known = {True: tr("Continued"), False: tr("New")}
        return [
            (each.tag.name, known[bool(each.tag.id)], each.value, each.unit, each.time, tr(_QUALITIES[each.quality]))
            for each in self.tags
        ]


def settle(workspace: Workspace, draft: Draft, folder: Path) -> tuple[Link, str]:
    """Return the link that a draft describes, and its password. Relative paths start from `folder`."""
    every = parse_duration(draft.every) if draft.every.strip() else USUAL_INTERVALS[draft.kind]
    if not _SHORTEST_INTERVAL <= every <= _LONGEST_INTERVAL:
        raise ClearwellError(tr("A source is polled at most once a second, and at least once a day."))
    if not draft.address.strip():
        raise ClearwellError(tr("Say where the source is."))
    Answers(draft.answers)
    if draft.kind is LinkKind.FOLDER:
        return replace(folder_link(folder / draft.address, every), answers=dict(draft.answers)), ""
    if draft.kind is LinkKind.SQL:
        address, login = sql.settle_address(draft.address, folder)
        link = Link(
            sql.short_name(address), draft.kind, address, every, query=checked_query(draft.query), utc=draft.utc
        )
    else:
        address, login = opcua.settle_address(draft.address)
        link = Link(opcua.short_name(address), draft.kind, address, every, nodes=tuple(draft.nodes))
        link = replace(link, encrypted=draft.encrypted, certificate=opcua.settle_fingerprint(draft.certificate))
    link = replace(link, user=draft.login.user.strip() or login.user, answers=dict(draft.answers))
    link = replace(link, name=_checked_name(draft.name) or free_name(workspace, link))
    return link, draft.login.password or login.password or stored_password(workspace, link)


def try_link(workspace: Workspace, link: Link, password: str, progress: Progress) -> Trial:
    """Connect to a source and read some of its latest readings. Nothing is stored."""
    if link.kind is LinkKind.OPCUA and not link.nodes:
        raise ClearwellError(tr("Browse the server, and tick the tags to read."))
    with closing(Parser(workspace, link)) as parser, closing(open_source(link, parser.context(password))) as source:
        sample = source.sample(progress)
    tags = _previews(workspace, sample.readings) if sample.readings else ()
    return Trial(sample.link, tags, (*sample.notes, *_clock_notes(workspace, link, tags)))


def _checked_name(name: str) -> str:
    if len(name) > _LONGEST_NAME or re.search(r"[\\/\x00-\x1f]", name):
        raise ClearwellError(tr("A source's name has at most {count} letters, and no slash.", count=_LONGEST_NAME))
    return name.strip()


def _previews(workspace: Workspace, read: FileReadings) -> tuple[TagPreview, ...]:
    tags = match_tags([one.tag for one in read.tags], TAGS.all(workspace.plant))
    newest = (one.readings.iloc[-1] for one in read.tags)
    return tuple(
        TagPreview(tag, last["time"], float(last["value"]), one.tag.unit, Quality(last["quality"]))
        for tag, one, last in zip(tags, read.tags, newest, strict=True)
    )


def _clock_notes(workspace: Workspace, link: Link, tags: Sequence[TagPreview]) -> list[str]:
    lag = workspace.clock.now() - max(each.time for each in tags) if tags else pd.Timedelta(0)
    if lag < -_AHEAD:
        return [tr("Its newest reading is dated ahead of this PC's clock. Check its clock and its time zone.")]
    if link.kind is not LinkKind.FOLDER and _BEHIND < lag < pd.Timedelta(hours=15):
        return [tr("Its newest reading is not recent. If it should be, check its clock and its time zone.")]
    return []
