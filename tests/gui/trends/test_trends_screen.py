import numpy as np
import openpyxl
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.plant.tags import add_tags
from engine.service.events import Change
from engine.workflows.ingest.lab_results import store_typed_readings
from engine.workflows.logbook.notes import list_notes
from engine.workflows.trends.groups import list_groups
from gui.logbook.note_dialog import NoteDialog
from gui.plots.time_axis import from_axis, time_to_axis
from gui.trends.group_picker import GroupDialog
from gui.trends.screen import TrendsScreen
from tests.gui.driver import PATIENCE_MS

END = pd.Timestamp("2025-06-01", tz="UTC")
HOUR = pd.Timedelta(hours=1)


@pytest.fixture
def wait(session, qtbot):
    def until_drawn(screen):
        qtbot.waitUntil(lambda: not session.busy and not screen.plots.is_drawing, timeout=PATIENCE_MS)
        QApplication.processEvents()

    return until_drawn


@pytest.fixture
def screen(session, qtbot, wait):
    """A hundred days of two tags, with yesterday morning missing."""
    times = pd.date_range(end=END, periods=2400, freq="h").delete(slice(-20, -12))
    for tag in add_tags(session.workspace.plant, [Tag("<b>TN</b>", "mg/L"), Tag("=DO", "mg/L")]):
        store_typed_readings(session.workspace, tag, make_readings(times, tag.id + np.sin(np.arange(len(times))) / 4))
    screen = TrendsScreen(session)
    qtbot.addWidget(screen)
    screen.resize(1200, 600)
    screen.show()
    wait(screen)
    screen.tags.list.item(1).setCheckState(Qt.CheckState.Checked)
    wait(screen)
    return screen


def drag(plot, start, end):
    plot.show_range(time_to_axis(start), time_to_axis(end))
    plot.view.sigRangeChangedManually.emit([True, False])


def in_view(pane):
    return [from_axis(x).tz_localize("UTC") for x in pane.plot.view.viewRange()[0]]


def pick(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())


def add_reading(screen, wait, time):
    store_typed_readings(screen.session.workspace, screen.plots.trends[0].tag, make_readings([time], [9.0]))
    screen.session.changed.emit(Change.READINGS)
    wait(screen)


def type_into(qtbot, box, text):
    box.selectAll()
    qtbot.keyClicks(box, text)
    qtbot.keyClick(box, Qt.Key.Key_Return)


def test_plots_share_one_time_axis_and_a_gap_is_drawn_as_a_gap(screen):
    first, second = screen.plots.panes
    drag(second.plot, END - 24 * HOUR, END)
    assert in_view(first) == [END - 24 * HOUR, END]
    axis = screen.plots.ruler.axis
    assert list(axis.range) == first.plot.view.viewRange()[0]
    assert axis.width() == first.plot.view.width() == second.plot.view.width()
    curve = first.plot.readings.curve
    breaks = [from_axis(x) for x in curve.xData[:-1][~curve.opts["connect"][:-1]]]
    assert breaks == [(END - 20 * HOUR).tz_localize(None)]


def test_any_number_of_tags_is_shown_each_with_its_own_value(screen, session, wait):
    for tag in add_tags(session.workspace.plant, [Tag(f"Pump {number}", "Hz") for number in range(8)]):
        store_typed_readings(session.workspace, tag, make_readings([END], [float(tag.id)]))
    session.changed.emit(Change.TAGS)
    wait(screen)
    screen.plots.panes[0].plot.cursor_moved.emit(time_to_axis(END) - 600)
    for row in range(2, 10):
        screen.tags.list.item(row).setCheckState(Qt.CheckState.Checked)
    screen.tags.choose(1, ticked=False)
    for layout in ("Stacked", "Overlaid"):
        pick(screen.layout_choice, layout)
        wait(screen)
        shown = {entry.name.text(): entry.value.text() for pane in screen.plots.panes for entry in pane.entries}
        pumps = {f"Pump {number}": f"{number + 3} Hz" for number in range(8)}
        assert shown == {"=DO": f"{2 + np.sin(2391) / 4:.5g} mg/L", **pumps}


def test_overlaid_tags_differ_in_colour_and_one_can_take_the_second_axis(screen, wait):
    pick(screen.layout_choice, "Overlaid")
    wait(screen)
    screen.tag_menu(2).actions()[0].trigger()
    wait(screen)
    [pane] = screen.plots.panes
    first, second = pane.plot.layers
    assert first.colour != second.colour
    assert pane.plot.getAxis("left").range == pytest.approx([0.7, 1.3], abs=0.05)
    assert pane.plot.getAxis("right").range == pytest.approx([1.7, 2.3], abs=0.05)
    assert (second.view.viewRange()[0], second.view.geometry()) == (first.view.viewRange()[0], first.view.geometry())
    first.lines["readings"].curve.hide()  # it has the same shape, and lies in front
    picture = pane.plot.grab().toImage()
    hues = {picture.pixelColor(x, y).hue() for x in range(300, 330) for y in range(picture.height())}
    assert QColor(second.colour).hue() in hues


def test_a_zoomed_view_of_the_latest_moves_on_and_keeps_its_width(screen, wait):
    drag(screen.plots.panes[0].plot, END - 5 * HOUR, END + HOUR)
    add_reading(screen, wait, END + 2 * HOUR)
    assert in_view(screen.plots.panes[1]) == [END - 3 * HOUR, END + 3 * HOUR]
    assert screen.plots.panes[0].plot.view.viewRange()[1][1] >= 9


def test_a_view_of_the_past_stays_put(screen, wait):
    drag(screen.plots.panes[0].plot, END - 90 * HOUR, END - 80 * HOUR)
    add_reading(screen, wait, END + HOUR)
    assert in_view(screen.plots.panes[0]) == [END - 90 * HOUR, END - 80 * HOUR]


