"""Reads delimited text as one sheet: finds its separator, and refuses text that is damaged."""

import csv
import re

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.importing.cells.sheet import Sheet
from engine.importing.cells.texts import CellKind, kind_of
from engine.importing.formats.csv_columns import read_columns

_SEPARATORS = ("\t", ";", ",", "|")
# A power cut leaves whole disk blocks of zero bytes. Under 16 of them are taken for a logger's padding, by judgement.
_POWER_CUT = re.compile(r'\0(?<=[^\0\r\n]\0)\0{15,}(?=[^\0\r\n\t;,|"])')
# How much of a file's start shows its separator, and how much of its end shows a half-written line.
# Both are judgements: 300 lines reach well past the longest preambles that loggers write, of about 80.
_SAMPLE_LENGTH = 200_000
_SAMPLE_LINES = 300
# What a whole cell counts for a separator. A date counts most, since a wrong separator still cuts out numbers.
_EVIDENCE = {CellKind.DATE: 3, CellKind.CLOCK: 1, CellKind.NUMBER: 1}


def read_delimited(text: str, progress: Progress) -> Sheet:
    """Read text of any size, with any kind of line end."""
    text = _without_zero_bytes(text.removesuffix("\x1a"))
    if "\r" in text:
        text = re.sub(r"\r(?!\n)", "\n", text)  # pandas miscounts the rows after a lone carriage return
    separator = _find_separator(text[:_SAMPLE_LENGTH].splitlines()[:_SAMPLE_LINES])
    _check_last_line(text, separator)
    sheet = Sheet("", read_columns(text, separator, progress), separator=separator)
    if '"' in text:
        _check_quotes_close(sheet)
    return sheet


def _without_zero_bytes(text: str) -> str:
    """Drop zero bytes. Where a power cut broke a cell off, end its row and spoil the cell, so that it is no number."""
    return _POWER_CUT.sub("?\n", text).replace("\0", "") if "\0" in text else text


def _find_separator(lines: list[str]) -> str:
    """Find the separator that cuts out the most whole dates and numbers. A decimal comma leaves broken ones behind."""
    if lines and (stated := re.fullmatch(r'"?sep=([^\w"])"?\W*', lines[0])):
        return stated[1]

    def evidence(separator: str) -> int:
        rows = (_split(line[:400], separator) for line in lines[:: 1 + len(lines) // 60] + lines[-3:])
        return sum(_EVIDENCE.get(kind_of(" ".join(cell.split())), 0) for row in rows if len(row) > 1 for cell in row)

    best = max(_SEPARATORS, key=evidence)
    return best if evidence(best) or not evidence(" ") else " "


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)) or [""]


def _check_last_line(text: str, separator: str) -> None:
    """Refuse a file whose last line has no line end and breaks off within the pattern of the lines before it."""
    lines = text[-_SAMPLE_LENGTH:].split("\n")[-6:]
    if len(lines) < 4 or not lines[-1].strip():
        return
    *earlier, last = (_split(line, separator) for line in lines[1:])
    widths = set(map(len, earlier))
    starts = [re.sub(r"\d", "9", row[0]) for row in (last, *earlier)]
    is_alike = any(start.startswith(starts[0]) for start in starts[1:])
    if len(widths) == 1 and is_alike and (len(last) < widths.pop() or lines[-1].count('"') % 2):
        raise ClearwellError(
            tr("Its last line stops short, so it is only half written. Wait for the export to finish, or repeat it.")
        )


def _check_quotes_close(sheet: Sheet) -> None:
    """Refuse a file in which a stray quotation mark has drawn rows of readings into one cell."""
    swallowed_row = re.compile(rf'\n[^\n]*\d"?{re.escape(sheet.separator)}"?[-+]?\d')
    for column in sheet.columns:
        texts = column.texts.at(np.flatnonzero(column.texts.kinds == CellKind.TEXT.value))
        if swallowed_row.search("\0".join(texts)) or max(map(len, texts), default=0) > csv.field_size_limit():
            raise ClearwellError(
                tr("A cell in it never ends, as after a quotation mark that is not closed. Export it again.")
            )
