"""Says how each of the plant's sources stands, quickly enough for a strip on a screen."""

from dataclasses import dataclass

import pandas as pd

from engine.domain.errors import Question
from engine.domain.language import tr, translatable
from engine.domain.links import Link, LinkHealth, LinkKind, LinkState
from engine.domain.watching.alarms import Cause
from engine.plant import journal
from engine.plant.imports import HELD_FILES
from engine.plant.links import last_readings
from engine.workflows.sources.links import consent_to, list_links
from engine.workflows.workspace import Workspace

_STATE_NAMES = {
    LinkState.OFF: translatable("Off on this PC"),
    LinkState.IDLE: translatable("On, but nothing is monitoring"),
    LinkState.CONNECTING: translatable("Connecting"),
    LinkState.LIVE: translatable("Live"),
    LinkState.OVERDUE: translatable("Nothing new for too long"),
    LinkState.WAITING: translatable("Waits on an answer"),
    LinkState.LOST: translatable("Lost"),
}


@dataclass(frozen=True)
class SourceStatus:
    link: Link
    state: LinkState
    last_reading: pd.Timestamp | None
    problem: str = ""
    """Why it is lost or waits, or what was amiss in its last poll."""
    question: Question | None = None
    """What a database's or a server's readings wait on."""

    @property
    def name(self) -> str:
        return self.link.name

    @property
    def kind(self) -> LinkKind:
        return self.link.kind

    @property
    def state_text(self) -> str:
        return tr(_STATE_NAMES[self.state])

    @property
    def is_trouble(self) -> bool:
        return self.state in (LinkState.OFF, LinkState.OVERDUE, LinkState.WAITING, LinkState.LOST)


def source_statuses(workspace: Workspace) -> list[SourceStatus]:
    """List each source with its state and its newest reading. It connects to none of them."""
    plant, links = workspace.plant, list_links(workspace)
    if not links:
        return []
    newest, waiting = last_readings(plant), {held.folder: held for held in HELD_FILES.all(plant)}
    faults = [alarm.condition for alarm in journal.open_alarms(plant) if alarm.active and not alarm.condition.tag_id]

    def health_of(link: Link) -> LinkHealth:
        polled = workspace.link_health.get(link.name, LinkHealth(LinkState.IDLE))
        if not consent_to(workspace, link).is_given:
            return LinkHealth(LinkState.OFF)
        if polled.state is LinkState.LOST:
            return polled
        if link.name in waiting:
            return LinkHealth(LinkState.WAITING, waiting[link.name].reason)
        is_overdue = any(each.cause is Cause.STALE and each.subject.endswith(f"({link.name})") for each in faults)
        return (
            LinkHealth(LinkState.OVERDUE, polled.problem) if is_overdue and polled.state is LinkState.LIVE else polled
        )

    def status_of(link: Link) -> SourceStatus:
        health, question = health_of(link), waiting[link.name].question if link.name in waiting else None
        return SourceStatus(link, health.state, newest.get(link.name), health.problem, question)

    return list(map(status_of, links))
