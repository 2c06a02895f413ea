import pandas as pd
from PySide6.QtWidgets import QWidget

from engine.workflows.data.watches import watch_of
from gui.overview.settings_dialog import ForecastSettingsDialog
from tests.driven import driven_values, store


def test_a_horizon_that_cannot_be_read_is_explained_and_can_be_corrected(qtbot, session, workspace, settle):
    watch, window = store(workspace, driven_values(300)), QWidget()
    qtbot.addWidget(window)
    dialog = ForecastSettingsDialog(session, window, watch)
    dialog.open()
    dialog.horizon.setFocus()
    dialog.horizon.setText("soon")
    dialog.save_button.click()
    settle(session)
    assert "soon" in dialog.problem.text()
    assert dialog.focusWidget() is dialog.horizon
    dialog.problem.setText(dialog.problem.text() * 4)
    qtbot.waitUntil(lambda: dialog.problem.height() >= dialog.problem.heightForWidth(dialog.problem.width()))

    dialog.horizon.setText("6h")
    dialog.save_button.click()
    settle(session)
    assert watch_of(workspace, watch.tag_id).horizon == pd.Timedelta(hours=6)