def test_all_reaches_the_first_reading(screen, wait):
    screen.time_bar.presets["All"].click()
    wait(screen)
    assert in_view(screen.plots.panes[0])[0] == END - 2399 * HOUR


def test_typed_dates_load_that_time_and_nonsense_changes_nothing(screen, wait, qtbot):
    type_into(qtbot, screen.time_bar.end, "2025-03-02")
    type_into(qtbot, screen.time_bar.start, "2025-03-01 06:00")
    wait(screen)
    wanted = [pd.Timestamp("2025-03-01 06:00", tz="UTC"), pd.Timestamp("2025-03-03", tz="UTC")]
    assert in_view(screen.plots.panes[1]) == wanted
    assert screen.plots.panes[1].entries[0].about.text() == "2025-03-03 00:00"
    for nonsense in ("yesterday", "9999-01-01"):
        type_into(qtbot, screen.time_bar.start, nonsense)
        assert (in_view(screen.plots.panes[1]), screen.time_bar.problem.text()[:13]) == (wanted, "Write it like")


def test_the_wheel_zooms_only_with_ctrl(screen):
    pane = screen.plots.panes[0]
    middle, widths = QPointF(pane.plot.rect().center()), []
    for keys in (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier):
        before = np.diff(screen.plots.range_in_view)[0]
        how = QPoint(), QPoint(0, 120), Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(pane.plot.viewport(), QWheelEvent(middle, pane.plot.mapToGlobal(middle), *how))
        widths.append(np.diff(screen.plots.range_in_view)[0] / before)
    assert widths[0] == 1 > widths[1]


def test_a_saved_group_brings_back_its_tags_and_their_look(screen, wait):
    pick(screen.layout_choice, "Overlaid")
    pick(screen.mean, "Daily means")
    screen.time_bar.presets["Day"].click()
    screen.groups.save_button.click()
    dialog = screen.findChild(GroupDialog)
    dialog.name.setText("Night & day")
    dialog.save_button.click()
    wait(screen)
    assert screen.groups.names.currentText() == list_groups(screen.session.workspace)[0].name == "Night & day"

    screen.tags.clear_button.click()
    pick(screen.mean, "No means")
    screen.time_bar.presets["Month"].click()
    assert screen.groups.names.currentIndex() == -1
    pick(screen.groups.names, "Night & day")
    wait(screen)
    [pane] = screen.plots.panes
    assert (in_view(pane)[0], len(pane.entries)) == (END - 24 * HOUR, 2)
    assert "Daily means" in screen.plots.key.kinds


def test_one_click_above_a_plot_adds_a_note_there_and_a_click_on_it_opens_it(screen, wait, qtbot):
    plot = screen.plots.panes[1].plot
    drag(plot, END - 10 * HOUR, END)
    lane = plot.lane.sceneBoundingRect().center().toPoint()
    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=lane)
    wait(screen)
    dialog = QApplication.activeModalWidget()
    dialog.text.setPlainText("Blower 2 tripped")
    dialog.name.setText("Wei")
    dialog.save_button.click()
    wait(screen)
    [note] = list_notes(screen.session.workspace)
    assert note.tag_ids == (2,)
    assert abs(note.start - (END - 5 * HOUR)) <= pd.Timedelta(minutes=2)
    assert [[pill.text for pill in pane.plot.lane.pills()] for pane in screen.plots.panes] == [[], [note.text]]

    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=lane + QPoint(20, 0))
    wait(screen)
    opened = QApplication.activeModalWidget()
    assert isinstance(opened, NoteDialog)
    assert opened.text.toPlainText() == note.text
    opened.reject()


def test_what_is_in_view_is_saved_with_names_as_text(screen, wait, tmp_path, monkeypatch):
    for module in ("gui.trends.screen", "gui.widgets.exporting"):
        monkeypatch.setattr(f"{module}.ask_where_to_save", lambda _, __, kind: tmp_path / f"out.{kind}")
    drag(screen.plots.panes[0].plot, END - 2 * HOUR, END)
    screen.save_readings()
    screen.plots.exporter.save_picture()
    screen.plots.exporter.save_workbook()
    wait(screen)
    saved = pd.read_csv(tmp_path / "out.csv")
    assert saved["tag"].tolist() == ["<b>TN</b>"] * 3 + ["'=DO"] * 3
    assert saved["time"].iloc[-1] == "2025-06-01T00:00:00+00:00"
    assert QImage(tmp_path / "out.png").height() > sum(pane.height() for pane in screen.plots.panes)
    headings, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert headings == ("Time", "<b>TN</b> (mg/L)", "=DO (mg/L)")
    assert [row[0] for row in rows] == [(END - hours * HOUR).tz_localize(None) for hours in (2, 1, 0)]
    assert [row[2] for row in rows] == pytest.approx(2 + np.sin([2389, 2390, 2391]) / 4)


def test_no_two_labels_on_the_time_axis_overlap(screen):
    axis = screen.plots.ruler.axis
    screen.grab()
    axis.show_now(END - 3 * HOUR)
    for days in (1, 20, 45, 60, 90):
        start, end = time_to_axis(END) - days * 86_400, time_to_axis(END) + 86_400
        axis.setRange(start, end)
        spans = []
        for spacing, ticks in axis.tickValues(start, end, 900):
            for tick, text in zip(ticks, axis.tickStrings(ticks, 1, spacing), strict=True):
                x, half = (tick - start) * 900 / (end - start), axis.fontMetrics.horizontalAdvance(text) / 2
                spans.append((x - half, x + half))
        assert np.all(np.diff(np.ravel(sorted(spans))) > 0)
