"""Holds the words and parts that both kinds of report share."""

from collections.abc import Iterable

import pandas as pd

from engine.alarms.wording.names import name_of
from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.domain.watching.alarms import JournalEntry

_MOST_NAMES = 5  # a judgement that keeps a list of tags to one line


def simulation_notice(simulated: bool) -> str:
    return tr("Simulated data: these are not measurements of any real plant.") if simulated else ""


def describe_span(start: str, end: str, zone: str | None, made: pd.Timestamp) -> str:
    template = tr("{start} to {end}, {zone} time. Made on {made}.") if zone else tr("{start} to {end}. Made on {made}.")
    return template.format(start=start, end=end, zone=zone, made=format_time(made))


def describe_handling(entries: Iterable[JournalEntry]) -> str:
    """Say who dealt with an alarm and what they said, a line for each entry."""
    return "\n".join(_comment(entry) for entry in entries if entry.by or entry.comment)


def list_names(names: Iterable[str]) -> str:
    names = list(dict.fromkeys(names))
    shown, more = ", ".join(names[:_MOST_NAMES]), len(names) - _MOST_NAMES
    return tr("{tags} and {count} more", tags=shown, count=more) if more > 0 else shown


def in_unit(heading: str, unit: str) -> str:
    return f"{heading} ({unit})" if unit else heading


def _comment(entry: JournalEntry) -> str:
    template = tr("{event} by {name}, {time}: {comment}") if entry.comment else tr("{event} by {name}, {time}")
    event, time = name_of(entry.event), format_time(entry.time)
    return template.format(event=event, name=entry.by, time=time, comment=entry.comment)
