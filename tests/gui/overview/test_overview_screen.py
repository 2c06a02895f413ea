import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from engine.domain.forecasts import Side
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Level, Limit
from engine.domain.watching.watches import Watch
from engine.plant.tags import TAGS, add_tags
from engine.service.events import Change
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import save_watch
from engine.workflows.ingest.lab_results import store_typed_readings
from gui.plant_view import PlantView
from gui.screens import SCREENS
from tests.alarm_plant import AlarmPlant, at

# What is left for the plant's view once the desktop, the title, the menus and the status bar have their room.
SMALL, LARGE = (1366, 645), (1920, 955)


@pytest.fixture
def plant(workspace, monkeypatch):
    monkeypatch.setattr("gui.alarms.annunciator.play_alarm_sound", lambda: None)
    plant = AlarmPlant(workspace)
    plant.deliver(0, [0.7, 0.8, 0.75, 0.72])
    plant.require()
    return plant


@pytest.fixture
def show(plant, session, qtbot, settle):
    """Call it to watch this many tags in all, and get the Overview at this size."""

    def open_view(count, size=SMALL):
        for tag in add_tags(session.workspace.plant, [Tag(f"Tank {number}", "mg/L") for number in range(2, count + 1)]):
            store_typed_readings(session.workspace, tag, make_readings([at(2), at(3)], [1.0, float(tag.id)]))
            save_watch(session.workspace, Watch(tag.id))
        view = PlantView(session, "overview")
        qtbot.addWidget(view)
        view.resize(*size)
        view.show()
        settle(session)
        qtbot.wait(20)
        return view, view.screen_named("overview")

    return open_view


def names(overview):
    tiles = sorted(overview.grid.tiles.values(), key=lambda tile: (tile.y(), tile.x()))
    return [tile.status.tag.name for tile in tiles]


@pytest.mark.parametrize(("count", "size"), [(12, SMALL), (30, LARGE)])
def test_every_tile_is_in_view_with_no_scrolling_above_a_usable_plot(show, count, size):
    view, overview = show(count, size)
    boxes = [tile.geometry() for tile in overview.grid.tiles.values()]
    assert (len(boxes), view.size().toTuple()) == (count, size)
    assert all(overview.grid.viewport().rect().contains(box) for box in boxes)
    assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))
    assert overview.card.plot.height() >= 220


def test_with_two_tags_the_plot_takes_the_whole_height(show):
    _, overview = show(2)
    assert overview.card.height() == overview.pages.height()
    assert overview.grid.x() > overview.card.geometry().right()


def test_the_gravest_tag_is_shown_until_the_operator_chooses_one(show, plant, session, settle, qtbot):
    _, overview = show(4)
    tiles = overview.grid.tiles
    qtbot.mousePress(tiles[4], Qt.MouseButton.LeftButton)
    qtbot.mouseRelease(tiles[4], Qt.MouseButton.LeftButton, pos=tiles[4].mapFromParent(tiles[1].geometry().center()))
    settle(session)
    assert (names(overview), overview.card.name.text()) == (["Tank 4", "TN", "Tank 2", "Tank 3"], "Tank 4")

    plant.deliver(4, [1.2])
    session.changed.emit(Change.ALARMS)
    settle(session)
    assert names(overview) == ["TN", "Tank 4", "Tank 2", "Tank 3"]
    assert overview.card.condition.text() == "▲ TN is 1.2 mg/L, above 1 mg/L (Class III), since 04:00."
    assert [row.remark.text() for row in overview.permit.bars.rows] == ["▲ 1.2 mg/L · In breach"]

    qtbot.mouseClick(overview.grid.tiles[3], Qt.MouseButton.LeftButton)
    session.changed.emit(Change.ALARMS)
    settle(session)
    assert (overview.card.name.text(), overview.card.value.text()) == ("Tank 3", "3.00 mg/L")
    assert (overview.card.plot.trend.tag.id, overview.permit.none_set.isVisible()) == (3, True)


def test_a_warning_is_shown_with_what_pushes_it(show, plant):
    plant.forecast(3, 0.78)
    _, overview = show(1)
    assert "78 %" in overview.card.headline.text()
    name, _, amount = overview.drivers.rows[0]
    assert (name.text(), amount.text()) == ("Its own past", "+0.30 mg/L")
    assert overview.card.plot.band.median.getData()[1][0] == 0.72


def test_the_labels_of_close_limits_lie_apart_and_beside_the_data(show, plant):
    for value, averaging in ((1.01, None), (0.99, pd.Timedelta(days=1)), (50, None)):
        set_limit(
            plant.workspace, Limit(1, Side.ABOVE, (Level(value),), name="A long name for a limit", averaging=averaging)
        )
    plot = show(12)[1].card.plot
    labels, line = plot.margin.labels(), plot.fontMetrics().height() * 0.85
    assert [label.bound for label in labels] == ["≤ 50 mg/L ↑", "≤ 1.01 mg/L", "≤ 1 mg/L", "≤ 0.99 mg/L"]
    edges = np.ravel([(label.top, label.top + (1 + label.name_lines) * line) for label in labels])
    assert np.all(np.diff([0, *edges, plot.margin.height()]) >= 0)
    assert plot.margin.x() >= plot.view.geometry().right()


def test_a_very_long_tag_name_widens_no_screen(show, plant, session, settle):
    plant.deliver(4, [1.2])
    TAGS.put(plant.workspace.plant, 1, replace(plant.tag, name="Final_effluent_" * 10 + "nitrate"))
    plant.check()
    view, overview = show(2)
    assert overview.card.name.is_cut
    for name in SCREENS:
        view.show_screen(name)
        settle(session)
        for tabs in view.screen_named(name).findChildren(QTabWidget)[: name in ("alarms", "data")]:
            for index in range(tabs.count()):
                tabs.setCurrentIndex(index)
                settle(session)
        assert view.minimumSizeHint().width() <= SMALL[0], name
