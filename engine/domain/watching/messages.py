"""Who is told of alarms, and what waits to be sent to them."""

from dataclasses import dataclass, field

import pandas as pd

from engine.domain.watching.alarms import Alarm
from engine.domain.watching.limits import Priority


@dataclass(frozen=True)
class Recipient:
    """Someone who is sent messages. The address is kept on the PC alone, since it may hold a password or a token."""

    name: str = ""
    lowest_priority: Priority = Priority.LOW
    after: pd.Timedelta | None = None
    """If given, only alarms that have waited this long to be acknowledged are sent."""
    daily_at: pd.Timedelta | None = None
    """The time of day of the "still watching" message, if there is one."""
    id: int = 0
    key: str = ""
    """Finds the address. It is random, so that another plant's recipient of the same number cannot."""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.id})"


@dataclass(frozen=True)
class Call:
    """An alarm's wait to be acknowledged."""

    since: pd.Timestamp
    queued: int | None = None
    """The alarm's count of `calls` when it was last put in the outbox."""


@dataclass(frozen=True)
class Sending:
    time: pd.Timestamp
    priority: Priority


@dataclass(frozen=True)
class Outbox:
    """One recipient's unsent alarms, and what is needed to send each only once."""

    calls: dict[int, Call] = field(default_factory=dict)
    """By alarm."""
    waiting: tuple[Alarm, ...] = ()
    """The most pressing first."""
    left_out: int = 0
    """How many further alarms wait, which a digest only counts."""
    recent: tuple[Sending, ...] = ()
    last_daily: pd.Timestamp | None = None


@dataclass(frozen=True)
class Message:
    title: str
    body: str
