"""From a file to its sheets. What a file is, is told from its first bytes and never from its extension."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.answers import Answers
from engine.importing.cells.sheet import Sheet
from engine.importing.formats.delimited import read_delimited
from engine.importing.formats.markup import read_markup
from engine.importing.formats.workbooks import COMPOUND_FILE, ZIP_FILE, read_workbook

EXTENSIONS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv", ".txt", ".dat", ".rdb", ".htm", ".html")
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "gb2312", "cp1252"]
_START = 65_536


def exports_in(folder: Path) -> Iterator[Path]:
    """The exports in a folder and below it, oldest first, less hidden files and the lock files of Excel."""
    found = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in EXTENSIONS
        and path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    return iter(sorted(found, key=lambda path: (path.stat().st_mtime, path)))


def read_sheets(path: Path, answers: Answers, progress: Progress) -> list[Sheet]:
    data = _read_bytes(path)
    if data.startswith((ZIP_FILE, COMPOUND_FILE)):
        return read_workbook(data, progress)
    if data.endswith(b"\0" * 4):
        raise ClearwellError(tr("It ends in empty bytes, so it is only half written. Export or copy it again."))
    data = _as_utf8(data, answers)
    if re.match(rb"\s*(<|MIME-Version)", data) and re.search(rb"<(\w+:)?table[\s>]", data, re.IGNORECASE):
        size_limits.check_bytes(len(data), size_limits.HTML_BYTES)
        return read_markup(data.decode())
    return [read_delimited(data, progress)]


def _read_bytes(path: Path) -> bytes:
    try:
        size_limits.check_bytes(path.stat().st_size, size_limits.FILE_BYTES)
        data = path.read_bytes() if path.is_file() else b""
    except FileNotFoundError:
        raise ClearwellError(tr("There is no such file. Check its name and folder.")) from None
    except PermissionError:
        raise ClearwellError(
            tr("It is locked by another program, or you may not read it. Close it there, or import a copy.")
        ) from None
    except OSError as error:
        raise ClearwellError(tr("It cannot be read ({cause}). Import a copy of it.", cause=error.strerror)) from None
    if not data or data.isspace():
        raise ClearwellError(tr("The file is empty. Export it again."))
    return data


def _as_utf8(data: bytes, answers: Answers) -> bytes:
    # Plain ASCII under a header tells nothing of the encoding, and is UTF-8 already.
    is_plain_below = b"\0" not in data[:_START] and np.frombuffer(data, np.uint8)[_START:].max(initial=0) < 128
    end = (data.find(b"\n", _START) + 1 if is_plain_below else 0) or len(data)
    told = "" if answers.known("encoding") else _encoding_of(data[:end])
    if told == "utf_8":
        return data.removeprefix(b"\xef\xbb\xbf")
    encoding = told or answers.ask(
        "encoding",
        tr("Its text encoding cannot be told, or it is not text at all. Which encoding does it use?"),
        ("gb18030", "big5", "cp1251", "cp1250", "shift_jis"),
        free=True,
    )
    try:
        return data[:end].decode(encoding).removeprefix("\ufeff").encode() + memoryview(data)[end:]
    except (LookupError, ValueError):
        raise ClearwellError(
            tr('It is not text in the encoding "{encoding}". Name another, such as gb18030.', encoding=encoding)
        ) from None


def _encoding_of(data: bytes) -> str:
    """Empty where it cannot be told."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    # Text that is valid UTF-8 is so by no accident, however odd its characters.
    best = next((m for m in matches if m.encoding == "utf_8" and b"\0" not in data[:100]), matches.best())
    start = data[:_START].decode(best.encoding, "ignore") if best else ""
    if len(re.findall(r"[\0-\x08\x0e-\x19]", start)) > len(start) // 20 + 2:
        raise ClearwellError(tr("It is neither a workbook nor text. Export it as xlsx or CSV."))
    # Western text never has four accented letters in a row; other scripts read as cp1252 do.
    return best.encoding if best and not (best.encoding == "cp1252" and re.search(r"[¡-ÿ]{4}", start)) else ""
