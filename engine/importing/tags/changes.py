"""Decides whether a file's differences from stored readings are corrections, further samples or need a question."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from engine.domain.clock import format_time
from engine.domain.errors import Question
from engine.domain.language import tr
from engine.domain.measurements.readings import stated_times
from engine.domain.measurements.tags import Tag
from engine.importing.tags.comparing import Comparison

CHANGED = "changed"
REPLACE, ADD, KEEP, SEPARATE = "replace", "add", "keep", "separate"
SAME_PLACE = "same"
# A file may correct this many readings unasked. It is a judgement: typing slips are few, and another place's file
# differs throughout.
FEW_CORRECTIONS = 5
# A live source may revise its latest readings for this long, since today's figures are often provisional.
_REVISED_FOR = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Arrival:
    """Holds the readings that a file brings for one tag."""

    tag: Tag
    readings: pd.DataFrame
    comparison: Comparison | None = None
    """None where the plant has nothing for that period."""
    stored_until: pd.Timestamp | None = None


@dataclass(frozen=True)
class Provenance:
    """Holds what the plant knows of a file from earlier imports."""

    same_file: Collection[int] = ()
    """The imports of the same path."""
    same_layout: Collection[int] = ()
    """For a file in a watched folder, the imports from there with the same headings."""
    same_feed: Collection[int] = ()
    """Those of them whose files have the same name, but for a date."""
    in_question: Mapping[int, Sequence[pd.Timestamp]] = field(default_factory=dict)
    """By tag id, the times for which another file's readings wait on an answer."""


@dataclass(frozen=True, eq=False)
class Resolution:
    """Says what becomes of an arrival's readings, as masks over them."""

    arrival: Arrival
    added: np.ndarray
    corrected: np.ndarray
    held: np.ndarray
    not_applied: np.ndarray

    @property
    def to_store(self) -> pd.DataFrame:
        comparison, readings = self.arrival.comparison, self.arrival.readings
        return comparison.numbered(readings, self.added | self.corrected) if comparison else readings


@dataclass(frozen=True, eq=False)
class _Differences:
    """Sorts an arrival's readings that differ from stored ones by what they may be."""

    arrival: Arrival
    comparison: Comparison
    revised: np.ndarray
    """Those that the source may change unasked."""
    may_be_samples: np.ndarray
    is_same_place: bool
    """Whether the file's new rows are surely this tag's, whatever the others are."""
    is_resaved: bool
    """Whether an earlier version of this very file brought any of the stored ones."""

    @property
    def disputed(self) -> np.ndarray:
        return self.comparison.is_changed & ~self.revised


def resolve_changes(
    arrivals: Sequence[Arrival], provenance: Provenance, answer: str
) -> tuple[list[Resolution], Question | None]:
    """Decide what to store of each arrival and what to hold back, and return the question that the latter waits on."""
    found = {
        arrival: _differences(arrival, comparison, provenance, add_samples=answer == ADD)
        for arrival in arrivals
        if (comparison := arrival.comparison) and (comparison.is_changed | comparison.is_outdated).any()
    }
    differing = list(found.values())
    is_settled = answer in (REPLACE, KEEP)
    are_many = not is_settled and _are_many(arrivals, differing, provenance)
    resolutions = [
        _resolve(found[arrival], answer, are_many) if arrival in found else _accepted(arrival) for arrival in arrivals
    ]
    if are_many:
        return resolutions, _ask_about_many(differing)
    doubtful = next((one for one in differing if one.may_be_samples.any() and not is_settled), None)
    return resolutions, _ask_about_sample(doubtful) if doubtful else None


def _accepted(arrival: Arrival) -> Resolution:
    """Store what is new of an arrival that changes nothing."""
    every, none = (np.broadcast_to(truth, len(arrival.readings)) for truth in (True, False))
    return Resolution(arrival, arrival.comparison.is_new if arrival.comparison else every, none, none, none)


