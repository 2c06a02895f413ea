from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt

from engine.domain.forecasts import BreachRisk, ModelChoice, Side, Threshold
from engine.domain.watching.watches import Watch
from engine.plant.forecasts import add_forecast
from engine.service.events import Change
from engine.workflows.analysis.ranking import InputOverride
from engine.workflows.data.watches import save_watch, watch_of
from engine.workflows.forecasts.grids import candidate_tags
from gui.drivers.explanation.waterfall_dialog import WaterfallDialog
from gui.drivers.screen import DriversScreen
from tests.engine.explanation.forecasts import ORIGIN, forecast_with, pull
from tests.engine.selection.plants import store
from tests.engine.selection.series import frame_of, planted

FORECAST = forecast_with(pull("<b>flow", 0.3, 0.0), pull("TN", -0.05, 0.4, standing=0.9))


@pytest.fixture
def tags(workspace):
    tags = store(workspace, frame_of(planted(400, lag=3, noise_tags=1)) + 10, site="works")
    tags |= store(workspace, frame_of({"upstream": np.arange(400.0)}), site="river")
    save_watch(workspace, Watch(tags["TN"].id, horizon=pd.Timedelta("3h"), model=ModelChoice("linear")))
    return tags


@pytest.fixture
def open_screen(qtbot, session, settle):
    def opened(tab="why"):
        screen = DriversScreen(session)
        qtbot.addWidget(screen)
        screen.resize(1200, 650)
        screen.show()
        settle(session)
        screen.tabs.setCurrentWidget(getattr(screen, tab))
        settle(session)
        return screen

    return opened


def click_at(qtbot, plot, x, y):
    plot.grab()  # lays the plot out
    position = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y)))
    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=position)


def column(table, heading):
    headings = [table.model().headerData(at, Qt.Orientation.Horizontal) for at in range(table.model().columnCount())]
    return {name: row[headings.index(heading)] for name, row in zip(table.names, table.rows, strict=True)}


def test_the_dialog_explains_whichever_point_is_clicked(qtbot):
    dialog = WaterfallDialog(None, FORECAST, 0)
    dialog.show()
    panel = dialog.panel
    assert panel.sentence.text() == "Mainly: <b>flow up since 06:00."
    assert panel.sentence.textFormat() == Qt.TextFormat.PlainText
    click_at(qtbot, panel.strip, panel.band.seconds[1], FORECAST.median[1])
    assert panel.sentence.text() == "Mainly: TN already high and rising."
    assert panel.waterfall.bars.opts["x1"][-1] == pytest.approx(FORECAST.median[1])
    dialog.close()


def test_why_shows_the_limit_and_the_value_of_each_input(qtbot):
    risk = BreachRisk(Threshold(1.6, Side.ABOVE), 0.2, ORIGIN)
    flow = replace(pull("flow", 0.3), latest=2140.0, unit="m³/h")
    dialog = WaterfallDialog(None, forecast_with(flow, risks=(risk,)), 0)
    qtbot.addWidget(dialog)
    assert dialog.panel.figures.text().endswith("That is 0.10 mg/L below the limit of 1.6 mg/L.")
    dialog.show()
    qtbot.waitUntil(lambda: hasattr(dialog.panel.waterfall, "limit_line"))
    assert dialog.panel.waterfall.limit_line.value() == 1.6
    assert (1, "2140 m³/h · flow up since 06:00") in dialog.panel.waterfall.getAxis("right")._tickLevels[0]


def test_it_leads_with_the_direction_and_lag_of_each_input(session, tags, open_screen):
    forecast = forecast_with(pull("noise 0", 0.3), pull("driver", 0.1))
    add_forecast(session.workspace.plant, tags["TN"].id, forecast, ORIGIN)
    assert open_screen().conclusion.text() == "TN tends to rise about 3 h after driver rises."


def test_an_empty_plant_says_what_to_do(open_screen):
    assert "Drop an export" in open_screen().pages.advice.text()


