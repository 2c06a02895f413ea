"""A handover is what one shift tells the next, kept exactly as it was signed."""

from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from engine.domain.clock import format_span, format_time
from engine.domain.language import tr, translatable
from engine.domain.watching.alarms import AlarmKind


class Topic(StrEnum):
    UNREAD = "unread handovers"
    STANDING = "standing alarms"
    SILENCED = "silenced"
    PERMIT = "permit"
    NOTES = "notes"
    ENDED = "ended alarms"


TOPICS = {
    Topic.UNREAD: translatable("Handovers that nobody signed for"),
    Topic.STANDING: translatable("Alarms that are still open"),
    Topic.SILENCED: translatable("Shelved or out of service"),
    Topic.PERMIT: translatable("Permit"),
    Topic.NOTES: translatable("Notes"),
    Topic.ENDED: translatable("Alarms that are over"),
}
"""Each topic's title, the most pressing first."""


@dataclass(frozen=True)
class Item:
    """One thing that the next shift should know."""

    topic: Topic
    text: str
    detail: str = ""
    kind: AlarmKind | None = None
    """The kind of alarm whose symbol and colour it takes, if it is abnormal."""


@dataclass(frozen=True)
class Signature:
    by: str
    time: pd.Timestamp
    message: str = ""


@dataclass(frozen=True)
class Handover:
    start: pd.Timestamp
    end: pd.Timestamp
    items: tuple[Item, ...]
    given: Signature | None = None
    """None for a draft."""
    taken: Signature | None = None
    id: int = 0

    @property
    def when(self) -> str:
        return format_span(self.start, self.end)

    @property
    def signatures(self) -> list[tuple[str, str]]:
        """Say who has signed and when, each with their message."""
        sentences = translatable("Handed over by {name}, {time}"), translatable("Signed for by {name}, {time}")
        return [
            (tr(sentence, name=each.by, time=format_time(each.time)), each.message)
            for sentence, each in zip(sentences, (self.given, self.taken), strict=True)
            if each
        ]

    @property
    def sections(self) -> list[tuple[Topic, list[Item]]]:
        """Give each topic's items. That a topic has none is worth telling too, but for the one that is seldom used."""
        return [(topic, items) for topic in TOPICS if (items := self.about(topic)) or topic is not Topic.UNREAD]

    def about(self, topic: Topic) -> list[Item]:
        return [item for item in self.items if item.topic is topic]
