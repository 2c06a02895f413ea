import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from engine.domain.forecasts import Side
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Event
from engine.domain.watching.limits import Level, Limit
from engine.workflows.alarms.handling import journal_entries
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import find_tag, list_tags
from engine.workflows.ingest.importing import ImportOptions, import_files
from gui.data.screen import DataScreen
from gui.data.tags.table import KNOWN, PLACE, UNIT
from gui.plots.time_axis import from_axis


@pytest.fixture
def screen(session, settle, qtbot, tmp_path):
    times = pd.date_range("2024-01-01", periods=400, freq="h", name="time")
    headings = ["TKN (mg/L)", "NO3-N (mg/L)", "pH", "<b>Flow (m3/h)"]
    table = pd.DataFrame(np.random.default_rng(0).normal(7, 0.2, (400, 4)).round(2), times, headings)
    table.iloc[100:103] = 0
    table.iloc[200, 0] = 30
    table.to_csv(tmp_path / "scada.csv")
    import_files(session.workspace, [tmp_path / "scada.csv"], ImportOptions(), Progress())
    screen = DataScreen(session)
    qtbot.addWidget(screen)
    screen.resize(1250, 660)
    screen.show()
    settle(session)
    return screen


@pytest.fixture
def press(screen, settle, qtbot):
    """Click a button, wait for its work, and return the dialog that is then open, if any."""

    def click(button):
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        settle(screen.session)
        return next((dialog for dialog in screen.findChildren(QDialog) if dialog.isVisible()), None)

    return click


@pytest.fixture
def open_tab(screen, settle):
    def show(tab):
        screen.tabs.setCurrentWidget(tab)
        settle(screen.session)
        return tab

    return show


def column(table, index):
    return [row[index] for row in table.rows]


def test_a_fault_leads_from_the_coverage_to_its_readings(screen, settle, press):
    coverage = screen.coverage
    assert column(coverage.chart, 4) == [3, 3, 3, 3]
    assert column(coverage.findings, 5) == ["Communications fault"]
    coverage.with_warnings.setChecked(True)
    assert column(coverage.findings, 5) == ["Spike", "Communications fault"]
    assert not coverage.chart.grab().isNull()

    coverage.findings.activated.emit(coverage.findings.model().index(0, 0))
    settle(screen.session)
    assert screen.tabs.currentWidget() is screen.flags
    assert screen.flags.findings.chosen.first_value == 30
    assert from_axis(np.mean(screen.flags.plot.view.viewRange()[0])) == pd.Timestamp("2024-01-09 08:00")


def test_a_period_is_excluded_with_a_note_and_taken_back(screen, open_tab, press):
    flags = open_tab(screen.flags)
    flags.findings.selectRow(0)
    dialog = press(flags.exclude)
    assert press(dialog.save_button) is dialog
    assert "Write a note" in dialog.problem.text()
    dialog.note.setText("=calibration")
    assert press(dialog.save_button) is dialog
    assert "Give your name" in dialog.problem.text()
    dialog.name.setText("Operator")
    assert press(dialog.save_button) is None
    assert column(flags.findings, 5)[0] == "Excluded"
    assert column(flags.exclusions, 2) == ["=calibration"]

    flags.lists.setCurrentWidget(flags.exclusions)
    flags.exclusions.selectRow(0)
    press(press(flags.take_back).save_button)  # the name is remembered
    assert column(flags.findings, 5)[0] == "Spike"


def test_tags_are_edited_summed_merged_and_given_a_result(screen, open_tab, press):
    tab = open_tab(screen.tag_list)
    dialog = press(tab.edit)
    dialog.tag_name.setText("Kjeldahl")
    dialog.delay.setText("2d")
    press(dialog.save_button)

    dialog = press(tab.derive)
    dialog.kind.setCurrentText("A sum of tags")
    dialog.tag_name.setText("TN")
    for part in (0, 1):
        dialog.parts.item(part).setCheckState(Qt.CheckState.Checked)
    press(dialog.save_button)
    assert tab.table.rows[-1] == ["TN", "mg/L", "TN", None, "", "After 2 days", "Kjeldahl + NO3-N"]

    dialog = press(tab.type_in)
    dialog.tag.setCurrentIndex(dialog.tag.count() - 1)
    dialog.new_name.setText("Lab pH")
    dialog.time.setText("2024-01-02 10:00")
    dialog.value.setText("8.5")
    press(dialog.save_button)
    tab.search.setText("lab")
    dialog = press(tab.merge)
    assert dialog.into.tag.name == "pH"
    assert "disagree: 1" in dialog.consequences.text()
    dialog.name.setText("Operator")
    press(dialog.save_button)
    tab.search.setText("ph")
    assert column(tab.table, 0) == ["pH"]
    press(press(tab.separate).save_button)
    assert column(tab.table, 0) == ["pH", "Lab pH"]


