"""The stretches in which a tag's readings showed neither a breach nor compliance, so that one could have hidden."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.cleaning.flags import has_flag
from engine.cleaning.times import DAY, HOUR, SECOND, microseconds
from engine.domain.measurements.flags import FLAT_LINE, JUMPS, Flag
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Cause, Condition
from engine.domain.watching.limits import Limit
from engine.permits.assessment import assess
from engine.permits.evidence import Evidence
from engine.permits.figures import Verdict

_LASTING = HOUR
_LASTING_STEPS = 2
"""A spell lasts once it is longer than both. An analyser's own cleaning cycle, or the spring clock change, is not."""
_LASTING_EXCLUSION = DAY
"""Someone signed for an excluded period, so it is a fault only if it seems to have been forgotten."""
_INFLUENT_DAYS = 28
"""A removal over a month or more that has no influent result at all is a fault. Shorter ones may well lack it."""


@dataclass(frozen=True)
class BlindSpells:
    ended: tuple[Condition, ...] = ()
    """Only those that lasted."""
    standing: Condition | None = None
    """The one that the last reading is part of."""
    has_lasted: bool = False

    def tell_of(self, start: pd.Timestamp, end: pd.Timestamp) -> bool:
        """Tell whether a spell that has lasted overlaps this time."""
        lasted = [*self.ended, *([self.standing] if self.standing and self.has_lasted else [])]
        return any(each.started < end and (each.ended is None or each.ended > start) for each in lasted)


def find_blind_spells(evidence: Evidence, tag: Tag, limit: Limit | None) -> BlindSpells:
    """Find the silences and the runs of doubtful or inconclusive readings. With no limit, any sound reading tells."""
    readings = evidence.readings
    if readings.empty:
        return BlindSpells()
    readings = assess(evidence, limit) if limit else readings
    times, blind = microseconds(readings["time"]), ~_tells(readings, limit)
    # Each spell runs from one reading that tells to the next; the first and last may lack one of the two.
    edges = np.flatnonzero(np.r_[True, ~blind[1:], True])
    longest_gap = np.maximum(readings["longest_pause"], _LASTING + readings["step"]).to_numpy()
    silent = np.diff(times, append=times[-1]) > longest_gap
    is_excluded = has_flag(readings["doubt"], Flag.EXCLUDED)
    patience = np.where(is_excluded, _LASTING_EXCLUSION, np.maximum(_LASTING, _LASTING_STEPS * readings["step"]))
    share = np.where(readings["is_sample"] & ~is_excluded, 2, readings["stands_for"] / patience)
    doubt_lasts = np.add.reduceat(blind * share, edges[:-1]) > 1 + 1e-9
    lasts = doubt_lasts | np.logical_or.reduceat(silent, edges[:-1])

    def spell(number: int) -> Condition:
        first, after = edges[number], edges[number + 1]
        ended = readings["time"].iloc[after] if after < len(times) else None
        if ended and not doubt_lasts[number]:
            began, step = readings["time"].iloc[first], pd.Timedelta(microseconds=readings["step"].iloc[first])
            return Condition(Cause.STALE, tag.name, began, ended, tag.id, usual_gap=step)
        within = readings.iloc[first + (not blind[first]) : after]
        began = readings["time"].iloc[first] if silent[first] else within["time"].iloc[0]
        return Condition(_cause(within), tag.name, began, ended, tag.id)

    ended = tuple(spell(number) for number in np.flatnonzero(lasts[:-1]).tolist())
    spells = BlindSpells(ended, spell(len(lasts) - 1), bool(lasts[-1])) if blind[-1] else BlindSpells(ended)
    return spells if evidence.unpaired is None else _with_missed_parts(spells, evidence.unpaired, readings, tag)


def with_incomplete_periods(spells: BlindSpells, figures: pd.DataFrame, tag: Tag) -> BlindSpells:
    """Add the periods that many short losses, or readings past the instrument's range, have left without a verdict.

    A period without a sample is no loss, since few permits ask for one every day.
    """
    lacking = figures[figures["is_over"] & (figures["verdict"] == Verdict.INCOMPLETE) & (figures["left"] == 0)]
    lacking = lacking[lacking["in_force"] & ~lacking["is_young"]]
    has_no_influent = ("influent" in lacking) & (lacking["results"] > 0) & (lacking["days"] >= _INFLUENT_DAYS)
    lacking = lacking[lacking["value"].notna() | has_no_influent]
    lacking = lacking[lacking.index > 0]  # the first is cut short by the evidence
    added = (
        Condition(Cause.INCOMPLETE, tag.name, start, end, tag.id)
        for start, end in zip(lacking["time"], lacking["end"], strict=True)
        if not spells.tell_of(start, end)
    )
    return replace(spells, ended=(*spells.ended, *added))


def _with_missed_parts(spells: BlindSpells, samples: pd.DataFrame, derived: pd.DataFrame, tag: Tag) -> BlindSpells:
    """Add a spell from each sample that has missed its flow, or another part, until the next derived value."""
    missed = samples[samples["is_missed"]]
    for day, lacks_flow in zip(missed["time"], missed["lacks_flow"], strict=True):
        if not spells.tell_of(day, day + pd.Timedelta(microseconds=SECOND)):
            following = derived["time"].searchsorted(day, "right")
            spell = Condition(Cause.NO_FLOW if lacks_flow else Cause.NO_PART, tag.name, day, tag_id=tag.id)
            if following == len(derived):
                return BlindSpells(spells.ended, spell, has_lasted=True)
            spells = replace(spells, ended=(*spells.ended, replace(spell, ended=derived["time"].iloc[following])))
    return spells


def _tells(readings: pd.DataFrame, limit: Limit | None) -> np.ndarray:
    """Mark the readings that show how the tag stands. A failed instrument is a fault even beyond a limit."""
    if limit is None:
        return ~has_flag(readings["doubt"], ~(JUMPS | Flag.NO_DETECTION_LIMIT))
    is_credible = readings["is_sample"] | ~has_flag(readings["doubt"], ~JUMPS)
    alarms = readings["beyond"] & (readings["counts"] | (not limit.averaging))
    tells = (readings["complies"] | (alarms & is_credible)).to_numpy(copy=True)
    times = microseconds(readings["time"])
    for twin in np.flatnonzero((np.diff(times) < SECOND) & readings["is_sample"].to_numpy()[1:]):
        tells[twin + 1] &= tells[twin]  # a second sample of the same date does not settle the first
    return tells


def _cause(readings: pd.DataFrame) -> Cause:
    """Name what is most often wrong with these readings."""
    doubt = readings["doubt"]
    is_suspect = has_flag(doubt, ~Flag.NO_DETECTION_LIMIT)
    causes = {
        Cause.EXCLUDED: has_flag(doubt, Flag.EXCLUDED),
        Cause.BAD_QUALITY: has_flag(doubt, Flag.BAD_QUALITY | Flag.UNCERTAIN),
        Cause.ZERO: (is_suspect & (readings["value"] == 0)) | has_flag(doubt, Flag.DROP_OUT | Flag.COMMUNICATIONS),
        Cause.IMPOSSIBLE: has_flag(doubt, Flag.IMPOSSIBLE),
        Cause.FLAT: has_flag(doubt, FLAT_LINE),
        Cause.INCONCLUSIVE: np.ones(len(readings), bool),
    }
    return list(causes)[np.bincount(np.argmax(list(causes.values()), axis=0)).argmax()]
