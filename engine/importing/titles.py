"""What the lines above a table, or a sheet's name, say about it: its month, its site, its place."""

import re
from dataclasses import dataclass

from engine.importing.parameters import recognise_place
from engine.importing.roles import Role, role_of
from engine.importing.time_text import month_number
from engine.importing.vocabulary import is_word, words_of

_YEAR = r"(?<!\d)((?:19|20)\d\d)(?!\d)"
_FULL_DATE = re.compile(rf"{_YEAR} ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)|(?<!\d)(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}")
_NUMBERED_MONTH = re.compile(
    rf"{_YEAR} ?[-/._] ?(\d\d?)(?!\d)|(?<!\d)(\d\d?)(?: ?月|[-/.]{_YEAR})|(?<!\d)(20\d\d)([01]\d)(?!\d)"
)
_KEY_AND_VALUE = re.compile(r"[:：=]")
_NOT_THE_PERIOD = re.compile(r"print|creat|generat|export|submit|revis|permit|打印|导出|填报|制表", re.IGNORECASE)


@dataclass(frozen=True)
class Title:
    year: int = 0
    month: int = 0
    day: int = 0
    site: str = ""
    tag: str = ""
    place: str = ""
    """A short title that names a place, such as "Final effluent"."""

    def or_else(self, other: "Title") -> "Title":
        """The site and the year carry on from one table to the next, unlike the rest."""
        return Title(self.year or other.year, self.month, self.day, self.site or other.site, self.tag, self.place)


def read_title(rows: list[list[str]]) -> Title:
    lines = [list(dict.fromkeys(filter(None, row))) for row in rows]
    stated: dict[Role, str] = {}
    for cells in lines:
        pieces = [
            piece.strip() for cell in cells for piece in _KEY_AND_VALUE.split(cell[:200], maxsplit=1) if piece.strip()
        ]
        stated |= {
            role_of(key): value
            for key, value in zip(pieces[::2], pieces[1::2], strict=False)
            if key.lower() not in ("name", "source", "description")
        }
    texts = [" ".join(cells)[:300] for cells in lines]
    year, month, day = read_period([text for text in texts if not _NOT_THE_PERIOD.search(text)])
    if not month and stated.get(Role.MONTH, "").isdecimal():
        month = int(stated[Role.MONTH][:2])
    places = [without_period(cells[0]) for cells in lines if len(cells) == 1 and recognise_place(cells[0][:300])]
    short = [place for place in places if len(place.split()) <= 4 and not _KEY_AND_VALUE.search(place)]
    return Title(year, month, day, stated.get(Role.SITE, ""), stated.get(Role.TAG, ""), "".join(short[-1:]))


def read_period(texts: list[str]) -> tuple[int, int, int]:
    """Year, month and day, each 0 unless the texts agree on one."""
    years, months, days = set(), set(), set()
    for text in texts:
        years |= set(map(int, re.findall(_YEAR, text)))
        for _, month, day, first, second, _ in _FULL_DATE.findall(text):
            low, high = sorted(map(int, (first, second))) if first else (int(month), int(day))
            months |= {low} if not first or high > 12 else {low, high}
            days |= {high} if not first or high > 12 else {low, high}
        text = _FULL_DATE.sub("", text)
        for _, after_year, alone, _, compact_year, compact in _NUMBERED_MONTH.findall(text):
            months.add(int(after_year or alone or compact))
            years |= {int(compact_year)} if compact_year else set()
        for before, word, after in re.findall(r"(?:\b(\d\d?)\w{0,2} )?([^\W\d]+)(?=(?: ?(\d\d?)\b)?)", words_of(text)):
            if month_number(word):
                months.add(month_number(word))
                days |= {int(before or after)} if before or after else set()
    year, month, day = (found.pop() if len(found) == 1 else 0 for found in (years, months, days))
    return year, month if month <= 12 else 0, day


def without_period(name: str) -> str:
    """What is left of a sheet's name besides months, years and words such as "Sheet": often nothing."""
    name = re.sub(rf"{_YEAR}([-/._]?\d\d?(?!\d))*年?|\d+ ?[月日]份?|\(\d+\)", " ", name)
    words = [word for word in re.split(r"[\s_,]+|(?<=[a-zA-Z])-|-(?=[a-zA-Z])", name) if word.strip("-–.")]
    stems = [re.sub(r"[\d\W]", "", word) for word in words]
    if all(month_number(stem) or is_word("generic_sheet", stem) for stem in stems):
        return ""
    is_period = [bool(month_number(stem)) for stem in stems]
    return " ".join(
        word
        for at, (word, stem) in enumerate(zip(words, stems, strict=True))
        if not is_period[at]
        and not (at and is_period[at - 1] and not stem)
        and not (len(stem) > 1 and is_word("generic_sheet", stem))
    )
