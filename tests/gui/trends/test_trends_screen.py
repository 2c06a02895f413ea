import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from engine.domain.readings import make_readings
from engine.domain.tags import Tag
from engine.plant.tags import add_tags
from engine.service.events import Change
from engine.workflows.ingest.lab_results import store_typed_readings
from gui.plots.time_axis import from_axis, time_to_axis
from gui.trends.screen import TrendsScreen

END = pd.Timestamp("2025-06-01", tz="UTC")
HOUR = pd.Timedelta(hours=1)


@pytest.fixture
def screen(session, qtbot, settle):
    """A hundred days of two tags, with yesterday morning missing."""
    times = pd.date_range(end=END, periods=2400, freq="h").delete(slice(-20, -12))
    for tag in add_tags(session.workspace.plant, [Tag("<b>TN</b>", "mg/L"), Tag("=DO", "mg/L")]):
        store_typed_readings(session.workspace, tag, make_readings(times, tag.id + np.sin(np.arange(len(times))) / 4))
    screen = TrendsScreen(session)
    qtbot.addWidget(screen)
    screen.resize(1200, 600)
    screen.show()
    settle(session)
    screen.tags.list.item(1).setCheckState(Qt.CheckState.Checked)
    settle(session)
    return screen


def drag(plot, start, end):
    plot.show_range(time_to_axis(start), time_to_axis(end))
    plot.view.sigRangeChangedManually.emit([True, False])


def in_view(row):
    return [from_axis(x).tz_localize("UTC") for x in row.plot.view.viewRange()[0]]


def add_reading(screen, settle, time):
    store_typed_readings(screen.session.workspace, screen.plots.rows[0].plot.trend.tag, make_readings([time], [9.0]))
    screen.session.changed.emit(Change.READINGS)
    settle(screen.session)


def test_axes_are_linked_and_a_gap_is_drawn_as_a_gap(screen):
    first, second = screen.plots.rows
    drag(second.plot, END - 24 * HOUR, END)
    assert in_view(first) == [END - 24 * HOUR, END]
    curve = first.plot.readings.curve
    breaks = [from_axis(x) for x in curve.xData[:-1][~curve.opts["connect"][:-1]]]
    assert breaks == [(END - 20 * HOUR).tz_localize(None)]


def test_the_cursor_reads_out_every_plot(screen):
    first, second = screen.plots.rows
    first.plot.cursor_moved.emit(time_to_axis(END) - 600)
    assert second.read_out.text() == f"2025-06-01 00:00  {2 + np.sin(2391) / 4:.3f} mg/L"


def test_a_zoomed_view_of_the_latest_moves_on_and_keeps_its_width(screen, settle):
    drag(screen.plots.rows[0].plot, END - 5 * HOUR, END + HOUR)
    add_reading(screen, settle, END + 2 * HOUR)
    assert in_view(screen.plots.rows[1]) == [END - 3 * HOUR, END + 3 * HOUR]
    assert screen.plots.rows[0].plot.view.viewRange()[1][1] >= 9


def test_a_view_of_the_past_stays_put(screen, settle):
    drag(screen.plots.rows[0].plot, END - 90 * HOUR, END - 80 * HOUR)
    add_reading(screen, settle, END + HOUR)
    assert in_view(screen.plots.rows[0]) == [END - 90 * HOUR, END - 80 * HOUR]


def test_all_reaches_the_first_reading(screen, settle):
    screen.presets["All"].click()
    settle(screen.session)
    assert in_view(screen.plots.rows[0])[0] == END - 2399 * HOUR


def test_the_data_in_view_is_saved_with_names_as_text(screen, settle, tmp_path, monkeypatch):
    monkeypatch.setattr("gui.trends.screen.ask_where_to_save", lambda _, __, kind: tmp_path / f"out.{kind}")
    drag(screen.plots.rows[0].plot, END - 2 * HOUR, END)
    screen.save_data.click()
    screen.save_picture.click()
    settle(screen.session)
    saved = pd.read_csv(tmp_path / "out.csv")
    assert saved["tag"].tolist() == ["<b>TN</b>"] * 3 + ["'=DO"] * 3
    assert saved["time"].iloc[-1] == "2025-06-01T00:00:00+00:00"
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_no_two_dates_on_the_axis_overlap(screen):
    axis = screen.plots.rows[0].plot.getAxis("bottom")
    screen.grab()
    for days in (20, 45, 60, 90):
        start, end = time_to_axis(END) - days * 86_400, time_to_axis(END) + 86_400
        ticks = sorted(tick for _, level in axis.tickValues(start, end, 900) for tick in level)
        assert np.diff(ticks).min() * 900 / (end - start) >= axis.fontMetrics.horizontalAdvance("06-01")
