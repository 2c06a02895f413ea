"""Arranges cells that were copied from a spreadsheet as rows of a lab sheet."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.domain.errors import ClearwellError, NeedsAnswerError, Question
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.tag_units import FullUnit, unit_of
from engine.domain.quantities.units import split_unit

MOST_CELLS = 5_000  # a judgement: a year of a dozen tags, which is far more than a sheet takes
DAY_FIRST, MONTH_FIRST = "dmy", "mdy"

_DATE = re.compile(
    r"([0-9]{1,4})[-/.年] ?([0-9]{1,2})[-/.月] ?([0-9]{1,4})日?"
    r"(?:[ T]+([0-9]{1,2})(:[0-9]{2}(?::[0-9]{2})?) ?([ap]m)?)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Pasted:
    rows: list[list[str]]
    """The results, with a row for each sampling."""
    sampled: list[str] | None
    """Each row's date or time, if those were copied too."""
    tags: list[Tag] | None
    """Each column's tag, if the headings were copied too."""


def read_pasted(text: str, tags: Sequence[Tag], date_order: str = "") -> Pasted:
    """Read tab-separated cells, with or without their dates and headings. The dates may run down or across.

    Raise `NeedsAnswerError` if the dates could be day first or month first, and no `date_order` is given.
    """
    rows = _cells(text)
    if sum(map(_is_date, rows[0][1:])) > sum(_is_date(row[0]) for row in rows):
        rows = [list(column) for column in zip(*rows, strict=True)]
    first = int(any(_is_date(row[0]) for row in rows))
    has_headings = not _is_date(rows[0][0]) if first else any(_tag_named(cell, tags) for cell in rows[0])
    headings = rows.pop(0)[first:] if has_headings else None
    results, sampled = (
        [row[first:] for row in rows],
        _iso_dates([row[0] for row in rows], date_order) if first else None,
    )
    if headings is None:
        return Pasted(results, sampled, None)
    used = [at for at, heading in enumerate(headings) if any(row[at] for row in results)]
    columns = [_column(headings[at], tags) for at in used]
    if len({tag for tag, _ in columns}) < len(columns):
        raise ClearwellError(tr("Two pasted columns are of the same tag. Put a second sample in a row of its own."))
    cells = [
        [row[at] and f"{row[at]} {unit}".strip() for at, (_, unit) in zip(used, columns, strict=True)]
        for row in results
    ]
    return Pasted(cells, sampled, [tag for tag, _ in columns])


def _cells(text: str) -> list[list[str]]:
    if text.count("\t") + text.count("\n") > MOST_CELLS or len(text) > 25 * MOST_CELLS:
        raise ClearwellError(tr("That is too much for a lab sheet. Save it as a file, and import that."))
    rows = [[cell.strip() for cell in row] for row in csv.reader(io.StringIO(text, None), delimiter="\t")] or [[]]
    width = max(1, *map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def _is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def _tag_named(heading: str, tags: Sequence[Tag]) -> Tag | None:
    names = [name.casefold() for name in (heading, split_unit(heading)[0])]
    for known_as in (lambda tag: (tag.name, tag.label), lambda tag: tag.imported_as):
        for name in names:
            if len(found := [tag for tag in tags if name in map(str.casefold, known_as(tag))]) == 1:
                return found[0]
    return None


def _column(heading: str, tags: Sequence[Tag]) -> tuple[Tag, str]:
    """Return a heading's tag, and its unit if that is not the tag's own."""
    if (tag := _tag_named(heading, tags)) is None:
        raise ClearwellError(
            tr('No tag is called "{name}". Add it as a new tag first, or paste without the headings.', name=heading)
        )
    unit = split_unit(heading)[1]
    return tag, "" if unit in ("", tag.unit) or FullUnit.read(unit) == unit_of(tag) else unit


def _iso_dates(cells: Sequence[str], order: str) -> list[str]:
    """Rewrite dates with the year first. What is no date stays as it is, to be put right in the sheet."""
    found = [_DATE.fullmatch(cell) for cell in cells]
    unclear = [date for date in found if date and len(date[1]) < 4 and int(date[1]) != int(date[2])]
    proven = {
        DAY_FIRST if int(date[1]) > 12 else MONTH_FIRST for date in unclear if max(map(int, date.group(1, 2))) > 12
    }
    order = order or (proven.pop() if len(proven) == 1 else "")
    if unclear and not order:
        question = tr("In the date {date}, which comes first?", date=unclear[0][0])
        raise NeedsAnswerError(Question("date-order", question, (DAY_FIRST, MONTH_FIRST)))
    return [_iso(date, order) if date else cell for cell, date in zip(cells, found, strict=True)]


def _iso(date: re.Match[str], order: str) -> str:
    year, month, day = map(
        int, date.group(*(1, 2, 3) if len(date[1]) == 4 else (3, 1, 2) if order == MONTH_FIRST else (3, 2, 1))
    )
    written = f"{year + 2000 * (year < 100)}-{month:02}-{day:02}"
    if not date[4]:
        return written
    hour = int(date[4]) % 12 + 12 * (date[6].lower() == "pm") if date[6] else int(date[4])
    return f"{written} {hour:02}{date[5]}"
