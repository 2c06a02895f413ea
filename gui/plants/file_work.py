"""Restores or moves a plant's file, for which the plant is closed and then opened again."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from engine.domain.backups import Backup
from engine.domain.language import tr
from engine.service.plant_service import PlantService
from engine.workflows.plants.backups import restore_backup
from gui.plants.switcher import PlantSwitcher
from gui.session import PlantSession
from gui.widgets.messages import confirm, show_message


def restore(plants: PlantSwitcher, path: Path, backup: Backup) -> None:
    if not plants.guard.may_leave(plants.view, partial(restore, plants, path, backup)):
        return
    signature = plants.guard.signature if path == plants.path else None

    def work() -> tuple[Path, str]:
        aside = restore_backup(path, backup)
        if signature:  # or the only record of it would be in the file that was set aside
            PlantService.open(path).close(signature)
        return path, tr("The backup is restored. The file that it replaced is kept as {file}.", file=aside)

    _while_closed(plants, path, tr("Restoring"), work)


def offer_to_move_if_at_risk(plants: PlantSwitcher, session: PlantSession) -> None:
    from engine.workflows.plants.moving import describe_risky_place, move_to_local_disk

    path = session.workspace.plant.path

    def work() -> tuple[Path, str]:
        moved = move_to_local_disk(path)
        return moved, tr("The plant is now {file}.", file=moved)

    def offer(risk: str) -> None:
        if risk:
            question = f"{risk} {tr('Move it to this PC, with its backups?')}"
            confirm(plants.window, question, tr("Move"), partial(_while_closed, plants, path, tr("Moving"), work))

    session.load("place", partial(describe_risky_place, path), offer)


def _while_closed(plants: PlantSwitcher, path: Path, title: str, work: Callable[[], tuple[Path, str]]) -> None:
    """Close the plant for `work`, which returns where the file then is and what to say."""

    def done(outcome: tuple[Path, str]) -> None:
        if outcome[0] != path:
            plants.remember(recent_plants=plants.recent_other_than(path))
            plants.open(outcome[0])
        show_message(plants.window, outcome[1])

    plants.close()
    plants.emptied.emit("")
    plants.jobs.run(title, lambda _: work(), done, on_end=lambda: plants.open(path) if path.exists() else None)
