"""Keeps one plant open at a time, and changes it for another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.runtime.home import Preferences, save_preferences
from engine.service.plant_service import PlantService
from engine.service.requests import taking_over
from engine.workflows.plants.first_start import example_path, make_example, unused_plant_path
from engine.workflows.plants.opening import PLANT_SUFFIX
from gui.plant_view import PlantView
from gui.plants.leaving import LeavingGuard
from gui.session import Dispatcher, PlantSession

_RECENT_PLANTS = 8


class PlantSwitcher(QObject):
    """Opens plants for `window`, which shows them, and remembers which were opened."""

    opened = Signal(object)
    """The new plant's view."""
    closing = Signal()
    emptied = Signal(str)
    """No plant is open. It carries what is being done about that, if anything."""
    failed = Signal(object, object)
    """An exception, and the path of the plant that it is about or None."""

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self.window, self.preferences = window, preferences
        self.view: PlantView | None = None
        self.path: Path | None = None
        self.guard = LeavingGuard(window)
        self.jobs = Dispatcher()
        """For work that needs no open plant."""

    def start(self, path: Path | None) -> None:
        """Open the given plant or export, else the last plant, else the example."""
        if path:
            self.open_or_import([path])
        elif recent := self.preferences.recent_plants:
            self.open(Path(recent[0]))
        else:
            self.open_example()

    def open_or_import(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1 and paths[0].suffix.lower() == PLANT_SUFFIX:
            self.open(paths[0])
        elif paths:
            self.import_paths(paths)

    def open(self, path: Path) -> None:
        if path.resolve() != self.path and self.guard.may_leave(self.view, partial(self.open, path)):
            self._switch_to(path.resolve(), _take_over)

    def create(self, path: Path, zone: str | None = None) -> None:
        if not self.guard.may_leave(self.view, partial(self.create, path, zone)):
            return
        self._switch_to(path.resolve(), partial(PlantService.create, zone=zone))
        if self.view:
            self.view.show_screen("overview")

    def open_example(self) -> None:
        if example_path().exists():
            self.open(example_path())
            return
        if not self.view:
            self.emptied.emit(tr("Preparing a simulated example plant. You can drop your own exports here."))
        self.jobs.run(tr("Example plant"), make_example, self.open, key="example")

    def import_paths(self, paths: Sequence[Path], *, preview: bool = False) -> None:
        """Import files. Real readings never go into the simulated example, but start a plant of their own."""
        from gui.importing.flow import import_paths

        if not self.view or self.view.simulated:
            self.create(unused_plant_path(paths[0].stem))
        if self.view and not self.view.simulated:
            import_paths(self.view.session, self.window, list(paths), preview=preview)

    def close(self) -> None:
        """Close the plant, with no question asked."""
        view, self.view, self.path = self.view, None, None
        if view:
            self.closing.emit()
            self.remember(screen=view.current)
            view.session.deleteLater()
            try:
                view.session.close(self.guard.signature)
            except ClearwellError as failure:  # a full disk must not keep anyone from leaving
                self.failed.emit(failure, None)

    def remember(self, **changes: object) -> None:
        self.preferences = replace(self.preferences, **changes)  # type: ignore[arg-type]
        save_preferences(self.preferences)

    def recent_other_than(self, path: Path) -> tuple[str, ...]:
        return tuple(other for other in self.preferences.recent_plants if other != str(path))

    def _switch_to(self, path: Path, opener: Callable[[Path], PlantService]) -> None:
        """Open another plant in place of this one, which stays open if that fails."""
        try:
            session = PlantSession(opener(path))
        except ClearwellError as failure:
            self.failed.emit(failure, path)
            return
        self.jobs.abandon("example")  # which would take this plant's place once it was ready
        self.close()
        self.remember(recent_plants=(str(path), *self.recent_other_than(path))[:_RECENT_PLANTS])
        self.path, self.view = path, PlantView(session, self.preferences.screen)
        self.opened.emit(self.view)


def _take_over(path: Path) -> PlantService:
    with taking_over(path):
        return PlantService.open(path)
