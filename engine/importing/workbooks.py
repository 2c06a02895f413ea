"""Sheets from xlsx, xlsm, xls, xlsb and ods workbooks."""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.cells import Sheet, column_index

ZIP_FILE = b"PK\x03\x04"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"

_FAR_CELL = re.compile(rb' r="(?:[A-Z]{3}|[A-Z]{2}\d{5}|[A-Z]\d{6})')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,10})"[^>/]*>')
_XLSB_DIMENSIONS = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)
_CHUNK = 4 * size_limits.MEGABYTE
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)


def read_workbook(data: bytes, progress: Progress) -> list[Sheet]:
    try:
        if data.startswith(ZIP_FILE):
            _check_unpacked_size(data)
        loaded = list(_load_sheets(data, progress))
    except BaseException as error:
        # A panic in calamine's Rust is no `Exception`, and its class cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in data:
            raise ClearwellError(tr("It is protected by a password. Save a copy without the password.")) from None
        raise ClearwellError(
            tr("It is damaged, only half written, or not a workbook. Export or save it again.")
        ) from None
    return [Sheet.of(name, rows, merged) for name, rows, merged in loaded]


def _load_sheets(data: bytes, progress: Progress) -> Iterator[tuple[str, list, list]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    has_merged_ranges = b"opendocument" not in data[:100]
    room = size_limits.WORKBOOK_CELLS
    for index, name in enumerate(names):
        progress.report(index / len(names))
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merged_ranges)
        if sheet.end is not None:
            rows, columns = sheet.end[0] + 1, sheet.end[1] + 1
            size_limits.check_cells(rows, columns, room)
            room -= rows * columns
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            yield name.strip(), cells, sheet.merged_cell_ranges if has_merged_ranges else []


def _check_unpacked_size(data: bytes) -> None:
    """calamine allocates a sheet's whole rectangle, so one stray cell in a small file can take gigabytes."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size_limits.check_bytes(sum(part.file_size for part in archive.infolist()), size_limits.UNPACKED_BYTES)
        for part in archive.infolist():
            if "worksheets/" not in part.filename:
                continue
            if part.filename.endswith(".bin"):
                if stated := _XLSB_DIMENSIONS.search(next(_chunks(archive, part), b"")[:1000]):
                    _, last_row, _, last_column = struct.unpack("<4I", stated[1])
                    size_limits.check_cells(last_row + 1, last_column + 1, size_limits.WORKBOOK_CELLS)
            elif any(map(_FAR_CELL.search, _chunks(archive, part))):
                _check_rectangle(_chunks(archive, part))


def _check_rectangle(chunks: Iterator[bytes]) -> None:
    rows = columns = 0
    for chunk in chunks:
        if cells := _FILLED_CELL.findall(chunk):
            letters, numbers = zip(*cells, strict=True)
            rows = max(rows, *map(int, set(numbers)))
            columns = max(columns, *(column_index(name.decode()) + 1 for name in set(letters)))
            size_limits.check_cells(rows, columns, size_limits.WORKBOOK_CELLS)


def _chunks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """Each starts with the end of the last, so that no cell is cut in two."""
    with archive.open(part) as stream:
        chunk = b""
        while more := stream.read(_CHUNK):
            chunk = chunk[-200:] + more
            yield chunk