def _differences(
    arrival: Arrival, comparison: Comparison, provenance: Provenance, *, add_samples: bool
) -> _Differences:
    from_file, from_layout, from_feed = (
        np.isin(comparison.import_id, list(ids))
        for ids in (provenance.same_file, provenance.same_layout, provenance.same_feed)
    )
    # A file under another name is of the same source if it carries the tag on more than it contradicts it.
    is_own = from_feed | (from_layout & (comparison.is_changed.mean() <= 0.5))
    may_be_samples = comparison.is_changed & arrival.readings["date_only"].to_numpy() & (not arrival.tag.known_ahead)
    if may_be_samples.any():
        corrects = from_file | (comparison.is_repeat & ~from_file).any()
        is_asked = (
            stated_times(arrival.readings["time"]).isin(provenance.in_question.get(arrival.tag.id, ())).to_numpy()
        )
        may_be_samples &= ~corrects | comparison.is_unclear | is_asked
    may_be_samples |= comparison.is_other_kind & (not arrival.tag.known_ahead)
    if add_samples:
        comparison, may_be_samples = comparison.as_further_samples(may_be_samples), np.zeros_like(may_be_samples)
    revisable = arrival.tag.known_ahead | (is_own & _is_among_latest(arrival, comparison) & ~may_be_samples)
    # A revision may go back to an earlier value, but an old export that comes again takes nothing back.
    is_fresh = from_file | (not comparison.is_repeat.all())
    return _Differences(
        replace(arrival, comparison=comparison),
        comparison,
        revised=revisable & (comparison.is_changed | (comparison.is_outdated & is_fresh)),
        may_be_samples=may_be_samples,
        is_same_place=bool(from_feed.any() or comparison.is_repeat.sum() > comparison.is_changed.sum()),
        is_resaved=bool((from_file & comparison.is_changed).any()),
    )


def _is_among_latest(arrival: Arrival, comparison: Comparison) -> np.ndarray:
    """Tell which readings meet the tag's last few, or its last day's in a file that repeats something."""
    assert arrival.stored_until is not None
    time = stated_times(arrival.readings["time"])
    shared = time[~comparison.is_new]
    is_latest = np.zeros(len(time), bool)
    if len(shared) and shared.iloc[-1] >= arrival.stored_until - _REVISED_FOR:
        is_latest |= (time >= shared.iloc[-FEW_CORRECTIONS:].iloc[0]).to_numpy()
    if comparison.is_repeat.any():
        is_latest |= (time >= arrival.stored_until - _REVISED_FOR).to_numpy()
    # Where older readings change as well, it is no revision of the latest.
    return is_latest & ((comparison.is_changed & ~is_latest).sum() <= FEW_CORRECTIONS * comparison.is_repeat.any())


def _are_many(arrivals: Sequence[Arrival], differing: list[_Differences], provenance: Provenance) -> bool:
    """Tell whether the differences are so many, or so unmixed with repeats, that they suggest another place."""
    count = sum(int(one.disputed.sum()) for one in differing)
    if not 2 < count <= FEW_CORRECTIONS:
        return count > FEW_CORRECTIONS
    # What an earlier try stored of this same file does not vouch for it.
    own = [] if any(one.is_resaved for one in differing) else list(provenance.same_file)
    compared = [arrival.comparison for arrival in arrivals if arrival.comparison]
    return not any((comparison.is_repeat & ~np.isin(comparison.import_id, own)).any() for comparison in compared)


def _resolve(one: _Differences, answer: str, are_many: bool) -> Resolution:
    comparison = one.comparison
    differs, none = comparison.is_changed | comparison.is_outdated, np.zeros_like(comparison.is_new)
    if answer in (REPLACE, KEEP):
        held, corrected = none, differs if answer == REPLACE else none
    elif are_many and one.disputed.any():
        held, corrected = one.disputed | (comparison.is_new & (not one.is_same_place)), one.revised
    else:
        held, corrected = one.may_be_samples, one.revised | (comparison.is_changed & ~one.may_be_samples)
    return Resolution(one.arrival, comparison.is_new & ~held, corrected, held, differs & ~corrected & ~held)


def _ask_about_many(differing: list[_Differences]) -> Question:
    worst = max(differing, key=lambda one: one.disputed.sum())
    text = tr(
        "It would change {count:,} stored readings, such as that of {tag} at {time}. Should its values replace "
        "them, should the stored ones be kept, or is it from another place, with tags of its own?",
        count=sum(int(one.disputed.sum()) for one in differing),
        tag=worst.arrival.tag.name,
        time=format_time(worst.arrival.readings["time"][worst.disputed].iloc[0]),
    )
    if not any(one.may_be_samples.any() for one in differing):
        return Question(CHANGED, text, (REPLACE, KEEP, SEPARATE))
    text = tr("{question} If they are further samples of those dates, add them.", question=text)
    return Question(CHANGED, text, (REPLACE, ADD, KEEP, SEPARATE))


def _ask_about_sample(doubtful: _Differences) -> Question:
    text = tr(
        "It has another result of {tag} for {date}, which has one already. Is that a correction, which replaces the "
        "stored result, or a second sample, to be added beside it?",
        tag=doubtful.arrival.tag.name,
        date=f"{doubtful.arrival.readings['time'][doubtful.may_be_samples].iloc[0]:%Y-%m-%d}",
    )
    return Question(CHANGED, text, (REPLACE, ADD, KEEP, SEPARATE))
