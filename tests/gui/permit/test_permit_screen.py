from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

from engine.domain.progress import Progress
from engine.domain.watching.limits import Calendar, NonDetects, Season
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.limits import all_limits
from engine.workflows.ingest.importing import ImportOptions, import_files
from gui.permit.screen import PermitScreen

LAB = """Date,Influent BOD (mg/L),Effluent BOD (mg/L),Flow (m3/d)
2026-02-02,200,40,900
2026-02-09,220,34,1100
2026-03-02,210,12,1000
2026-03-09,190,<60,950
2026-03-16,205,16,1050
"""


@pytest.fixture
def press(session, settle):
    def click(button):
        button.click()
        settle(session)
        return QApplication.activeModalWidget()

    return click


@pytest.fixture
def screen(session, qtbot, settle, tmp_path):
    workspace, lab = session.workspace, tmp_path / "lab.csv"
    ahead = pd.Timestamp("2026-03-17 09:00", tz="UTC") - workspace.clock.now()
    workspace.plant.clock = replace(workspace.clock, ahead=ahead)
    lab.write_text(LAB)
    import_files(workspace, [lab], ImportOptions(), Progress())
    shown = PermitScreen(session)
    qtbot.addWidget(shown)
    shown.show()
    settle(session)
    return shown


def pick(choice, text):
    index = next(at for at in range(choice.count()) if text in choice.itemText(at))
    choice.setCurrentIndex(index)
    choice.activated.emit(index)


@pytest.fixture
def permit(screen, session, settle, press):
    """The screen, once a standard has been applied from it."""
    assert not screen.pages.has_content
    dialog = press(screen.standard_button)
    pick(dialog.standard, "US secondary")
    settle(session)
    dialog.name.setText("Wei")
    assert press(dialog.save_button) is None
    evaluate_alarms(session.workspace, Progress())
    screen.refresh()
    settle(session)
    return screen


def test_a_figure_opens_to_its_results_and_to_those_left_out(permit, press):
    assert "Failed in the last period: Effluent BOD." in permit.headline.text()
    assert len(permit.bars.rows) == 3
    row = next(row for row in permit.bars.rows if "≤ 30 mg/L" in row.title.text())
    press(row)
    assert "14" in row.remark.text()
    assert [tuple(each[:3]) for each in permit.details.table.rows] == [
        ("March 2026", "14 mg/L", "Running"),
        ("February 2026", "37 mg/L", "▲ In breach"),
    ]
    results = press(permit.details.results_button)
    assert [each[3] for each in results.went_in.rows] == [12, 16]
    assert results.left_out.rows[0][2:] == ("< 60", "It may lie on either side of the limit.")
    results.accept()

    press(permit.details.calendar.earlier)
    days = {cell.number: cell for cell in permit.details.calendar.cells if cell.day}
    assert {number: cell.text() for number, cell in days.items()} == {2: "↑ 40.0", 9: "↑ 34.0"}
    results = press(days[9])
    assert [each[0] for each in results.went_in.rows] == ["2026-02-09"]
    results.accept()


def test_a_narrow_window_cuts_no_limits_value_short(permit):
    permit.resize(1000, 600)
    QApplication.processEvents()
    assert {row.tag.text() for row in permit.bars.rows} == {"Effluent BOD"}
    assert not any(row.title.is_cut for row in permit.bars.rows)


def test_the_form_keeps_each_limit_as_it_is_and_sets_a_new_permits(permit, session, press):
    before = all_limits(session.workspace)
    for row in permit.bars.rows:
        press(row)
        press(press(permit.details.change_button).save_button)
    assert all_limits(session.workspace) == before

    press(next(row for row in permit.bars.rows if "≤ 30 mg/L" in row.title.text()))
    editor = press(permit.details.change_button)
    fields = editor.form.period
    pick(fields.figure, "removal")
    pick(fields.figure, "The mean")
    pick(fields.averaging, "rolling year")
    pick(fields.flow, "Flow")
    pick(fields.non_detects, "half")
    pick(fields.first_month, "April")
    assert "judged again" in editor.notice.text()
    fields.applies_from.setText("2026-04-01")
    press(editor.save_button)
    old, *_, new = (limit for _, limit in all_limits(session.workspace))
    assert str(old.applies_until) == "2026-03-31"
    assert (new.averaging, new.non_detects, new.season) == (Calendar.ROLLING_YEAR, NonDetects.HALF, Season(4, 12))
    assert (new.side, new.unit, bool(new.flow_tag_id)) == (old.side, "mg/L", True)
    assert permit.bars.rows[-1].remark.text() == "Not in force at present"
