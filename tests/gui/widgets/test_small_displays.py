import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, QSize, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from gui.dialogs.base import Dialog
from gui.plots.chart import Chart
from gui.plots.time_axis import TimeAxis
from gui.theme import font
from gui.widgets.basics import button, column, drop_down
from gui.widgets.elided_label import fit_lines
from gui.widgets.scrolling_page import ScrollingPage


def test_a_page_fills_a_roomy_view_and_scrolls_in_a_low_one(qtbot):
    view = ScrollingPage(page := QWidget(), 540)
    qtbot.addWidget(view)
    view.show()
    view.resize(780, 640)
    qtbot.waitUntil(lambda: page.size() == QSize(780, 640))
    view.resize(780, 400)
    qtbot.waitUntil(lambda: view.verticalScrollBar().isVisible() and page.width() == view.viewport().width())
    assert page.height() > 500


def test_a_dialog_grows_with_its_fields_and_past_the_display_scrolls_them_above_its_buttons(qtbot):
    dialog, fields = Dialog(None, "Tall"), [drop_down(["a", "b"]) for _ in range(60)]
    dialog.arrange(column(*fields), save := button("Save", dialog.accept))
    for field in fields[2:]:
        field.hide()
    dialog.show()
    bar = dialog.findChild(QScrollArea).verticalScrollBar()
    for field in fields[:18]:
        field.show()
    qtbot.waitUntil(lambda: dialog.height() > 18 * fields[0].height() and not bar.maximum())
    for field in fields:
        field.show()
    qtbot.waitUntil(lambda: bar.maximum() > 0 and dialog.rect().contains(save.geometry()))
    assert dialog.height() < QApplication.primaryScreen().availableSize().height()

    keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(fields[0], QWheelEvent(QPointF(), QPointF(), QPoint(), QPoint(0, -120), *keys))
    assert fields[0].currentText() == "a"
    dialog.reject()


def test_a_small_chart_keeps_its_legend_and_its_axis_title_in_view(qtbot):
    qtbot.addWidget(chart := Chart())
    chart.show()
    chart.restart("", title := "Total nitrogen at the outlet of the second line (mg/L)")
    for number in range(4):
        chart.draw([0, 1], [0, number], "red", f"The forecast of model {number}")
    chart.resize(420, 220)
    axis = chart.getAxis("left")
    qtbot.waitUntil(lambda: axis.labelText != title and chart.getViewBox().geometry().right() <= 420)
    assert axis.labelText.endswith("(mg/L)")
    assert chart.getPlotItem().legend.geometry().right() <= 420
    assert title in chart.numbers()().headings


@pytest.mark.parametrize("hours", [1, 8, 12, 18, 30, 72])
def test_a_narrow_time_axis_has_several_labels_wherever_now_falls(qapp, hours):
    axis = TimeAxis()
    axis.fontMetrics = QWidget().fontMetrics()
    for start in range(0, 86_400, 2_500):
        axis.show_now(pd.Timestamp(start + 2_700 * hours, unit="s"))
        assert sum(len(ticks) for _, ticks in axis.tickValues(start, start + 3_600 * hours, 420)) >= 3


def test_a_line_never_parts_a_number_from_its_unit():
    for width in range(120, 260, 4):
        first, *_ = fit_lines("At its worst it was 2.68 mg/L for 12 h today.", font(), width, 2)
        assert not first.endswith(("/", "2.68", "12"))
