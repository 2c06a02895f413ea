"""Opens a DuckDB file safely, and says in plain words why it could not be opened, read or written."""

import ctypes
import errno
import locale
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from engine.domain.errors import DamagedPlantError, PlantFileError, PlantInUseError
from engine.domain.language import tr

_MEMORY_AT_WORK = "768MB"  # a judgement that leaves the rest of a 2 GB budget to the work itself
_MEMORY_AT_REST = "192MB"  # about the 75 days of 200 one-minute tags that the checks read again and again
_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": "v1.4.0",  # so that a newer DuckDB writes files that this one can read
    "memory_limit": _MEMORY_AT_WORK,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_TRIAL_BYTES = 4 * 2**20  # several of DuckDB's blocks, since a write that fails gives some space back
_WINDOWS_MAX_PATH, _WINDOWS_SHARING_VIOLATION = 260, 32


def backup_folder(plant_path: Path) -> Path:
    return plant_path.with_name(plant_path.name + ".backups")


def connect(path: Path, *, read_only: bool = False) -> duckdb.DuckDBPyConnection:
    """Open a database that can reach no other file but its own backups, since plant files travel between people."""
    with explained_failures(path):
        connection = duckdb.connect(path.absolute(), read_only=read_only, config=_SETTINGS)
        connection.execute("SET GLOBAL TimeZone = 'UTC'")
        connection.execute("SET allowed_directories = ?", [[str(backup_folder(path.absolute()))]])
        connection.execute("SET enable_external_access = false")
    return connection


def drop_cached_blocks(connection: duckdb.DuckDBPyConnection) -> None:
    """Have DuckDB forget the blocks that it read longest ago, which it would keep for good. No query may be running."""
    with suppress(duckdb.OutOfMemoryException):
        connection.execute(f"SET memory_limit = '{_MEMORY_AT_REST}'")
    connection.execute(f"SET memory_limit = '{_MEMORY_AT_WORK}'")


@contextmanager
def explained_failures(path: Path) -> Iterator[None]:
    """Turn a failure of the database or the disk into a `PlantFileError` that names the remedy."""
    try:
        yield
    except (duckdb.ProgrammingError, duckdb.DataError):
        raise  # a fault in a query, not in the file
    except (duckdb.Error, OSError, UnicodeDecodeError) as failure:  # the last is a message in Windows' own code page
        raise _explain(path, failure) from failure


def _explain(path: Path, failure: Exception) -> PlantFileError:
    # DuckDB has one exception for every cause. Its own words are English, but the system's are in any language.
    said = _words_of(failure).lower().replace(str(path.absolute()).lower(), "")

    def mentions(*phrases: str) -> bool:
        return any(phrase in said for phrase in phrases)

    if mentions("conflicting lock", "already open", "different configuration"):
        return in_use_error(path)
    # DuckDB says "already open" only where Windows names the holder, which it cannot for one on another PC.
    if sys.platform == "win32" and mentions(ctypes.FormatError(_WINDOWS_SHARING_VIOLATION).lower()):
        return in_use_error(path)
    if mentions("version number"):
        return newer_version_error(path)
    if mentions("not a valid duckdb", "extension"):
        return not_a_plant_error(path)
    if mentions("corrupt", "checksum", "deserialize", "could not read enough", "could not read all"):
        return DamagedPlantError(tr("{file} is damaged. Restore a backup from the File menu.", file=path))
    match failure.errno if isinstance(failure, OSError) else _error_on_writing(path):
        case errno.ENOSPC | errno.EDQUOT | errno.EFBIG:
            return PlantFileError(
                tr("The disk that holds {file} is full. Free some space, then open the plant again.", file=path)
            )
        case errno.EACCES | errno.EPERM | errno.EROFS:
            return PlantFileError(
                tr("{file} or its folder is read-only. Move it to a folder that you may write to.", file=path)
            )
        case errno.ENAMETOOLONG:
            return PlantFileError(tr("The path of {file} is too long. Choose a shorter name or folder.", file=path))
    return PlantFileError(tr("{file} could not be read or written: {reason}", file=path, reason=failure))


def _words_of(failure: Exception) -> str:
    if isinstance(failure, UnicodeDecodeError):
        return failure.object.decode(locale.getencoding(), "replace")
    return str(failure)


def _error_on_writing(path: Path) -> int | None:
    """Write beside the plant as DuckDB would, and return the system's number for whatever prevents it."""
    if sys.platform == "win32" and len(str(path.absolute())) + len(".wal") >= _WINDOWS_MAX_PATH:
        return errno.ENAMETOOLONG  # Windows only says that it found no such path
    if path.exists() and not os.access(path, os.W_OK):
        return errno.EACCES
    try:
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=path.name[4:]) as trial:
            trial.write(os.urandom(_TRIAL_BYTES))
            trial.flush()
    except OSError as refusal:
        return refusal.errno
    return None


def in_use_error(path: Path) -> PlantFileError:
    return PlantInUseError(tr("{file} is open in another program. Close it there, then try again.", file=path))


def not_a_plant_error(path: Path) -> PlantFileError:
    return DamagedPlantError(tr("{file} is not a Clearwell plant file, or is damaged.", file=path))


def newer_version_error(path: Path) -> PlantFileError:
    return PlantFileError(tr("{file} was saved by a newer Clearwell. Install that version to open it.", file=path))
