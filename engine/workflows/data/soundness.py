"""Reviewing the data over a period: coverage, flags, and the periods that the operator excludes."""

from dataclasses import dataclass

import pandas as pd

from engine.cleaning.flags import has
from engine.cleaning.soundness import Finding, Soundness, assess, plant_findings
from engine.domain.alarms import Event
from engine.domain.clock import format_time
from engine.domain.envelope import Envelope, longest_step
from engine.domain.errors import ClearwellError
from engine.domain.flags import DOUBTFUL, FAULTS, Exclusion
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.tags import Tag
from engine.domain.trends import Trend
from engine.plant.records import next_number
from engine.plant.surveys import count_readings, nth_time
from engine.plant.tags import TAGS, get_tag
from engine.workflows.data.consequences import describe_rejudging
from engine.workflows.data.flagging import EXCLUSIONS, Flagger
from engine.workflows.signing import journal_change
from engine.workflows.workspace import Workspace

_REVIEWED_WHOLE = 3_000_000


@dataclass(frozen=True)
class ReviewPeriod:
    start: pd.Timestamp
    end: pd.Timestamp


@dataclass(frozen=True)
class PlantReview:
    period: ReviewPeriod
    tags: tuple[Soundness, ...]
    findings: tuple[Finding, ...] = ()
    faults: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class TagReview:
    period: ReviewPeriod
    soundness: Soundness
    trend: Trend
    """Its `flagged` readings are the faults."""
    warned: Envelope
    exclusions: tuple[Exclusion, ...]


def is_large(workspace: Workspace) -> bool:
    """Whether reviewing the whole history takes more than a moment."""
    return count_readings(workspace.plant) > _REVIEWED_WHOLE


def latest_period(workspace: Workspace, length: pd.Timedelta | None) -> ReviewPeriod:
    """So much of the plant's history, or all of it, up to its newest reading that is not dated in the future."""
    tags, now = TAGS.all(workspace.plant), workspace.clock.now()
    end = nth_time(workspace.plant, tags, 1, end=now, backwards=True) or now
    start = nth_time(workspace.plant, tags, 1, None if length is None else end - length, end) or end
    return ReviewPeriod(min(start, end - pd.Timedelta(hours=1)), end)


def review_plant(workspace: Workspace, length: pd.Timedelta | None, progress: Progress) -> PlantReview:
    """The review so far is reported as a partial after each tag but the last, which the whole review follows."""
    period, tags = latest_period(workspace, length), TAGS.all(workspace.plant)
    flagger = Flagger(workspace, period.start, period.end)
    done: list[Soundness] = []
    for tag in tags:
        done.append(assess(flagger.readings(tag, comparisons=True), tag, period.start, period.end))
        so_far = PlantReview(period, tuple(done)) if len(done) < len(tags) else None
        progress.report(len(done) / len(tags), tag.name, so_far)
    return PlantReview(period, tuple(done), plant_findings(done, DOUBTFUL), plant_findings(done, FAULTS))


def review_tag(workspace: Workspace, tag_id: int, length: pd.Timedelta | None) -> TagReview:
    period, tag = latest_period(workspace, length), get_tag(workspace.plant, tag_id)
    readings = Flagger(workspace, period.start, period.end).readings(tag, comparisons=True)
    soundness = assess(readings, tag, period.start, period.end)
    fault = has(readings["flags"], FAULTS)
    gap = longest_step(readings["time"], soundness.interval or pd.Timedelta(0))

    def drawn(rows: pd.DataFrame) -> Envelope:
        return Envelope(rows["time"], rows["value"].to_numpy(), gap)

    trend = Trend(tag, drawn(readings), flagged=drawn(readings[fault]))
    warned = drawn(readings[has(readings["flags"], DOUBTFUL) & ~fault])
    exclusions = (each for each in EXCLUSIONS.all(workspace.plant) if each.applies_to(tag))
    return TagReview(period, soundness, trend, warned, tuple(sorted(exclusions, key=lambda each: each.start)[::-1]))


def list_exclusions(workspace: Workspace) -> list[Exclusion]:
    return EXCLUSIONS.all(workspace.plant)


def excluded_names(workspace: Workspace, exclusion: Exclusion) -> str:
    return ", ".join(tag.name for tag in TAGS.all(workspace.plant) if exclusion.applies_to(tag))


def describe_excluding(workspace: Workspace, tags: list[Tag]) -> str:
    """Say what excluding a period of these tags will do."""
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
    """Say what taking an exclusion back will do."""
    what = tr(
        "The readings of {tags} from {start} to {end} count again.",
        tags=excluded_names(workspace, exclusion),
        start=format_time(exclusion.start),
        end=format_time(exclusion.end),
    )
    return f"{what}\n{describe_rejudging(workspace, exclusion.tag_ids)}"


def take_back_exclusion(workspace: Workspace, exclusion: Exclusion, by: str, comment: str = "") -> None:
    with workspace.plant.transaction():
        EXCLUSIONS.remove(workspace.plant, exclusion.id)
        _journal(workspace, Event.EXCLUSION_REMOVED, exclusion, by, comment)


def _journal(workspace: Workspace, event: Event, exclusion: Exclusion, by: str, comment: str) -> None:
    period = f"{format_time(exclusion.start)} – {format_time(exclusion.end)}"
    journal_change(workspace, event, excluded_names(workspace, exclusion), by, comment, period)
