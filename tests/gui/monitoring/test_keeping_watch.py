"""The window as the owner of a plant: the tray, commands, and the dialogs that set up messages."""

import wave
from concurrent.futures import ThreadPoolExecutor

import pytest
from PySide6.QtWidgets import QMessageBox, QSystemTrayIcon

from engine.cli.app import run, run_here
from engine.domain.watching.alarms import AlarmKind
from engine.runtime.home import load_preferences
from engine.service.requests import bring_to_front
from engine.workflows.plants.first_start import plants_folder
from engine.workflows.plants.opening import create_plant
from gui.alarms import sound
from gui.dialogs.signing import SigningDialog, StopWatchingDialog
from gui.monitoring.messages_dialog import MessagesDialog
from gui.monitoring.publishing_dialog import PublishingDialog
from gui.monitoring.recipient_dialog import RecipientDialog
from gui.window import MainWindow
from tests.alarm_plant import AlarmPlant


def plant_in(folder):
    folder.mkdir(exist_ok=True)
    with create_plant(folder / "works.clearwell", "UTC") as workspace:
        plant = AlarmPlant(workspace)
        plant.deliver(0, [0.7, 0.8, 0.75, 1.2])
        plant.require()
    return folder / "works.clearwell"


@pytest.fixture
def window(operator, tmp_path):
    operator.window = MainWindow(load_preferences(), run_here)
    operator.window.plants.start(plant_in(tmp_path))
    operator.window.show()
    operator.wait(lambda: operator.window.tray)
    return operator.window


def from_elsewhere(operator, function, *arguments):
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(function, *arguments)
        operator.wait(outcome.done)
    return outcome.result()


def test_closed_to_the_tray_it_shows_the_worst_status_serves_commands_and_comes_back(operator, window, monkeypatch):
    with monkeypatch.context() as desktop:
        desktop.setattr(QSystemTrayIcon, "isSystemTrayAvailable", staticmethod(lambda: True))
        window.close()
        assert (window.isVisible(), window.view is None) == (False, False)
        operator.wait(lambda: window.tray.worst is AlarmKind.MEASURED and "in breach: 1" in window.tray.toolTip())
        acknowledging = ["alarms", "acknowledge", str(window.plants.path), "1"]
        assert from_elsewhere(operator, run, acknowledging) == 0
        assert from_elsewhere(operator, bring_to_front, window.plants.path)
        operator.wait(window.isVisible)
        window.close()
        window.tray.contextMenu().actions()[-1].trigger()
        with operator.qtbot.waitSignal(window.has_quit, timeout=120_000):
            operator.stop_monitoring()
    assert window.view is None


def test_with_no_tray_it_asks_and_can_be_minimised_instead(operator, window):
    assert not window.close()
    operator.click(operator.dialog(StopWatchingDialog).minimise_button)
    assert (window.isMinimized(), window.view is None) == (True, False)


def test_an_e_mail_recipient_is_tested_saved_told_of_the_breach_and_removed(operator, window, mail_server):
    operator.choose("Messages…")
    messages = operator.dialog(MessagesDialog)
    operator.click(messages.add_button)
    form = operator.dialog(RecipientDialog)
    operator.click(form.test_button)
    assert "mail server" in form.problem.text()
    form.address.server.setText(f"127.0.0.1:{mail_server.port}")
    form.address.sender.setText("plant@example.org")
    form.address.to.setText("duty+night@example.org, chief@example.org")
    form.address.security.setCurrentText("None")
    operator.click(form.test_button)
    operator.wait(lambda: "It was sent" in form.outcome.text())
    assert [mail["To"] for mail in mail_server.mails] == ["duty+night@example.org", "chief@example.org"]

    form.name.setText("Wei")
    operator.click(form.save_button)
    operator.wait(lambda: any("TN reached 1.2" in mail.get_content() for mail in mail_server.mails))
    assert operator.wait(lambda: messages.table.rows)[0][1] == "On"
    messages.table.selectRow(0)
    operator.click(messages.remove_button)
    operator.click(operator.dialog(SigningDialog).save_button)
    operator.wait(lambda: not messages.table.rows)


def test_the_status_page_is_set_up(operator, window, tmp_path):
    operator.choose("Status page…")
    form = operator.dialog(PublishingDialog)
    operator.click(form.save_button)
    operator.wait(lambda: "no folder" in form.problem.text())
    form.folder.setText(str(tmp_path))
    operator.click(form.save_button)
    operator.wait((tmp_path / "works.html").exists)


def test_a_plant_in_a_synchronised_folder_is_offered_a_move(operator, tmp_path):
    window = operator.launch(old := plant_in(tmp_path / "OneDrive"))
    operator.press(operator.dialog(QMessageBox).buttons(), "Move")
    operator.wait(lambda: window.plants.path == plants_folder() / "works.clearwell")
    assert (old.exists(), window.plants.preferences.recent_plants) == (False, (str(window.plants.path),))


def test_the_alarm_has_a_sound_of_its_own(operator, window, monkeypatch):
    played = []
    monkeypatch.setattr(sound, "_play", played.append)
    operator.choose("Test the alarm sound")
    with wave.open(str(played[0])) as file:
        assert file.getnframes() / file.getframerate() > 0.5
        assert any(file.readframes(1000))
