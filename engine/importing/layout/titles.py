"""Reads a table's month, site or place from the lines above it or from its sheet's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.domain.vocabulary import is_word, words_of
from engine.importing.cells.time_text import month_number
from engine.importing.layout.roles import ColumnRole, role_of

_YEAR = r"(?<!\d)((?:19|20)\d\d)(?!\d)"
_YEAR_FIRST = re.compile(rf"{_YEAR} ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)|(?<!\d)(20\d\d)([01]\d)([0-3]\d)(?!\d)")
_YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}")
_NUMBERED_MONTH = re.compile(
    rf"{_YEAR} ?[-/._] ?(\d\d?)(?!\d)|(?<!\d)(\d\d?)(?: ?月(?: ?(\d\d?) ?日)?|[-/.]{_YEAR})|"
    r"(?<!\d)(20\d\d)([01]\d)(?!\d)"
)
_NAMED_MONTH = re.compile(r"(?:\b(\d\d?)(?:st|nd|rd|th)? )?([^\W\d]+)(?=(?: ?(\d\d?)\b)?)")
# A lone year is kept straight after capitals, as in AIT_2001.
_PERIOD_IN_NAME = re.compile(
    rf"{_YEAR}([-/._T ]?\d\d?)+(?!\d)|(?<![A-Z])(?<![A-Z][-_]){_YEAR}年?|"
    rf"(?<!\d)20\d{{4,12}}(_\d{{4,6}})?|\d+ ?[月日]份?|\(\d+\)"
)
_KEY_AND_VALUE = re.compile(r"[:：=]")
_NOT_THE_PERIOD = re.compile(r"(print|creat|generat|export|submit|revis|permit|打印|导出|填报|制表).*", re.IGNORECASE)
_VAGUE_KEYS = ("name", "source", "description", "stream", "test", "analysis")
# A line of up to this many words may be a caption such as "Final effluent". It is a judgement.
_SHORT_WORDS = 4


@dataclass(frozen=True)
class TitleDate:
    """Holds the date that a title gives. A part that is not known is 0."""

    year: int = 0
    month: int = 0
    day: int = 0


@dataclass(frozen=True)
class Title:
    period: TitleDate = TitleDate()
    site: str = ""
    tag: str = ""
    caption: str = ""
    """The last short line, such as "Final effluent"."""

    def after(self, earlier: "Title") -> "Title":
        """Carry the site and the year on from the table before, where this title leaves them out."""
        period = replace(self.period, year=self.period.year or earlier.period.year)
        return replace(self, period=period, site=self.site or earlier.site)

    def on_sheet(self, name: str) -> "Title":
        """Take the date from the sheet's name first, since a title is often copied unchanged from last month's."""
        own, named = self.period, read_period([name])
        if named.month and own.month and named.month != own.month:
            return replace(self, period=named)
        return replace(self, period=TitleDate(named.year or own.year, named.month or own.month, own.day or named.day))


def read_title(rows: list[list[str]]) -> Title:
    lines = [[cell[:200] for cell in dict.fromkeys(row) if cell] for row in rows]
    stated = {role_of(key): value for cells in lines for key, value in _pairs(cells) if key.lower() not in _VAGUE_KEYS}
    period = read_period([_NOT_THE_PERIOD.sub("", " ".join(cells[:20])) for cells in lines])
    if not period.month and re.fullmatch(r"0?[1-9]|1[0-2]", stated.get(ColumnRole.MONTH, "")):
        period = replace(period, month=int(stated[ColumnRole.MONTH]))
    alone = [without_period(cells[0]) for cells in lines if len(cells) == 1 and not _KEY_AND_VALUE.search(cells[0])]
    captions = [line for line in alone if 0 < len(line.split()) <= _SHORT_WORDS]
    return Title(period, stated.get(ColumnRole.SITE, ""), stated.get(ColumnRole.TAG, ""), "".join(captions[-1:]))


def read_period(texts: list[str]) -> TitleDate:
    """Return what all the dates in the texts have in common: 01/03/2025 to 31/03/2025 is March 2025."""
    years = {int(year) for text in texts for year in re.findall(_YEAR, text)}
    mentions = [mention for text in texts for mention in _dates_in(text)]
    years |= {one.year for mention in mentions for one in mention if one.year}
    months = set.intersection(*({one.month for one in mention} for mention in mentions)) if mentions else set()
    month = _only(months)
    days = {one.day for mention in mentions for one in mention if one.month == month and one.day}
    return TitleDate(_only(years), month, _only(days))


def without_period(name: str) -> str:
    """Remove months, years and words such as "Sheet" from a name, which often leaves nothing."""
    name = re.sub(_PERIOD_IN_NAME, " ", name)
    words = [word for word in re.split(r"[\s_,]+|(?<=[a-zA-Z])-|-(?=[a-zA-Z])", name) if word.strip("-–.")]
    stems = [re.sub(r"[\d\W]", "", word) for word in words]
    if all(month_number(stem) or is_word("generic_sheet", stem) for stem in stems):
        return ""
    kept, follows_month = [], False
    for word, stem in zip(words, stems, strict=True):
        is_generic = len(stem) > 1 and is_word("generic_sheet", stem)
        if not (month_number(stem) or is_generic or (follows_month and not stem)):
            kept.append(word)
        follows_month = bool(month_number(stem))
    return " ".join(kept)


def _pairs(cells: list[str]) -> Iterator[tuple[str, str]]:
    pieces = [piece.strip() for cell in cells for piece in _KEY_AND_VALUE.split(cell, maxsplit=1) if piece.strip()]
    return zip(pieces[::2], pieces[1::2], strict=False)


def _dates_in(text: str) -> Iterator[list[TitleDate]]:
    """Yield, for each date or month that is mentioned, the ways in which it can be read."""
    for fields in _YEAR_FIRST.findall(text):
        yield _valid(TitleDate(*(int(field) for field in fields if field)))
    for first, second, year in _YEAR_LAST.findall(text):
        yield _valid(TitleDate(int(year), int(first), int(second)), TitleDate(int(year), int(second), int(first)))
    text = _YEAR_LAST.sub("", _YEAR_FIRST.sub("", text))
    for _, after_year, alone, day, _, year, compact in _NUMBERED_MONTH.findall(text):
        if possible := _valid(TitleDate(int(year or 0), int(after_year or alone or compact), int(day or 0))):
            yield possible
    for before, word, after in _NAMED_MONTH.findall(words_of(text)):
        if month_number(word):
            yield [TitleDate(0, month_number(word), int(before or after or 0))]


def _valid(*periods: TitleDate) -> list[TitleDate]:
    return [period for period in periods if 1 <= period.month <= 12]


def _only(found: set[int]) -> int:
    return min(found) if len(found) == 1 else 0
