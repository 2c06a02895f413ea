"""Setting a period's readings aside, as for a calibration, and taking that back."""

import pandas as pd

from engine.domain.clock import format_time
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.flags import Exclusion
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Event
from engine.plant.records import next_number
from engine.plant.tags import TAGS
from engine.workflows.data.affected_limits import describe_rejudging
from engine.workflows.data.flagging import EXCLUSIONS
from engine.workflows.signing import journal_change
from engine.workflows.workspace import Workspace


def list_exclusions(workspace: Workspace) -> list[Exclusion]:
    return EXCLUSIONS.all(workspace.plant)


def exclusion_words(workspace: Workspace, exclusion: Exclusion) -> dict[str, str]:
    """Return its `tags`, `start` and `end`, to fill a sentence with."""
    tags = ", ".join(tag.name for tag in TAGS.all(workspace.plant) if exclusion.applies_to(tag))
    return {"tags": tags, "start": format_time(exclusion.start), "end": format_time(exclusion.end)}


def describe_excluding(workspace: Workspace, tags: list[Tag]) -> str:
    what = tr("Forecasts leave these readings out. They can still raise an alarm, but cannot show that a limit is met.")
    return f"{what}\n{describe_rejudging(workspace, [tag.id for tag in tags])}"


def exclude_period(workspace: Workspace, tags: list[Tag], first: str, last: str, note: str, by: str) -> Exclusion:
    """Set readings aside, so that models and scores leave them out. They stay, and can still raise an alarm.

    The times are as typed. The whole of the last minute is excluded, or the whole last day if it has no time.
    """
    start, end = workspace.clock.parse(first), workspace.clock.parse(last)
    end = (end + pd.Timedelta(minutes=1) if ":" in last else end + pd.DateOffset(days=1)) - pd.Timedelta(microseconds=1)
    if end < start:
        raise ClearwellError(tr("The period ends before it starts. Check the two times."))
    if not tags:
        raise ClearwellError(tr("Tick at least one tag."))
    if not note.strip():
        raise ClearwellError(tr("Write a note that says why, for whoever looks at this later."))
    with workspace.plant.transaction():
        number = next_number(workspace.plant, "exclusion")
        exclusion = Exclusion(tuple(tag.id for tag in tags), start, end, note.strip(), number)
        EXCLUSIONS.put(workspace.plant, number, exclusion)
        _journal(workspace, Event.PERIOD_EXCLUDED, exclusion, by, exclusion.note)
    return exclusion


def describe_taking_back(workspace: Workspace, exclusion: Exclusion) -> str:
    what = tr("The readings of {tags} from {start} to {end} count again.", **exclusion_words(workspace, exclusion))
    return f"{what}\n{describe_rejudging(workspace, exclusion.tag_ids)}"


def take_back_exclusion(workspace: Workspace, exclusion: Exclusion, by: str, comment: str = "") -> None:
    with workspace.plant.transaction():
        EXCLUSIONS.remove(workspace.plant, exclusion.id)
        _journal(workspace, Event.EXCLUSION_REMOVED, exclusion, by, comment)


def _journal(workspace: Workspace, event: Event, exclusion: Exclusion, by: str, comment: str) -> None:
    words = exclusion_words(workspace, exclusion)
    journal_change(workspace, event, words["tags"], by, comment, "{start} – {end}".format_map(words))
