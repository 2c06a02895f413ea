"""Telling that two files have the same layout."""

import hashlib
import re

from engine.domain.imports import Source
from engine.domain.vocabulary import squeezed
from engine.importing.cells.sheet import Sheet
from engine.importing.layout.tables import Table
from engine.importing.layout.titles import without_period

_FIRST_ROWS = 3


def source_of(sheets: list[Sheet], tables: list[Table], file_stem: str) -> Source:
    """By the headings, whatever their order; where none were found, by the words of the first rows."""
    words = {squeezed(heading.name) for table in tables for heading in table.header.headings} or {
        re.sub(r"\d", "", squeezed(cell))
        for sheet in sheets
        for row in range(min(_FIRST_ROWS, sheet.height))
        for cell in sheet.row(row)
    }
    key = hashlib.sha256("\n".join(sorted(words - {""})).encode()).hexdigest()[:16]
    return Source(key, without_period(file_stem) or file_stem)
