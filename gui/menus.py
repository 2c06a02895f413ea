"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu

from engine.domain.language import LANGUAGES, current_language, tr
from engine.workflows.plants.backups import back_up_now
from engine.workflows.plants.first_start import plants_folder
from engine.workflows.plants.opening import PLANT_SUFFIX
from gui.dialogs.about import show_about
from gui.dialogs.help import HelpDialog
from gui.dialogs.new_plant import NewPlantDialog
from gui.dialogs.restore import RestoreDialog
from gui.live.folders_dialog import FoldersDialog
from gui.plant_view import PlantView
from gui.screens import SCREENS
from gui.session import Change
from gui.theme import DARK, colours
from gui.widgets.files import ask_where_to_save
from gui.widgets.messages import show_message

if TYPE_CHECKING:
    from gui.window import MainWindow


def build_menus(window: "MainWindow") -> None:
    bar = window.menuBar()
    for old in bar.findChildren(QMenu):
        old.deleteLater()
    bar.clear()
    _fill_file_menu(bar.addMenu(tr("&File")), window)
    _fill_view_menu(bar.addMenu(tr("&View")), window)
    help_menu = bar.addMenu(tr("&Help"))
    _add(help_menu, tr("Operator's guide"), lambda: HelpDialog(window).show(), "F1")
    _add(help_menu, tr("Check this installation"), partial(_self_test, window))
    _add(help_menu, tr("About Clearwell"), lambda: show_about(window))


def _fill_file_menu(menu: QMenu, window: "MainWindow") -> None:
    _add(menu, tr("New plant…"), lambda: NewPlantDialog(window, window.create_plant).open(), "Ctrl+N")
    _add(menu, tr("Open plant…"), partial(_choose_plant, window), "Ctrl+O")
    recent = menu.addMenu(tr("Recent plants"))
    recent.setEnabled(bool(window.preferences.recent_plants))
    for name in window.preferences.recent_plants:
        _add(recent, name.replace("&", "&&"), partial(window.open_plant, Path(name)))
    _add(menu, tr("Open the example plant"), window.open_example)
    menu.addSeparator()
    _add(menu, tr("Import…"), partial(_choose_exports, window, preview=False), "Ctrl+I")
    _add(menu, tr("Import with preview…"), partial(_choose_exports, window, preview=True), "Ctrl+Shift+I")
    _add(menu, tr("Import a folder…"), partial(_choose_folder, window))
    if view := window.view:
        path = view.session.workspace.plant.path
        _add(menu, tr("Watched folders…"), lambda: FoldersDialog(view, view.session, view.monitor).open())
        menu.addSeparator()
        _add(menu, tr("Report…"), partial(_report, view), "Ctrl+R")
        _add(menu, tr("Export readings…"), partial(_export, view))
        _add(menu, tr("Back up now"), partial(_back_up, view))
        _add(menu, tr("Restore a backup…"), lambda: RestoreDialog(window, path, window.restore_backup).open())
    menu.addSeparator()
    _add(menu, tr("Quit"), window.close, "Ctrl+Q")


def _fill_view_menu(menu: QMenu, window: "MainWindow") -> None:
    if view := window.view:
        for number, (name, title) in enumerate(SCREENS.items(), start=1):
            _add(menu, tr(title), partial(view.show_screen, name), f"Ctrl+{number}")
        _add(menu, tr("Update now"), lambda: view.session.changed.emit(Change.READINGS), "F5")
        menu.addSeparator()
    is_dark = colours() is DARK
    _tick(_add(menu, tr("Dark colours"), lambda: window.change_look(dark=not is_dark)), is_dark)
    menu.addSeparator()
    for code, name in LANGUAGES.items():
        _tick(_add(menu, name, partial(window.change_look, language=code)), code == current_language())


def _add(menu: QMenu, text: str, act: Callable[[], object], shortcut: str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(shortcut))
    action.triggered.connect(lambda: act())
    return action


def _tick(action: QAction, ticked: bool) -> None:
    action.setCheckable(True)
    action.setChecked(ticked)


def _choose_plant(window: "MainWindow") -> None:
    kinds = f"{tr('Plant files')} (*{PLANT_SUFFIX})"
    if name := QFileDialog.getOpenFileName(window, tr("Open plant"), str(plants_folder()), kinds)[0]:
        window.open_plant(Path(name))


def _choose_exports(window: "MainWindow", *, preview: bool) -> None:
    from gui.importing.flow import file_filter

    if names := QFileDialog.getOpenFileNames(window, tr("Import"), filter=file_filter())[0]:
        window.import_paths([Path(name) for name in names], preview=preview)


def _choose_folder(window: "MainWindow") -> None:
    if name := QFileDialog.getExistingDirectory(window, tr("Import")):
        window.import_paths([Path(name)])


def _report(view: PlantView) -> None:
    from gui.reports.dialog import ReportDialog

    ReportDialog(view.session, view).open()


def _export(view: PlantView) -> None:
    from engine.workflows.data.exporting import export_readings

    workspace = view.session.workspace
    if out := ask_where_to_save(view, workspace.plant.path.stem, "csv"):
        view.session.run(tr("Exporting"), partial(export_readings, workspace, out))


def _self_test(window: "MainWindow") -> None:
    from gui.dialogs.self_test import run_self_test

    run_self_test(window, window.jobs)


def _back_up(view: PlantView) -> None:
    view.session.run(
        tr("Backing up"),
        lambda _: back_up_now(view.session.workspace),
        lambda backup: show_message(view, tr("The plant is backed up as {file}.", file=backup.path)),
    )
