"""Reviews the quality of the data over a period: coverage and flags."""

from dataclasses import dataclass

import pandas as pd

from engine.cleaning.flags import has_flag
from engine.cleaning.quality import DataQuality, Finding, assess_quality, plant_findings
from engine.domain.display.envelope import Envelope, gap_threshold
from engine.domain.display.trends import Trend
from engine.domain.measurements.flags import DOUBTFUL, FAULTS, Exclusion
from engine.domain.progress import Progress
from engine.plant.queries import count_readings, nth_reading_time
from engine.plant.tags import TAGS, get_tag
from engine.workflows.data.flagging import EXCLUSIONS, Flagger
from engine.workflows.workspace import Workspace

_REVIEWED_WHOLE = 3_000_000  # readings; a judgement of how many can be flagged while a person waits


@dataclass(frozen=True)
class ReviewPeriod:
    start: pd.Timestamp
    end: pd.Timestamp


@dataclass(frozen=True)
class PlantReview:
    period: ReviewPeriod
    tags: tuple[DataQuality, ...]
    findings: tuple[Finding, ...] = ()
    faults: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class TagReview:
    period: ReviewPeriod
    quality: DataQuality
    trend: Trend
    """Its `flagged` readings are the faults."""
    warned: Envelope
    exclusions: tuple[Exclusion, ...]


def is_large(workspace: Workspace) -> bool:
    """Tell whether reviewing the whole history takes more than a moment."""
    return count_readings(workspace.plant) > _REVIEWED_WHOLE


def latest_period(workspace: Workspace, length: pd.Timedelta | None) -> ReviewPeriod:
    """Return the last `length` of history, or all of it, up to the newest reading that is not in the future."""
    tags, now = TAGS.all(workspace.plant), workspace.clock.now()
    end = nth_reading_time(workspace.plant, tags, 1, end=now, backwards=True) or now
    start = nth_reading_time(workspace.plant, tags, 1, None if length is None else end - length, end) or end
    return ReviewPeriod(min(start, end - pd.Timedelta(hours=1)), end)


def review_plant(workspace: Workspace, length: pd.Timedelta | None, progress: Progress) -> PlantReview:
    """Review every tag, reporting the review so far after each but the last."""
    period, tags = latest_period(workspace, length), TAGS.all(workspace.plant)
    flagger = Flagger(workspace, period.start, period.end)
    done: list[DataQuality] = []
    for tag in tags:
        done.append(assess_quality(flagger.readings(tag, comparisons=True), tag, period.start, period.end))
        so_far = PlantReview(period, tuple(done)) if len(done) < len(tags) else None
        progress.report(len(done) / len(tags), tag.name, so_far)
    return PlantReview(period, tuple(done), plant_findings(done, DOUBTFUL), plant_findings(done, FAULTS))


def review_tag(workspace: Workspace, tag_id: int, length: pd.Timedelta | None) -> TagReview:
    period, tag = latest_period(workspace, length), get_tag(workspace.plant, tag_id)
    readings = Flagger(workspace, period.start, period.end).readings(tag, comparisons=True)
    quality = assess_quality(readings, tag, period.start, period.end)
    fault = has_flag(readings["flags"], FAULTS)
    gap = gap_threshold(readings["time"], quality.interval or pd.Timedelta(0))

    def drawn(rows: pd.DataFrame) -> Envelope:
        return Envelope(rows["time"], rows["value"].to_numpy(), gap)

    trend = Trend(tag, drawn(readings), flagged=drawn(readings[fault]))
    warned = drawn(readings[has_flag(readings["flags"], DOUBTFUL) & ~fault])
    exclusions = (each for each in EXCLUSIONS.all(workspace.plant) if each.applies_to(tag))
    return TagReview(period, quality, trend, warned, tuple(sorted(exclusions, key=lambda each: each.start)[::-1]))
