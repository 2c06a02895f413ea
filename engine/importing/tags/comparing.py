"""Finds which of a tag's arriving readings are new, which the plant has, and which differ from a stored one."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.domain.measurements.readings import SAMPLES_PER_TIME, in_microseconds, split_times
from engine.importing.cells.gap_codes import may_be_gap_code
from engine.importing.tags.series import same_values

_COMPARED = ("value", "qualifier")


@dataclass(frozen=True, eq=False)
class Comparison:
    """Says what each arriving reading meets in the plant. The arrays follow the arriving readings."""

    is_new: np.ndarray
    is_changed: np.ndarray
    is_outdated: np.ndarray
    """Equal to a reading that has since been corrected."""
    is_alone: np.ndarray
    """Neither the file nor the plant has several samples at its time."""
    is_unclear: np.ndarray
    """Changed, with more than one stored sample that it might correct."""
    is_other_kind: np.ndarray
    """Changed, but one of the two is a date's result and the other a reading taken at midnight."""
    import_id: np.ndarray
    """The import of the stored reading that it meets, or 0."""
    sample: np.ndarray
    """Its number among the samples of its time: that of the stored reading, if it meets one."""
    free_sample: np.ndarray
    """The number that a changed reading takes if it proves to be a further sample."""
    overlaps: pd.DataFrame
    """The periods, as `earliest` and `latest`, in which every stored reading arrives again."""

    @property
    def is_repeat(self) -> np.ndarray:
        """Tell which readings are on record, though they may have been corrected since."""
        return ~(self.is_new | self.is_changed)

    def as_further_samples(self, which: np.ndarray) -> "Comparison":
        """Return the comparison with these changed readings added beside the stored ones."""
        if not which.any():
            return self
        sample = np.where(which, self.free_sample, self.sample)
        return replace(self, is_new=self.is_new | which, is_changed=self.is_changed & ~which, sample=sample)

    def numbered(self, readings: pd.DataFrame, which: np.ndarray) -> pd.DataFrame:
        """Return the chosen readings in order, at the times under which they are to be stored."""
        chosen = readings[which]
        shifts = self.sample[which] - split_times(in_microseconds(chosen["time"]))[1]
        if not shifts.any():
            return chosen
        return chosen.assign(time=chosen["time"] + shifts.astype("timedelta64[us]")).sort_values("time")


class _Result(NamedTuple):
    value: float
    qualifier: int
    import_id: int = 0

    def equals(self, other: "_Result") -> bool:
        return self.qualifier == other.qualifier and bool(same_values(self.value, other.value))