def test_it_opens_on_the_latest_forecast_and_stays_on_the_chosen_time(qtbot, session, settle, tags, open_screen):
    why = (screen := open_screen()).why
    assert screen.tabs.currentWidget() is why
    assert "no forecast yet" in why.pages.advice.text()

    def issue(forecast):
        add_forecast(session.workspace.plant, tags["TN"].id, forecast, ORIGIN)
        session.changed.emit(Change.FORECASTS)
        settle(session)

    issue(FORECAST)
    assert why.panel.isVisible()
    assert why.panel.sentence.text() == "Mainly: TN already high and rising."
    hour = pd.Timedelta("1h")
    issue(replace(FORECAST, origin=ORIGIN + hour, times=tuple(time + hour for time in FORECAST.times)))
    assert why.panel.points.currentIndex() == 0


def test_the_ranking_is_kept_and_can_be_overruled(qtbot, session, settle, tags, open_screen):
    tab = open_screen("ranking").ranking
    assert column(tab.table, "Verdict") == {"driver": "Selected", "noise 0": "–", "upstream": "Not ranked"}
    assert column(tab.table, "Lag")["driver"] == "3h"
    assert column(tab.table, "Direction")["driver"] == "↑ Same way"
    assert tab.conclusion.text() == "TN tends to rise about 3 h after driver rises."
    tab.views.setCurrentIndex(1)
    assert len(tab.radar.getPlotItem().legend.items) == 4

    for name, use in (
        ("driver", InputOverride.PINNED),
        ("driver", InputOverride.BARRED),
        ("upstream", InputOverride.PINNED),
    ):
        tab.table.selectRow(tab.table.names.index(name))
        qtbot.mouseClick(tab.use_buttons[use], Qt.MouseButton.LeftButton)
        settle(session)
    watch = watch_of(session.workspace, tags["TN"].id)
    assert watch.pinned == (tags["upstream"].id,)
    assert [tag.name for tag in candidate_tags(session.workspace, watch)] == ["noise 0", "upstream"]

    started = []
    session.job_started.connect(started.append)
    reopened = open_screen("ranking").ranking
    assert not started
    assert column(reopened.table, "Verdict") == {"driver": "Barred", "noise 0": "–", "upstream": "Pinned"}
    assert column(reopened.table, "SHAP\nmg/L") == column(tab.table, "SHAP\nmg/L")


def test_a_cancelled_ranking_offers_another_try(session, tags, open_screen):
    session.job_started.connect(lambda job: job.cancel())
    assert open_screen("ranking").ranking.pages.advice.text() == "Stopped before it was done."


def test_too_little_history_is_explained_in_place(workspace, open_screen):
    store(workspace, frame_of(planted(20, noise_tags=0)) + 10)
    assert "Import more history" in open_screen("pairs").pairs.pages.advice.text()


def test_a_heat_map_cell_opens_its_scatter_plot(qtbot, tags, open_screen):
    tab = open_screen("pairs").pairs
    dcc = tab.heat_map.values
    qtbot.keyClick(tab.measures, Qt.Key.Key_Down)
    assert tab.heat_map.values[0, 1] != dcc[0, 1]
    click_at(qtbot, tab.heat_map, 2, 1)
    labels = [tab.scatter.getAxis(side).labelText for side in ("left", "bottom")]
    assert labels == ["driver (mg/L)", "noise 0 (mg/L)"]
    assert tab.verdict.text().startswith(f"DCC {dcc[1, 2]:.2f}")


def test_many_forecasts_show_what_the_model_leans_on(qtbot, tags, open_screen):
    tab = open_screen("influences").influences
    assert (tab.steps.currentText(), tab.sources.currentText()) == ("3 h ahead", "driver")
    assert tab.dependence.getAxis("bottom").labelText == "driver (mg/L)"
    assert np.corrcoef(*tab.dependence.dots.getData())[0, 1] > 0.2
    furthest = tab.bars.bars.opts["x1"][0]
    qtbot.keyClick(tab.steps, Qt.Key.Key_Home)
    assert tab.bars.bars.opts["x1"][0] < furthest
