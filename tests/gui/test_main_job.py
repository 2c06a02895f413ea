"""The whole product, through the window and its child processes."""

import openpyxl
import pytest
from PySide6.QtWidgets import QMessageBox

from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind
from engine.workflows.alarms.handling import alarm_history
from engine.workflows.alarms.limits import stop_watching
from engine.workflows.data.watches import list_watches
from engine.workflows.plants.example import create_example
from engine.workflows.plants.first_start import example_path
from engine.workflows.plants.opening import open_plant
from gui.alarms.history.review_dialog import ReviewDialog
from gui.alarms.limits.watch_dialog import WatchDialog
from gui.dialogs.signing import SigningDialog
from gui.drivers.explanation.waterfall_dialog import WaterfallDialog
from gui.importing.summary_dialog import SummaryDialog
from gui.reports.dialog import ReportDialog

TN = "Intake TN"


def acknowledge(operator, comment):
    banner = operator.window.view.banner
    alarm_id = banner.alarm.id
    operator.click(banner.acknowledge_button)
    signing = operator.dialog(SigningDialog)
    signing.name.setText("Night shift")
    signing.comment.setText(comment)
    operator.click(signing.save_button)
    operator.wait(lambda: not operator.dialogs(SigningDialog))
    return alarm_id


def measured_alarm(banner):
    return banner.alarm if banner.alarm and banner.alarm.kind is AlarmKind.MEASURED else None


def test_dropped_exports_end_in_an_explained_forecast_and_an_alarm_that_outlast_a_restart(operator, tmp_path):
    exports = create_example(tmp_path / "source.clearwell", Progress(), days=45)
    window = operator.launch(start=False)
    operator.drop(*sorted(exports.glob("*.xlsx")))
    operator.dialog(SummaryDialog).accept()

    operator.click(window.view.screen_named("overview").first_watch)
    watching = operator.dialog(WatchDialog)
    operator.wait(watching.choices.count)
    assert watching.tags.tag.name == TN
    choices = [watching.choices.item(row).text() for row in range(watching.choices.count())]
    watching.choices.setCurrentRow(next(row for row, text in enumerate(choices) if "Class II" in text))
    operator.click(watching.save_button)

    forecast, card = operator.forecast(TN), operator.card(TN)
    assert all(low < mid < high for low, mid, high in zip(forecast.lower, forecast.median, forecast.upper, strict=True))
    operator.wait(lambda: card.plot.trend.forecast == forecast)
    assert list(card.plot.band.median.getData()[1][1:]) == list(forecast.median)
    assert [label.bound for label in card.plot.margin.labels()] == ["≤ 0.5 mg/L"]
    why = forecast.explanation
    assert why.base[-1] + sum(part.values[-1] for part in why.contributions) == pytest.approx(forecast.median[-1])
    operator.click(card.why)
    operator.dialog(WaterfallDialog).accept()

    assert operator.wait(lambda: measured_alarm(window.view.banner)).needs_acknowledging
    alarm_id = acknowledge(operator, "Seen")

    operator.quit()
    window = operator.launch()
    assert operator.forecast(TN) == forecast
    alarm = operator.wait(lambda: measured_alarm(window.view.banner))
    assert (alarm.id, alarm.acknowledged, alarm.active) == (alarm_id, True, True)


def test_a_storm_through_a_watched_folder_warns_then_alarms_and_is_reviewed_and_reported(
    operator, tmp_path, monkeypatch
):
    monkeypatch.setattr("gui.live.example_player.PAUSE_MS", 0)
    create_example(example_path(), Progress(), days=150)
    with open_plant(example_path()) as workspace:
        for tag, _ in list_watches(workspace)[1:]:
            stop_watching(workspace, tag.id)
    view = operator.launch().view
    before = operator.forecast(TN)
    assert view.notice.isVisible()

    operator.click(view.player)
    operator.wait(lambda: view.banner.alarm and view.banner.alarm.kind is AlarmKind.FORECAST)
    assert operator.card(TN).status.trend.readings.values[-1] <= 1.0, "the warning comes before the breach"
    operator.wait(lambda: measured_alarm(view.banner))
    operator.click(view.player)
    alarm_id = acknowledge(operator, "=Intake throttled")
    assert operator.forecast(TN).origin > before.origin

    operator.quit()
    view = operator.launch().view
    [record] = [record for record in alarm_history(view.session.workspace) if record.alarm.id == alarm_id]
    assert record.remarks == "Night shift: =Intake throttled"
    review = ReviewDialog(view.session, view, alarm_id)
    review.open()
    assert operator.wait(lambda: review.then.trend).forecast.origin <= record.alarm.raised_at
    review.accept()

    out = tmp_path / "report.xlsx"
    monkeypatch.setattr("gui.reports.dialog.ask_where_to_save", lambda *_: out)
    operator.choose("Report…")
    report = operator.dialog(ReportDialog)
    operator.wait(report.tags.count)
    report.picker.span.setCurrentText("Last 24 hours")
    operator.click(report.excel)
    assert "saved" in operator.dialog(QMessageBox).text()
    cells = [str(cell) for sheet in openpyxl.load_workbook(out) for row in sheet.values for cell in row]
    assert any("=Intake throttled" in cell for cell in cells)
