"""Reads a text file up to its last line end, and of a log that has only grown, just the header and the new lines.

Whether such an excerpt means what the whole file does is not assumed. It includes the last lines that were read before,
and counts only if they give the same readings again. A second header or a date that rests on earlier lines fails that.
"""

import codecs
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from engine.domain.imports import LogMark
from engine.domain.measurements.readings import in_microseconds
from engine.domain.progress import Progress
from engine.importing.formats.workbooks import COMPOUND_FILE, ZIP_FILE
from engine.importing.results import FileReadings

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".rdb", ".log")
# These sizes in bytes are judgements. So much of each end of what was read must be unchanged: all of a lab's sheet.
_CHECKED = 128_000
# So much is read again before the new lines, from which the importer tells labels from values and gap codes from peaks.
_CONTEXT = 16_000
_BLOCK = 4_000_000  # read between two reports of progress
_LINES_COMPARED = 20
_ANCHORS = 20


@dataclass(frozen=True)
class Text:
    """Holds a file's whole lines, or an excerpt of them, and the start of a line that follows."""

    lines: bytes
    rest: bytes = b""
    end: int = 0
    """Where in the file the lines end. It is 0 for a file that has no lines, such as a workbook."""
    checksum: int = 0

    @property
    def rest_looks_whole(self) -> bool:
        """Tell whether the last line may lack only its line end, as against breaking off in a number."""
        *earlier, last = _plain(self.lines[-_CONTEXT:] + self.rest).split("\n")[-_LINES_COMPARED:]
        separator = max("\t;,| ", key=lambda sign: (sign != " " and sign in earlier[-1], earlier[-1].count(sign)))
        rows = [cells for line in earlier if re.search(r"\d\d", line) and (cells := line.rstrip("\r").split(separator))]
        cells = last.split(separator)
        if not rows or not re.search(r"\d", last):
            return True
        is_as_long = any(len(cells) >= len(row) and _size(cells[-1]) >= _size(row[-1]) for row in rows)
        return is_as_long or (len(cells) >= len(rows[-1]) and not re.fullmatch(r'"?[-+\d.,]*', cells[-1].strip()))


def may_be_log(path: str) -> bool:
    return path.lower().endswith(_TEXT_SUFFIXES)


def read_whole(path: str, progress: Progress) -> Text:
    with Path(path).open("rb") as file:
        content = _read_on(file, progress)
    line_end = _line_end(content[:_CHECKED])
    end = _after_last_line(content, line_end)
    if not end or not may_be_log(path) or content.startswith((ZIP_FILE, COMPOUND_FILE)):
        return Text(content)
    checksum = zlib.crc32(content[: min(end, _CHECKED)] + content[max(end - _CHECKED, 0) : end])
    return Text(content[:end], content[end:], end, checksum)


def read_growth(path: str, mark: LogMark, progress: Progress) -> tuple[bytes, Text] | None:
    """Return a log's beginning, and its new lines after the last few old ones. None if it has not simply grown."""
    with Path(path).open("rb") as file:
        beginning = file.read(_CHECKED)
        offset = file.seek(max(mark.end - _CHECKED, 0))
        ending = _read_on(file, progress)
    old, line_end = mark.end - offset, _line_end(beginning)
    if len(ending) <= old or zlib.crc32(beginning[: mark.end] + ending[:old]) != mark.checksum:
        return None
    stop = _after_last_line(ending, line_end)
    start = _after_last_line(ending[: max(old - _CONTEXT, 0)], line_end)
    if offset and not start:  # its lines are too long to find where one begins
        return None
    checksum = zlib.crc32(beginning[: offset + stop] + ending[max(stop - _CHECKED, 0) : stop])
    whole_lines = beginning[: _after_last_line(beginning, line_end)]
    return whole_lines, Text(ending[start:stop], ending[stop:], offset + stop, checksum)


def length_of_lines(text: bytes, count: int) -> int:
    """Return the size of the first `count` lines."""
    line_end = _line_end(text)
    return sum(len(line) + len(line_end) for line in text.split(line_end, count)[:count])


def anchors_of(read: FileReadings) -> tuple[tuple[str, int, float], ...]:
    """List some of the newest readings, each as its tag, time and value."""
    last = [
        (one.tag.imported_as[0], int(in_microseconds(one.readings["time"])[-1]), one.readings["value"].array[-1])
        for one in read.tags[:: 1 + len(read.tags) // _ANCHORS]
    ]
    return tuple((tag, time, float(value)) for tag, time, value in last)


def carries_on(read: FileReadings, mark: LogMark) -> bool:
    """Tell whether an excerpt gives some of the newest readings from before again, and contradicts none."""
    by_name, agrees = {one.tag.imported_as[0]: one.readings for one in read.tags}, []
    for tag, time, value in mark.anchors:
        if tag in by_name:
            agrees += (
                by_name[tag]["value"].to_numpy()[in_microseconds(by_name[tag]["time"]) == time] == value
            ).tolist()
    return read.source.key == mark.layout and bool(agrees) and all(agrees)


def _read_on(file: BinaryIO, progress: Progress) -> bytes:
    blocks = []
    while block := file.read(_BLOCK):
        blocks.append(block)
        progress.report(0)
    return b"".join(blocks)


def _line_end(beginning: bytes) -> bytes:
    sign = b"\r" if b"\n" not in beginning else b"\n"
    is_wide = beginning.startswith(codecs.BOM_UTF16_LE) or beginning[1:6:2] == b"\0\0\0"
    return sign + b"\0" * is_wide


def _after_last_line(content: bytes, line_end: bytes) -> int:
    found = content.rfind(line_end)
    return found + len(line_end) if found >= 0 else 0


def _plain(content: bytes) -> str:
    """Decode text well enough to tell its digits and separators."""
    text = content.replace(b"\0", b"").decode("latin-1")
    return text if "\n" in text else text.replace("\r", "\n")


def _size(cell: str) -> tuple[bool, int]:
    return bool(re.search(r"\d[.,]\d", cell)), len(cell.strip())
