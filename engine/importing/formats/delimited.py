"""One sheet from delimited text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.cells.sheet import Sheet
from engine.importing.cells.texts import CellKind, kind_of
from engine.importing.formats.bulk_text import read_in_bulk

_SEPARATORS = ("\t", ";", ",", "|")
_HEAD_ROWS = 300
_SMALL_BYTES = 200_000
_HOLE = re.compile(rb'\0(?<=[^\0\r\n]\0)\0{15,}(?=[^\0\r\n\t;,|"])')
_EVIDENCE = {CellKind.DATE: 3, CellKind.CLOCK: 1, CellKind.NUMBER: 1}


def read_delimited(data: bytes, progress: Progress) -> Sheet:
    if b"\n" not in data[:_SMALL_BYTES]:
        data = data.replace(b"\r", b"\n")
    data = _without_zero_bytes(data.removesuffix(b"\x1a"))
    lines = data[:_SMALL_BYTES].decode(errors="ignore").splitlines()
    separator = _find_separator(lines[:_HEAD_ROWS])
    try:
        _check_last_line(data, separator)
        sheet = _read_large(data, separator, progress) if len(data) > _SMALL_BYTES else None
        sheet = sheet or _read_all(data, separator)
    except csv.Error:
        raise _open_quote() from None
    swallowed_row = re.compile(rf'\n[^\n]*\d"?{re.escape(separator)}"?[-+]?\d')
    words = (column.texts.at(np.flatnonzero(column.texts.kinds == CellKind.TEXT.value)) for column in sheet.columns)
    if b'"' in data and any(swallowed_row.search("\0".join(texts)) for texts in words):
        raise _open_quote()
    return sheet


def _without_zero_bytes(data: bytes) -> bytes:
    """A long stretch within a cell is where a power cut lost rows, so what broke off there is made no number."""
    return _HOLE.sub(b"?\n", data).replace(b"\0", b"") if b"\0" in data else data


def _find_separator(lines: list[str]) -> str:
    """The one that cuts out the most whole dates and numbers; a decimal comma leaves broken ones behind."""
    if lines and (stated := re.fullmatch(r'"?sep=([^\w"])"?\W*', lines[0])):
        return stated[1]

    def evidence(separator: str) -> int:
        rows = (next(_rows([line[:400]], separator), []) for line in lines[:: 1 + len(lines) // 60] + lines[-3:])
        return sum(_EVIDENCE.get(kind_of(cell.strip()), 0) for row in rows if len(row) > 1 for cell in row)

    best = max(_SEPARATORS, key=evidence)
    return best if evidence(best) or not evidence(" ") else " "


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _read_all(data: bytes, separator: str) -> Sheet:
    rows: list[list[str]] = []
    width = 0
    for row in _rows(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""), separator):
        rows.append(row)
        width = max(width, len(row))
        size_limits.check_cells(len(rows), width, size_limits.WORKBOOK_CELLS)
    return Sheet.of("", rows, separator=separator)


def _read_large(data: bytes, separator: str, progress: Progress) -> Sheet | None:
    head_lines: list[bytes] = []

    def lines() -> Iterator[str]:
        for line in chain.from_iterable(line.splitlines(keepends=True) for line in io.BytesIO(data)):
            head_lines.append(line)
            yield line.decode()

    head = Sheet.of("", list(islice(_rows(lines(), separator), _HEAD_ROWS)), separator=separator)
    start = sum(map(len, head_lines))
    return read_in_bulk(head, data, start, progress) if head.columns and start < len(data) else None


def _check_last_line(data: bytes, separator: str) -> None:
    """A last line with no line end that breaks off part-way through the pattern of the lines before it."""
    lines = data[-_SMALL_BYTES:].decode(errors="ignore").split("\n")[-6:]
    if len(lines) < 4 or not lines[-1].strip():
        return
    *earlier, last = (next(_rows([line.strip("\r")], separator)) or [""] for line in lines[1:])
    widths = set(map(len, earlier))
    starts = [re.sub(r"\d", "9", row[0]) for row in (last, *earlier)]
    is_alike = any(start.startswith(starts[0]) for start in starts[1:])
    if len(widths) == 1 and is_alike and (len(last) < widths.pop() or lines[-1].count('"') % 2):
        raise ClearwellError(
            tr("Its last line stops short, so it is only half written. Wait for the export to finish, or repeat it.")
        )


def _open_quote() -> ClearwellError:
    return ClearwellError(tr("A cell in it never ends, as after a quotation mark that is not closed. Export it again."))
