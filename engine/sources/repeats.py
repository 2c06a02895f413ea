"""Drops the readings that a poll shares with the one before, which spares the plant comparing them again."""

from dataclasses import replace

import numpy as np

from engine.domain.measurements.readings import in_microseconds, split_times
from engine.importing.results import FileReadings, TagReadings

# So many of a tag's latest readings are kept in mind. It is more than a usual poll brings, and bounds an unusual one.
_MOST_KEPT = 10_000

_Columns = tuple[np.ndarray, ...]


class Repeats:
    """Remembers the last poll that was stored."""

    def __init__(self) -> None:
        self._stored: dict[tuple[object, ...], _Columns] = {}
        self._pending = self._stored

    def without_repeats(self, read: FileReadings) -> FileReadings:
        """Cut each tag down to its new readings. One with a late or a revised reading stays whole, to be compared."""
        self._pending, fresh = {}, []
        for one in read.tags:
            key, columns = (one.tag.imported_as, one.tag.unit), _columns(one)
            self._pending[key] = tuple(column[-_MOST_KEPT:].copy() for column in columns)
            repeated = _count_repeated(columns, self._stored[key]) if key in self._stored else 0
            if repeated < len(columns[0]):
                fresh.append(replace(one, readings=one.readings.iloc[repeated:]) if repeated else one)
        return replace(read, tags=tuple(fresh))

    def note_stored(self) -> None:
        """Note that what `without_repeats` last returned is in the plant."""
        self._stored = self._pending


def _columns(one: TagReadings) -> _Columns:
    others = (one.readings[name].to_numpy() for name in ("value", "quality", "qualifier"))
    return in_microseconds(one.readings["time"]), *others


def _count_repeated(now: _Columns, before: _Columns) -> int:
    """Count the first readings that are exactly the last of those before.

    The samples of one time stay together, since a further one that came alone would be taken for a correction.
    """
    count = int(now[0].searchsorted(before[0][-1], side="right"))
    is_same = count and all(np.array_equal(mine[:count], old[-count:]) for mine, old in zip(now, before, strict=True))
    if not is_same or count == len(now[0]):
        return count if is_same else 0
    stated = split_times(now[0])[0]
    return int(stated.searchsorted(stated[count]))