def compare(arriving: pd.DataFrame, versions: pd.DataFrame, same_file: Collection[int] = ()) -> Comparison:
    """Compare readings with `versions`, all that is on record for their period, in order of time and then of import.

    `same_file` holds the earlier imports of the arriving file, whose own samples it is the likeliest to correct.
    """
    time, sample = split_times(in_microseconds(arriving["time"]))
    stored_time, stored_sample = split_times(in_microseconds(versions["time"]))
    mine = [arriving[name].to_numpy() for name in _COMPARED]
    theirs = [versions[name].to_numpy() for name in (*_COMPARED, "import_id")]
    is_current = np.diff(stored_time + stored_sample, append=np.iinfo(np.int64).max // 2) > 0
    partner = np.minimum(np.searchsorted(time, stored_time), len(time) - 1)
    meets = time[partner] == stored_time
    sample[partner[meets]] = stored_sample[meets]
    free_sample = (sample == 0).astype(sample.dtype)
    is_alone, is_unclear = np.ones(len(time), bool), np.zeros(len(time), bool)
    for rows, stored_rows in _crowded_times(time, stored_time, is_current):
        stored: dict[int, list[_Result]] = defaultdict(list)
        for number, result in zip(stored_sample[stored_rows].tolist(), _results(theirs, stored_rows), strict=True):
            stored[number].append(result)
        numbers, free_sample[rows], is_unclear[rows] = _number_samples(_results(mine, rows), stored, same_file)
        sample[rows], is_alone[rows] = numbers, False
        row_of = {number: row for row, number in enumerate(numbers, rows.start)}
        partner[stored_rows] = [row_of.get(number, -1) for number in stored_sample[stored_rows].tolist()]
    meets &= partner >= 0
    is_equal = meets & same_values(mine[0][partner], theirs[0])
    is_equal &= mine[1][partner] == theirs[1]
    same_quality = arriving["quality"].to_numpy()[partner] == versions["quality"].to_numpy()
    is_equal &= same_quality | may_be_gap_code(theirs[0])  # its quality varies with its neighbours
    known, current, on_record, other_kind = np.zeros((4, len(time)), bool)
    known[partner[meets]] = True
    current[partner[is_equal & is_current]] = True
    on_record[partner[is_equal]] = True
    import_id = np.zeros(len(time), np.int32)
    import_id[partner[meets & is_current]] = theirs[2][meets & is_current]
    is_dated = arriving["date_only"].to_numpy()
    other_kind[partner[meets & is_current & (is_dated[partner] != versions["date_only"].to_numpy())]] = True
    masks = ~known, known & ~on_record, on_record & ~current, is_alone, is_unclear, other_kind & ~on_record
    overlaps = _periods(versions["time"][is_current], is_equal[is_current])
    return Comparison(*masks, import_id, sample, free_sample, overlaps)


def _crowded_times(time: np.ndarray, stored_time: np.ndarray, is_current: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """Yield the rows on either side for each shared time at which one side has several samples."""
    crowded = [times[1:][times[1:] == times[:-1]] for times in (time, stored_time[is_current])]
    for moment in np.union1d(*crowded).tolist():
        rows, stored_rows = (slice(*times.searchsorted([moment, moment + 1]).tolist()) for times in (time, stored_time))
        if rows.start < rows.stop and stored_rows.start < stored_rows.stop:
            yield rows, stored_rows


def _results(columns: list[np.ndarray], rows: slice) -> list[_Result]:
    return [_Result(*row) for row in zip(*(column[rows].tolist() for column in columns), strict=True)]


def _number_samples(
    arriving: list[_Result], stored: dict[int, list[_Result]], same_file: Collection[int]
) -> tuple[list[int], list[int], list[bool]]:
    """Give one time's results their `sample`, `free_sample` and `is_unclear`. They match by value, in any order."""
    unmet = sorted(stored, key=lambda number: len(stored[number]))  # a corrected sample waits for its old value
    numbers: dict[int, int] = {}

    def meet(row: int, number: int) -> None:
        numbers[row] = number
        unmet.remove(number)

    for versions in (slice(-1, None), slice(None)):  # the values that count, and then those they replaced
        for row, result in enumerate(arriving):
            equal = [number for number in unmet if any(map(result.equals, stored[number][versions]))]
            if equal and row not in numbers:
                meet(row, equal[0])
    differing = [row for row in range(len(arriving)) if row not in numbers]
    own = [number for number in unmet if stored[number][-1].import_id in same_file]
    is_unclear = len(unmet) > len(differing) != len(own)
    free = dict(zip(differing, (number for number in range(SAMPLES_PER_TIME) if number not in stored), strict=False))
    pairs = [
        (
            number not in own,
            -stored[number][-1].import_id,
            abs(arriving[row].value - stored[number][-1].value),
            row,
            number,
        )
        for row in differing
        for number in unmet
    ]
    for *_, row, number in sorted(pairs):
        if row not in numbers and number in unmet:
            meet(row, number)
    rows = range(len(arriving))
    return (
        [numbers[row] if row in numbers else free[row] for row in rows],
        [free.get(row, 0) for row in rows],
        [is_unclear and row in differing for row in rows],
    )


def _periods(time: pd.Series, holds: np.ndarray) -> pd.DataFrame:
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False))
    return pd.DataFrame({"earliest": time.array[edges[::2]], "latest": time.array[edges[1::2] - 1]})
