from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from engine.domain.watching.limits import Basis
from engine.workflows.alarms.limits import limits_of
from engine.workflows.data.watches import list_watches
from gui.alarms.limits.watch_dialog import WatchDialog


@pytest.fixture
def watching(session, screen, settle):
    def choose(text):
        dialog = WatchDialog(session, screen("now"))
        dialog.open()
        settle(session)
        dialog.choices.setCurrentItem(dialog.choices.findItems(text, Qt.MatchFlag.MatchContains)[0])
        settle(session)
        return dialog

    return choose


def test_a_class_that_is_always_broken_comes_with_offers(plant, watching, press):
    plant.deliver(0, np.random.default_rng(0).normal(3, 0.3, 200).round(2))
    dialog = watching("Class III")
    assert "100 % of 200 readings" in dialog.preview.outcome.text()
    dialog.preview.offer_boxes[1].click()
    assert press(dialog.save_button) is None
    assert [tag.name for tag, _ in list_watches(plant.workspace)] == ["TN"]
    assert [limit.basis for limit in limits_of(plant.workspace, plant.tag.id)] == [Basis.CLASS, Basis.UNUSUAL]


def test_own_limits_replace_the_class_and_keep_its_note(plant, watching, press):
    plant.deliver(0, [0.7, 0.8])
    plant.require(note="Take a sample")
    dialog = watching("own limit")
    dialog.name.setText("Wei")
    dialog.at_most.setText("1,5")
    assert press(dialog.save_button) is dialog
    dialog.at_most.setText("1.5")
    press(dialog.save_button)
    assert [(each.value, each.note) for each in limits_of(plant.workspace, plant.tag.id)] == [(1.5, "Take a sample")]


def test_the_editor_changes_only_what_was_edited(plant, screen, press):
    plant.deliver(0, [12, 13])
    permit = plant.require("1A", day_starts=pd.Timedelta(hours=8), deadband=0.1)
    tab = screen("limits")
    assert "It is still running." in tab.periods.text()

    editor = press(tab.change_button)
    editor.name.setText("Wei")
    editor.form.note.setText("Raise the carbon dose")
    press(editor.save_button)
    assert limits_of(plant.workspace, plant.tag.id) == [replace(permit, note="Raise the carbon dose")]

    editor = press(tab.change_button)
    editor.form.value.setText("12")
    press(editor.save_button)
    assert tab.table.rows[0][1] == "High limit: at most 12 mg/L as a mean over 24 h, with days from 08:00"

    press(press(tab.remove_button).save_button)
    assert not tab.table.rows
