"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QMenuBar

from engine.domain.language import LANGUAGES, current_language, tr
from engine.runtime.autostart import start_at_login, starts_at_login, stop_starting_at_login
from engine.service.events import Change
from engine.workflows.plants.backups import back_up_now
from engine.workflows.plants.first_start import plants_folder
from engine.workflows.plants.opening import PLANT_SUFFIX
from gui.alarms.sound import play_alarm_sound
from gui.dialogs.help import HelpDialog, run_self_test, show_about
from gui.dialogs.new_plant import NewPlantDialog
from gui.dialogs.restore import RestoreDialog
from gui.live.opening import open_sources
from gui.plant_view import PlantView
from gui.plants.file_work import restore
from gui.plants.switcher import PlantSwitcher
from gui.screens import SCREENS
from gui.theme import DARK, colours
from gui.widgets.files import ask_where_to_save
from gui.widgets.messages import show_message


def build_menus(
    bar: QMenuBar, plants: PlantSwitcher, change_appearance: Callable[..., None], quit_: Callable[[], None]
) -> None:
    """Replace the menus with those for the open plant, or for none."""
    window, view = plants.window, plants.view
    for old in bar.findChildren(QMenu):
        old.deleteLater()
    bar.clear()
    _fill_file_menu(bar.addMenu(tr("&File")), plants, quit_)
    _fill_view_menu(bar.addMenu(tr("&View")), view, change_appearance)
    if view:
        _fill_monitoring_menu(bar.addMenu(tr("&Monitoring")), view)
    help_menu = bar.addMenu(tr("&Help"))
    _add(help_menu, tr("Operator's guide"), lambda: HelpDialog(window).show(), "F1")
    _add(help_menu, tr("Check this installation"), partial(run_self_test, window, plants.jobs))
    _add(help_menu, tr("About Clearwell"), lambda: show_about(window))


def _fill_file_menu(menu: QMenu, plants: PlantSwitcher, quit_: Callable[[], None]) -> None:
    window, view, recent_plants = plants.window, plants.view, plants.preferences.recent_plants
    _add(menu, tr("New plant…"), lambda: NewPlantDialog(window, plants.create).open(), "Ctrl+N")
    _add(menu, tr("Open plant…"), partial(_choose_plant, plants), "Ctrl+O")
    recent = menu.addMenu(tr("Recent plants"))
    recent.setEnabled(bool(recent_plants))
    for name in recent_plants:
        _add(recent, name.replace("&", "&&"), partial(plants.open, Path(name)))
    _add(menu, tr("Open the example plant"), plants.open_example)
    menu.addSeparator()
    _add(menu, tr("Import…"), partial(_choose_exports, plants, preview=False), "Ctrl+I")
    _add(menu, tr("Import with preview…"), partial(_choose_exports, plants, preview=True), "Ctrl+Shift+I")
    _add(menu, tr("Import a folder…"), partial(_choose_folder, plants))
    if view:
        path = view.session.workspace.plant.path
        _add(menu, tr("Lab sheet…"), partial(_lab_sheet, view), "Ctrl+L")
        menu.addSeparator()
        _add(menu, tr("Report…"), partial(_report, view), "Ctrl+R")
        _add(menu, tr("Export readings…"), partial(_export, view))
        _add(menu, tr("Back up now"), partial(_back_up, view))
        _add(menu, tr("Restore a backup…"), lambda: RestoreDialog(window, path, partial(restore, plants)).open())
    menu.addSeparator()
    _add(menu, tr("Quit"), quit_, "Ctrl+Q")


def _fill_view_menu(menu: QMenu, view: PlantView | None, change_appearance: Callable[..., None]) -> None:
    if view:
        for number, (name, title) in enumerate(SCREENS.items(), start=1):
            _add(menu, tr(title), partial(view.show_screen, name), f"Ctrl+{number}")
        _add(menu, tr("Update now"), lambda: view.session.announce(Change.READINGS), "F5")
        menu.addSeparator()
    is_dark = colours() is DARK
    _add(menu, tr("Dark colours"), lambda: change_appearance(dark=not is_dark), ticked=is_dark)
    menu.addSeparator()
    for code, name in LANGUAGES.items():
        _add(menu, name, partial(change_appearance, language=code), ticked=code == current_language())


def _fill_monitoring_menu(menu: QMenu, view: PlantView) -> None:
    path = view.session.workspace.plant.path

    def toggle_start_at_login() -> None:
        if starts_at_login(path, with_window=True):
            stop_starting_at_login()
        else:
            start_at_login(path, with_window=True)

    _add(menu, tr("Sources…"), partial(open_sources, view, view.session))
    _add(menu, tr("Messages…"), partial(_messages, view))
    _add(menu, tr("Status page…"), partial(_status_page, view))
    menu.addSeparator()
    _add(menu, tr("Open this plant at login"), toggle_start_at_login, ticked=starts_at_login(path, with_window=True))
    _add(menu, tr("Test the alarm sound"), play_alarm_sound)


def _add(menu: QMenu, text: str, act: Callable[[], object], shortcut: str = "", *, ticked: bool | None = None) -> None:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(shortcut))
    action.setCheckable(ticked is not None)
    action.setChecked(bool(ticked))
    action.triggered.connect(lambda: act())


def _choose_plant(plants: PlantSwitcher) -> None:
    kinds = f"{tr('Plant files')} (*{PLANT_SUFFIX})"
    if name := QFileDialog.getOpenFileName(plants.window, tr("Open plant"), str(plants_folder()), kinds)[0]:
        plants.open(Path(name))


def _choose_exports(plants: PlantSwitcher, *, preview: bool) -> None:
    from gui.importing.flow import file_filter

    if names := QFileDialog.getOpenFileNames(plants.window, tr("Import"), filter=file_filter())[0]:
        plants.import_paths([Path(name) for name in names], preview=preview)


def _choose_folder(plants: PlantSwitcher) -> None:
    if name := QFileDialog.getExistingDirectory(plants.window, tr("Import")):
        plants.import_paths([Path(name)])


def _messages(view: PlantView) -> None:
    from gui.monitoring.messages_dialog import MessagesDialog

    MessagesDialog(view, view.session).open()


def _status_page(view: PlantView) -> None:
    from gui.monitoring.publishing_dialog import PublishingDialog

    PublishingDialog(view, view.session).open()


def _lab_sheet(view: PlantView) -> None:
    from gui.data.lab.sheet_dialog import open_lab_sheet

    open_lab_sheet(view.session, view)


def _report(view: PlantView) -> None:
    from gui.reports.dialog import ReportDialog

    ReportDialog(view.session, view).open()


def _export(view: PlantView) -> None:
    from engine.workflows.data.exporting import export_readings

    workspace = view.session.workspace
    if out := ask_where_to_save(view, workspace.plant.path.stem, "csv"):
        view.session.run(tr("Exporting"), partial(export_readings, workspace, out))


def _back_up(view: PlantView) -> None:
    view.session.run(
        tr("Backing up"),
        lambda _: back_up_now(view.session.workspace),
        lambda backup: show_message(view, tr("The plant is backed up as {file}.", file=backup.path)),
    )
