"""Reads the sheets of xlsx, xlsm, xls, xlsb and ods workbooks."""

import io
import zipfile
import zlib
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.cells.sheet import Sheet
from engine.importing.formats.unpacked_size import check_unpacked_size

ZIP_FILE = b"PK\x03\x04"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)


def read_workbook(data: bytes, progress: Progress) -> list[Sheet]:
    try:
        if data.startswith(ZIP_FILE):
            check_unpacked_size(data)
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