def test_a_new_unit_for_a_tag_with_a_limit_takes_a_name(screen, open_tab, press, workspace):
    set_limit(workspace, Limit(find_tag(workspace, "TKN").id, Side.ABOVE, (Level(9.0),)))
    dialog = press(open_tab(screen.tag_list).edit)
    assert "TKN · High limit" in dialog.consequences.text()
    dialog.unit.setText("µg/L")
    assert press(dialog.save_button) is dialog
    dialog.name.setText("Operator")
    assert press(dialog.save_button) is None
    entry = journal_entries(workspace)[-1]
    assert (entry.event, entry.by) == (Event.TAG_CHANGED, "Operator")


def test_undoing_the_only_import_empties_the_screen(screen, open_tab, press):
    files = open_tab(screen.files)
    assert files.table.rows[0][1:4] == ["scada.csv", 4, "1,600"]
    files.table.selectRow(0)
    dialog = press(files.undo)
    dialog.name.setText("Operator")
    press(dialog.save_button)
    assert screen.pages.advice.isVisible()
    assert "no readings yet" in screen.pages.advice.text()


def test_statistics_and_their_plots(screen, open_tab):
    tab = open_tab(screen.statistics)
    assert column(tab.table, 1) == [397] * 4
    assert column(tab.table, 13)[0] == "No"
    assert tab.histogram.getAxis("bottom").labelText == "TKN (mg/L)"
    tab.table.selectRow(3)
    assert tab.histogram.getAxis("bottom").labelText == "&lt;b&gt;Flow (m³/h)"
    tab.plots.setCurrentWidget(tab.boxes)
    assert len(tab.boxes.getPlotItem().items) == 3 * 4
    tab.plots.setCurrentWidget(tab.pearson)
    assert np.diag(tab.pearson.values) == pytest.approx(1)


def test_preprocessing_is_drawn_before_and_after(screen, open_tab, settle):
    tab = open_tab(screen.preprocessing)
    tab.iqr_rule.setChecked(True)
    tab.smooth.setChecked(True)
    settle(screen.session)
    before, after = (plot.readings.series.values for plot in (tab.before, tab.after))
    assert before.max() == 30
    assert after.max() < 8
    assert "Removed" in tab.effect.text()


def test_a_load_and_a_formula_are_added(screen, open_tab, press):
    tab = open_tab(screen.tag_list)
    press(press(tab.derive).save_button)
    dialog = press(tab.derive)
    dialog.kind.setCurrentText("A formula")
    dialog.tag_name.setText("Ratio")
    dialog.formula.setText("TKN / ")
    assert "incomplete" in press(dialog.save_button).problem.text()
    dialog.insert.setCurrentIndex(1)
    dialog.insert.activated.emit(1)
    press(dialog.save_button)
    added = [(name, unit, origin) for name, unit, *_, origin in tab.table.rows[-2:]]
    assert added == [("TKN load", "kg/d", "TKN × <b>Flow"), ("Ratio", "", "[TKN] / [NO3-N]")]


def test_several_tags_are_set_up_in_the_table_and_signed_for_together(screen, open_tab, press, qtbot):
    workspace = screen.session.workspace
    set_limit(workspace, Limit(find_tag(workspace, "pH").id, Side.ABOVE, (Level(9.0),), "SU"), "Operator")
    tab = open_tab(screen.tag_list)
    table = tab.table

    def click(row, column, modifier=Qt.KeyboardModifier.NoModifier):
        centre = table.visualRect(table.model().index(row, column)).center()
        qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, centre)
        return table.indexWidget(table.model().index(row, column))

    click(1, 0, Qt.KeyboardModifier.ShiftModifier)
    editor = click(0, KNOWN)
    qtbot.keyClicks(editor, "2d")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(tab.save.isVisible)
    qtbot.keyClicks(click(1, PLACE), "o")
    assert table.model().index(2, UNIT).data() == "SU ?"
    press(tab.take_units)
    assert not find_tag(workspace, "TKN").delay

    dialog = press(tab.save)
    dialog.name.setText("Operator")
    press(dialog.save_button)
    described = [(tag.unit, tag.place, tag.delay.days) for tag in list_tags(workspace)]
    assert described == [("mg/L", "outlet", 2), ("mg/L", "outlet", 2), ("SU", "", 0), ("m³/h", "", 0)]
    assert not tab.save.isVisible()
