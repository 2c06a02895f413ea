"""Rotating copies of a plant file, made through DuckDB so that they hold exactly what is committed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from engine.domain.backups import Backup
from engine.domain.errors import ClearwellError, DamagedPlantError, PlantFileError
from engine.domain.language import tr
from engine.plant.database.connection import backup_folder, connect, explained_failures
from engine.plant.database.disk_space import has_room
from engine.plant.database.locking import lock_plant
from engine.plant.file import PlantFile, remove_database, write_ahead_log

BACKUPS_KEPT = 7  # a week of daily backups
_DRAFT = "unfinished"
_STAMP = "%Y-%m-%d %H.%M.%S"


def list_backups(plant_path: Path) -> list[Backup]:
    """List the backups of a plant, newest first."""
    backups = []
    for path in backup_folder(plant_path).glob("*.clearwell"):
        number, _, stamp = path.stem.partition(" ")
        try:
            backups.append(Backup(int(number), datetime.strptime(stamp, _STAMP), path))
        except ValueError:
            continue  # not ours, so never rotated away
    return sorted(backups, reverse=True)


def has_room_for_backup(plant_path: Path) -> bool:
    """Tell whether the disk could take one more backup, which is never much larger than the plant with its log."""
    with explained_failures(plant_path):
        size = plant_path.stat().st_size
        with suppress(FileNotFoundError):
            size += write_ahead_log(plant_path).stat().st_size
    return has_room(plant_path, size)


def back_up(plant: PlantFile) -> Backup:
    """Copy the plant, and then drop the oldest backups. A copy that fails leaves nothing behind, and drops none."""
    earlier = list_backups(plant.path)
    number, made = earlier[0].number + 1 if earlier else 1, datetime.now().replace(microsecond=0)
    folder = backup_folder(plant.path.absolute())
    backup = Backup(number, made, folder / f"{number} {made:{_STAMP}}.clearwell")
    with explained_failures(plant.path):
        folder.mkdir(exist_ok=True)
        with _draft(folder / _DRAFT) as draft:
            if not has_room_for_backup(plant.path):
                raise PlantFileError(
                    tr("The disk that holds {file} has no room for a backup. Free some space.", file=plant.path)
                )
            _copy(plant, draft)
            draft.replace(backup.path)
        for old in earlier[BACKUPS_KEPT - 1 :]:
            remove_database(old.path)
    return backup


def restore(plant_path: Path, backup: Backup) -> Path:
    """Put a backup in the place of a plant that is closed, and return where the replaced file now is."""
    aside = backup.path.with_name(f"replaced {datetime.now():{_STAMP}.%f}.clearwell")
    beside = plant_path.with_name(plant_path.name + ".new")
    _require_unused(plant_path)
    with lock_plant(plant_path), explained_failures(plant_path), _draft(beside) as draft:
        shutil.copyfile(backup.path, draft)  # a backup is closed and has no log, so a plain copy is whole
        _require_sound(draft, backup)
        for old, new in ((write_ahead_log(plant_path), write_ahead_log(aside)), (plant_path, aside)):
            if old.exists():
                old.replace(new)
        draft.replace(plant_path)
    return aside


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """Clear the place for an unfinished copy before and after, since one that filled the disk would keep it full."""
    remove_database(path)
    try:
        yield path
    finally:
        remove_database(path)


def _copy(plant: PlantFile, draft: Path) -> None:
    with plant.cursor() as cursor:
        [(source,)] = cursor.execute("SELECT current_database()").fetchall()
        copy = _quoted_name(f"{source} backup")
        cursor.execute(f"ATTACH {_quoted_path(draft)} AS {copy}")
        try:
            cursor.execute(f"COPY FROM DATABASE {_quoted_name(source)} TO {copy}")
            cursor.execute(f"CHECKPOINT {copy}")  # so that nothing is left only in the draft's log
        finally:
            cursor.execute(f"DETACH {copy}")


def _require_unused(plant_path: Path) -> None:
    if plant_path.exists():
        with suppress(DamagedPlantError):
            PlantFile.open(plant_path).close()


def _require_sound(copy: Path, backup: Backup) -> None:
    try:
        with connect(copy, read_only=True) as connection, explained_failures(copy):
            for (table,) in connection.execute("SHOW TABLES").fetchall():
                connection.execute("SELECT max(hash(COLUMNS(*))) FROM query_table(?)", [table]).fetchall()
    except DamagedPlantError:
        raise ClearwellError(tr("The backup {file} is damaged too. Choose an older one.", file=backup.path)) from None


def _quoted_name(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _quoted_path(path: Path) -> str:
    """Quote a path for SQL, since ATTACH takes no parameters."""
    return "'" + str(path).replace("'", "''") + "'"
