"""Settles the clock that a table's times are written by.

An answer counts first, then the time's own cell, its heading, a column of zones, and last the lines above the table.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.domain.language import tr
from engine.domain.vocabulary import resource
from engine.importing.answers import Answers, bad_answer
from engine.importing.cells.calendar_words import zone_names
from engine.importing.cells.time_numbers import NO_TIME
from engine.importing.cells.time_text import SECOND, match_time
from engine.importing.cells.zone_text import StatedZone, offsets_called, own_abbreviations, read_zone, zone_within
from engine.importing.layout.lines import Line
from engine.importing.layout.role_names import bare_word, role_of
from engine.importing.notes import ImportNotes
from engine.importing.roles.fields import Field
from engine.importing.roles.time_fields import TimeFields
from engine.importing.times.written import WrittenTimes
from engine.importing.times.zones import CLOCK, LOCAL, STANDARD, follows_clock_change, localise_if_clear

# Remembers that the answer about the clock was meant to overrule the offsets in the cells too.
_OVERRULES = "clock-overrules"
_SAYS_LOCAL = re.compile(r"\b(local|lokal|locale)\b|当地|本地|^$", re.IGNORECASE)


class ClockFinder:
    """Finds the offset, or the region, of one table's times."""

    def __init__(self, plant_zone: str | None, answers: Answers, notes: ImportNotes) -> None:
        self._zone, self._answers, self._notes = plant_zone, answers, notes

    def settle(self, written: WrittenTimes, fields: TimeFields, lines: list[Line], groups: np.ndarray) -> WrittenTimes:
        """Return the times with every offset that is stated, and with the region by which the others are read."""
        if answer := self._answers.known(CLOCK):
            return self._as_answered(written, answer)
        written = self._with_names_in_cells(written, fields)
        in_heading = zone_within(" ".join(found.heading.text for found in fields.fields if found is not fields.zone))
        if fields.zone and not in_heading:
            written = self._with_column(written, fields.zone)
        if not (np.isnan(written.offset) & ~written.date_only & (written.time != NO_TIME)).any():
            return written
        stated = [(in_heading, True)] if in_heading else [(_zone_of(line), line.is_sure) for line in lines]
        zones = [self._resolved(zone, {zone.text}) for zone, _ in stated if not self._is_own_name(zone)]
        if not zones:
            return written
        options = [_in_zone(written, zone) for zone in zones]
        is_sure = len({(str(zone.offset), zone.region) for zone in zones}) == 1 and any(sure for _, sure in stated)
        if self._zone is None:
            return options[0]
        is_doubtful = not is_sure or any(_names_a_region(line) for line in lines if not in_heading)
        if (is_doubtful and not all(map(self._is_plant_time, options))) or follows_clock_change(
            written, zones[0].offset, groups, self._zone
        ):
            self._ask(zones)
        return options[0]

    def _as_answered(self, written: WrittenTimes, answer: str) -> WrittenTimes:
        offset = np.where(np.isinf(written.offset), np.nan, written.offset)
        if self._answers.insists(CLOCK) or self._answers.known(_OVERRULES):
            if not np.isnan(offset).all():
                self._answers.learn(_OVERRULES, "yes")
            offset = np.full_like(offset, np.nan)
        elif (stated := offset[~np.isnan(offset)]).size and (stated != read_zone(answer).offset).any():
            self._answers.note_stated(CLOCK, agrees=False)
        if ((np.isnan(offset) | (offset == read_zone(answer).offset)) & (written.time != NO_TIME)).any():
            self._answers.note_use(CLOCK)
        written = replace(written, offset=offset)
        if answer in (LOCAL, STANDARD):
            return written
        if not (zone := read_zone(answer)).is_clear:
            raise bad_answer(CLOCK, answer, "local, standard, UTC, UTC+02:00, Europe/Paris")
        return _in_zone(written, zone)

    def _with_names_in_cells(self, written: WrittenTimes, fields: TimeFields) -> WrittenTimes:
        """Settle the names such as CST that follow the times in their own cells."""
        if not np.isinf(written.offset).any():
            return written
        column = next(
            found.cells
            for found in (fields.date, fields.clock)
            if found and np.isinf(found.cells.texts.times.offset[found.cells.codes]).any()
        )
        codes, names = pd.factorize(column.texts.by_shape(_zone_name, object))
        offsets = [self._resolved(read_zone(name), set(names) - {""}).offset if name else np.nan for name in names]
        return replace(
            written, offset=np.where(np.isinf(written.offset), np.array(offsets)[codes[column.codes]], written.offset)
        )

    def _with_column(self, written: WrittenTimes, column: Field) -> WrittenTimes:
        codes, names = column.cells.labels()
        used = {names[code] for code in np.unique(codes[written.time != NO_TIME])}
        american = (
            resource("words")["zones"]["american"] if bare_word(column.heading.name).endswith(("cd", "code")) else {}
        )
        zones = [
            StatedZone(name)
            if name not in used or self._is_own_name(zone := read_zone(name))
            else self._resolved(replace(zone, offset=american[name] * 3600) if name in american else zone, used - {""})
            for name in names
        ]
        regions = {zone.region for zone in zones} - {""}
        if len(regions) > 1:
            self._ask(zones)
        offset = np.where(np.isnan(written.offset), np.array([zone.offset for zone in zones])[codes], written.offset)
        return replace(written, offset=offset, region="".join(regions))

    def _is_own_name(self, zone: StatedZone) -> bool:
        """Tell whether words such as "Local" or "Central European Time" name the plant's own time.

        A plant that is kept in UTC has no name to compare them with, so it takes the times as written, and says so.
        """
        if zone.is_clear or re.fullmatch(r"[A-Z]{3,4}", zone.text):
            return False
        if _SAYS_LOCAL.search(zone.text) or self._zone is None:
            return True
        if self._zone == "UTC":
            self._notes.zones_not_applied[zone.text] = None
            return True
        return zone.text.casefold() in zone_names(self._zone)

    def _resolved(self, zone: StatedZone, beside: set[str]) -> StatedZone:
        """Give a name such as CST the offset that it has in the plant's zone, or beside the table's other names."""
        if self._zone is None:
            return zone
        if zone.text in (own := own_abbreviations(self._zone)):
            return replace(zone, offset=own[zone.text])
        if zone.is_clear:
            return zone
        if len(offsets := offsets_called(zone.text, beside)) != 1:
            self._ask([zone, *(StatedZone(zone.text, offset) for offset in sorted(offsets))])
        return replace(zone, offset=offsets.pop())

    def _is_plant_time(self, written: WrittenTimes) -> bool:
        assert self._zone is not None
        time, offset = (array[written.time != NO_TIME] for array in (written.time, written.offset))
        if written.region:
            return written.region == self._zone
        return bool((localise_if_clear(time, self._zone) == time - offset.astype(np.int64) * SECOND).all())

    def _ask(self, zones: list[StatedZone]) -> None:
        question = tr(
            'It mentions "{stated}", which leaves its clock open. Are its times those of the plant ({zone}), or of '
            "another zone?",
            stated=", ".join(dict.fromkeys(zone.text for zone in zones if zone.text)),
            zone=self._zone,
        )
        others = [zone.region or _offset_text(zone.offset) for zone in zones if zone.is_clear]
        self._answers.ask(CLOCK, question, tuple(dict.fromkeys((LOCAL, *(others or [STANDARD, "UTC"])))), free=True)


def _zone_of(line: Line) -> StatedZone:
    """Return a line's zone. In "Local (UTC+1)" or "UTC offset: -5", it is the offset that counts."""
    own = read_zone(line.value)
    return own if own.is_clear or role_of(line.label) else zone_within(line.text) or own


def _names_a_region(line: Line) -> bool:
    """Tell whether a zone is written as Windows does, "(UTC+01:00) Amsterdam", where the offset is only winter's."""
    return bool(re.match(r"\((UTC|GMT)[^)]*\) ?[^\W\d]", line.value)) and "Coordinated" not in line.value


def _in_zone(written: WrittenTimes, zone: StatedZone) -> WrittenTimes:
    return replace(written, offset=np.where(np.isnan(written.offset), zone.offset, written.offset), region=zone.region)


def _zone_name(text: str) -> str:
    match = match_time(text)
    return (match.groupdict().get("zone") or "").upper() if match else ""


def _offset_text(offset: float) -> str:
    hours, minutes = divmod(int(abs(offset)) // 60, 60)
    return f"UTC{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}" if offset else "UTC"
