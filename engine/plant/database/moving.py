"""Moves a plant file and its backups to another disk."""

import shutil
from pathlib import Path

from engine.plant.database.connection import backup_folder, explained_failures
from engine.plant.database.locking import lock_plant
from engine.plant.file import PlantFile, remove_database, write_ahead_log


def move_plant(old: Path, new: Path) -> None:
    """Move a plant that is closed. The old file goes only once the new one has opened."""
    PlantFile.open(old).close()
    had_backups = backup_folder(new).exists()  # those of a deleted plant of that name
    with lock_plant(old), explained_failures(new):
        try:
            for source, copy in ((old, new), (write_ahead_log(old), write_ahead_log(new))):
                if source.exists():
                    shutil.copyfile(source, copy)
            PlantFile.open(new).close()
            if backup_folder(old).exists():
                shutil.copytree(backup_folder(old), backup_folder(new), dirs_exist_ok=True)
        except BaseException:
            remove_database(new)
            if not had_backups:
                shutil.rmtree(backup_folder(new), ignore_errors=True)
            raise
        remove_database(old)
        shutil.rmtree(backup_folder(old), ignore_errors=True)
