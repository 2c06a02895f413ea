"""What each of a table's columns is for.

A wide table has several measures and no labels; a long one has one measure, and labels that say which tag a row is
of. Both are the same thing here. A table with a time column for each tag is several of them side by side.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.importing.cells import Column, Kind, Sheet, column_letters
from engine.importing.header import Heading
from engine.importing.numeric_times import NO_TIME, times_from_numbers
from engine.importing.parameters import recognise_parameter, recognise_place
from engine.importing.roles import CALENDAR_ROLES, FLAG_ROLES, TIME_ROLES, Role, bare_word, role_of
from engine.importing.tables import Table
from engine.importing.time_text import month_number
from engine.importing.units import looks_like_unit
from engine.importing.vocabulary import is_word, resource

_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Field:
    """One column of a table, without its header."""

    sheet: Sheet
    at: int
    first_row: int
    heading: Heading
    cells: Column
    counts: np.ndarray
    """Of each `Kind` of cell."""

    @property
    def filled(self) -> int:
        return int(self.counts[1:].sum())

    @property
    def title(self) -> str:
        return self.heading.name or column_letters(self.at)

    def is_mostly(self, *kinds: Kind) -> bool:
        return 2 * int(self.counts[list(kinds)].sum()) > self.filled

    def words(self) -> list[str]:
        """Some of its distinct texts that are neither numbers nor times."""
        if not self.counts[Kind.TEXT]:
            return []
        codes = np.unique(self.cells.codes[self.cells.kinds == Kind.TEXT.value][:_SAMPLE])
        return [text for text in self.cells.texts.values[codes[:200]] if text not in self.heading.parts]


@dataclass
class TimeFields:
    date: Field | None = None
    """Dates, with or without a time of day, as text or as numbers."""
    clock: Field | None = None
    zone: Field | None = None
    parts: dict[Role, Field] = field(default_factory=dict)
    witness: Field | None = None
    """The same times as numbers, which settle the order of day and month."""

    @property
    def fields(self) -> list[Field]:
        return [found for found in (self.date, *self.parts.values(), self.clock, self.zone) if found]

    def take(self, rows: np.ndarray) -> "TimeFields":
        """Some rows of times that stand in one column."""
        date, witness = (found and replace(found, cells=found.cells.take(rows)) for found in (self.date, self.witness))
        return TimeFields(date=date, witness=witness)


@dataclass
class Layout:
    time: TimeFields
    measures: list[Field] = field(default_factory=list)
    by_role: dict[Role, list[Field]] = field(default_factory=dict)
    """The other columns. Under `Role.NONE` are columns of text whose heading is not known."""
    unheaded: list[Field] = field(default_factory=list)

    def having(self, *roles: Role) -> list[Field]:
        return sorted((found for role in roles for found in self.by_role.get(role, ())), key=lambda found: found.at)


def find_layouts(table: Table, time_column: int | None) -> list[Layout]:
    fields = _fields(table)
    if any(found.at == time_column for found in fields):
        fields = [f for f in fields if f.at == time_column or not _holds_dates(f)]
        fields = [
            replace(f, heading=replace(f.heading, parts=("time", *f.heading.parts, "time")))
            if f.at == time_column
            else f
            for f in fields
        ]
    layouts = [_layout(group) for group in _side_by_side(fields)]
    if any(
        len(layout.measures) > 1 and all(month_number(m.heading.name) for m in layout.measures) for layout in layouts
    ):
        raise ClearwellError(tr("Its columns are months. Put the readings one under another, each with its date."))
    return [layout for layout in layouts if layout.time.fields and layout.measures]


def _fields(table: Table) -> list[Field]:
    kinds = table.sheet.kinds[:, table.start : table.stop]
    # Footers and notes would otherwise outvote the few cells of a sparse column.
    if kinds.shape[1] < _SAMPLE:
        is_dated = np.isin(kinds, (Kind.DATE, Kind.CLOCK)).any(axis=0)
        kinds = kinds[:, is_dated] if 2 * is_dated.sum() > kinds.any(axis=0).sum() else kinds
    return [
        Field(
            table.sheet,
            at,
            table.start,
            heading,
            column.take(slice(table.start, table.stop)),
            np.array([np.count_nonzero(kinds[at] == kind.value) for kind in Kind]),
        )
        for at, (heading, column) in enumerate(zip(table.header.headings, table.sheet.columns, strict=True))
    ]


def _holds_dates(found: Field) -> bool:
    if found.heading.role == Role.OTHER_DATE:
        return False
    return (
        found.is_mostly(Kind.DATE)
        or (found.counts[Kind.DATE] > found.counts[Kind.NUMBER] and found.heading.role in TIME_ROLES)
        or _holds_counts(found)
    )


def _holds_counts(found: Field) -> bool:
    if found.heading.role not in (*TIME_ROLES, Role.DAY) or not found.is_mostly(Kind.NUMBER):
        return False
    return bool(
        (times_from_numbers(found.cells.take(slice(1000)).plain_numbers(), found.heading.text)[0] != NO_TIME).any()
    )


def _side_by_side(fields: list[Field]) -> list[list[Field]]:
    """A further column of dates starts a new table, unless its heading gives it another job."""
    groups: list[list[Field]] = [[]]
    for found in fields:
        group = groups[-1]
        if _holds_dates(found) and any(map(_holds_dates, group)) and any(map(_is_measure, fields[found.at + 1 :])):
            first = next(filter(_holds_dates, group))
            is_alike = found.heading.role in (first.heading.role, Role.NONE) or not first.heading.role
            if is_alike and any(_is_measure(other) for other in group if other.at > first.at):
                # Columns such as "Tag" that stand before each table's times go with them.
                carried = first.at - group[0].at
                repeats = carried and [f.heading for f in group[-carried:]] == [f.heading for f in group[:carried]]
                groups[-1:] = [group[:-carried], group[-carried:]] if repeats else [group, []]
        groups[-1].append(found)
    return groups


def _layout(fields: list[Field]) -> Layout:
    layout = Layout(_time_fields(fields))
    is_long = any(_role(found) == Role.TAG for found in fields)
    for found in fields:
        if found in layout.time.fields or _holds_dates(found) or not (found.filled or found.heading.name):
            continue
        role = _role(found)
        if role == Role.STATUS and not is_long and _is_own_signal(found):
            role = Role.NONE
        if found.sheet.turned and layout.time.fields and found.at < layout.time.fields[0].at:
            if found.heading.name and (role or found.is_mostly(Kind.TEXT)):
                layout.by_role.setdefault(role, []).append(found)
        elif role in (Role.NONE, Role.VALUE) and _holds_results(found):
            (layout.measures if found.heading.name else layout.unheaded).append(found)
        elif found.filled:
            layout.by_role.setdefault(role, []).append(found)
    results = [measure for measure in layout.measures if measure.heading.role == Role.VALUE]
    if is_long and results:
        layout.by_role.setdefault(Role.IGNORED, []).extend(set(layout.measures) - set(_complementary(results)))
        layout.measures = _complementary(results)
    return layout


def _complementary(results: list[Field]) -> list[Field]:
    """The first column of results, and any that is filled only where that is not, as with intvalue and floatvalue."""
    first = results[0].cells.kinds == Kind.NUMBER
    return [results[0], *(other for other in results[1:] if not (first & (other.cells.kinds == Kind.NUMBER)).any())]


def _time_fields(fields: list[Field]) -> TimeFields:
    def rank(found: Field) -> tuple[bool, bool, bool, bool]:
        """Sampling before analysis, and the end of a period before its start, when its value was not yet known."""
        role, is_end = found.heading.role, bare_word(found.heading.name).startswith(("end", "结束"))
        is_whole = found.filled == most_filled
        return (
            role == Role.LATER_DATE,
            role != Role.SAMPLING_DATE,
            not (is_end and is_whole),
            not found.is_mostly(Kind.DATE),
        )

    dates = list(filter(_holds_dates, fields))
    most_filled = max((found.filled for found in dates), default=0)
    dates.sort(key=rank)
    time = TimeFields(date=dates[0] if dates else None)
    time.witness = next(
        (found for found in dates[1:] if rank(found)[:2] == rank(dates[0])[:2] and _holds_counts(found)), None
    )
    for found in fields:
        role = found.heading.role
        is_later = role == Role.OTHER_DATE or (role == Role.LATER_DATE and not (dates and rank(dates[0])[0]))
        if found in dates or is_later or not found.filled:
            continue
        if found.is_mostly(Kind.CLOCK) or (role in TIME_ROLES and dates and _may_hold_clocks(found)):
            gap = found.at - time.date.at if time.date else 0
            if gap == 1 or (time.clock is None and (role or abs(gap) <= 1)):
                time.clock = found
        elif role == Role.ZONE:
            time.zone = found
        elif role in CALENDAR_ROLES:
            time.parts.setdefault(role, found)
        elif role in TIME_ROLES and found.is_mostly(Kind.NUMBER):
            is_first = not (dates or Role.DAY in time.parts)
            time.parts.setdefault(Role.DAY if is_first and _says_date(found) else Role.HOUR, found)
    return time


def _may_hold_clocks(found: Field) -> bool:
    """Times of day that cannot be read must stop the row, and not leave it with a bare date."""
    return bool(found.counts[Kind.CLOCK]) or any(word[0].isdigit() for word in found.words())


def _says_date(found: Field) -> bool:
    return any(word in found.heading.name.lower() for word in ("dat", "日"))


def _role(found: Field) -> Role:
    """By its heading where its cells bear that out, and otherwise by its cells."""
    role, words = found.heading.role, found.words()
    if role == Role.NONE and found.heading.name.startswith("F_") and found.is_mostly(Kind.TEXT):
        return Role.QUALITY
    if role == Role.SAMPLE_TYPE and words and _share(words, recognise_place) > 0.5:
        return Role.SITE
    if role in (Role.TAG, Role.SITE, Role.UNIT, Role.SAMPLE, Role.QUALITY) and not words:
        numbers = found.cells.take(slice(_SAMPLE)).plain_numbers()
        return Role.NONE if (numbers % 1 > 0).any() else role
    if role in (Role.TAG, Role.NONE) and found.sheet.turned and any(role_of(word) == Role.VALUE for word in words):
        return Role.IGNORED  # "Result" over each sample
    if role == Role.UNIT and not any(map(looks_like_unit, words)) and found.heading.name.lower() == "unit":
        return Role.SITE if any(word[-1].isdigit() for word in words) else role
    if role in (Role.IGNORED, Role.NONE) and words and found.is_mostly(Kind.TEXT):
        marks = resource("quality")["words"]
        if any(word[0] in "<>" for word in words) and set(words) <= {"=", "ND", *marks["below"], *marks["above"]}:
            return Role.QUALIFIER
        if role == Role.NONE and not any(is_word("state", word) for word in words):
            return _role_by_words(words)
    return role


def _role_by_words(words: list[str]) -> Role:
    short = [word if len(word.split()) <= 4 else "" for word in words]
    if _share(short, looks_like_unit) > 0.5 and any("/" in word for word in words):
        return Role.UNIT
    if _share(short, recognise_parameter) >= 0.5:
        return Role.TAG
    return Role.SITE if _share(short, recognise_place) > 0.5 else Role.NONE


def _share(words: list[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(word)) for word in words) / len(words)


def _is_own_signal(found: Field) -> bool:
    """ "Pump status" with 0 and 1 is a tag; "Status" or "TN status" speaks of other columns."""
    name = found.heading.name
    return (
        found.is_mostly(Kind.NUMBER)
        and role_of(name) == Role.STATUS
        and not recognise_parameter(name)
        and name.lower() != "status"
    )


def _is_measure(found: Field) -> bool:
    return found.heading.role in (Role.NONE, Role.VALUE) and found.counts[Kind.NUMBER] > 0


def _holds_results(found: Field) -> bool:
    """Numbers among states, but not the odd number among comments."""
    heading = found.heading
    is_expected = bool(heading.unit or heading.role == Role.VALUE or recognise_parameter(heading.name))
    if found.counts[Kind.NUMBER]:
        return is_expected or found.counts[Kind.NUMBER] >= len(found.words())
    return heading.role not in FLAG_ROLES and (is_expected or not found.filled)
