"""What cleaning says about a reading. The reading itself is never changed."""

from dataclasses import dataclass
from enum import IntFlag

import pandas as pd

from engine.domain.language import tr, translatable
from engine.domain.measurements.tags import Tag


class Flag(IntFlag):
    """The gravest first."""

    BAD_QUALITY = 1
    EXCLUDED = 2
    COMMUNICATIONS = 4
    IMPOSSIBLE = 8
    STUCK = 16
    PINNED = 32
    STILL = 64
    DROP_OUT = 128
    SPIKE = 256
    RATE = 512
    COPY = 1024
    ABOVE_WHOLE = 2048
    UNCERTAIN = 4096
    HELD = 8192
    PARTIAL = 16384
    NO_DETECTION_LIMIT = 32768


NOT_MEASURED = Flag.BAD_QUALITY | Flag.EXCLUDED | Flag.IMPOSSIBLE
"""Readings that say nothing about the water, so no forecast is scored against them."""
FAULTS = NOT_MEASURED | Flag.COMMUNICATIONS | Flag.STUCK
"""Readings that models do not learn from."""
FLAT_LINE = Flag.STUCK | Flag.PINNED | Flag.STILL
FROZEN = FLAT_LINE | Flag.DROP_OUT | Flag.COMMUNICATIONS
"""Readings of an instrument that seems to have stopped following the water."""
JUMPS = Flag.SPIKE | Flag.RATE
DOUBTFUL = ~Flag.HELD
"""Readings whose alarm is raised all the same, but marked."""

_WORDING = {
    Flag.BAD_QUALITY: (
        translatable("Bad quality"),
        translatable("The export marks it as bad, or it may be a code for no value."),
    ),
    Flag.EXCLUDED: (translatable("Excluded"), translatable("It lies in a period that was excluded.")),
    Flag.IMPOSSIBLE: (translatable("Impossible value"), translatable("This parameter cannot take such a value.")),
    Flag.COMMUNICATIONS: (
        translatable("Communications fault"),
        translatable("Several tags fell to exactly zero at once."),
    ),
    Flag.STUCK: (translatable("Flat line"), translatable("It has not changed for far longer than usual.")),
    Flag.PINNED: (
        translatable("Flat at its peak"),
        translatable("It rests at its highest recent value, and may be past the instrument's range."),
    ),
    Flag.STILL: (
        translatable("Unusually still"),
        translatable("It has rested at one value for longer than it normally does."),
    ),
    Flag.DROP_OUT: (translatable("Drop to zero"), translatable("It fell to exactly zero in one step.")),
    Flag.SPIKE: (translatable("Spike"), translatable("It leapt far outside its recent range.")),
    Flag.RATE: (translatable("Fast change"), translatable("It changed far faster than usual.")),
    Flag.COPY: (translatable("Copy of another tag"), translatable("It follows another tag digit for digit.")),
    Flag.ABOVE_WHOLE: (translatable("Part above its whole"), translatable("It exceeds the total that includes it.")),
    Flag.UNCERTAIN: (
        translatable("Uncertain quality"),
        translatable("The export marks it as uncertain, or it may be a code for no value."),
    ),
    Flag.HELD: (translatable("Held value"), translatable("It repeats the analyser's last result.")),
    Flag.PARTIAL: (
        translatable("Incomplete mean"),
        translatable(
            "It rests on a mean, such as the day's flow, for which over a quarter of the readings are lacking."
        ),
    ),
    Flag.NO_DETECTION_LIMIT: (
        translatable("Detection limit not known"),
        translatable("Nothing was detected, but the export does not say how much could have gone unseen."),
    ),
}


def flag_title(flags: int) -> str:
    """Return the name of the gravest of these flags."""
    return tr(_WORDING[gravest(flags)][0])


def flag_reason(flags: int) -> str:
    return tr(_WORDING[gravest(flags)][1])


def gravest(flags: int) -> Flag:
    return next(iter(Flag(int(flags))))


@dataclass(frozen=True)
class Exclusion:
    """A period, such as a calibration, whose readings the operator has set aside. Both ends are included."""

    tag_ids: tuple[int, ...]
    start: pd.Timestamp
    end: pd.Timestamp
    note: str
    id: int = 0

    def applies_to(self, tag: Tag) -> bool:
        return not set(self.tag_ids).isdisjoint(tag.stored_ids)
