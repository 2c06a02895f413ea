"""Opens what an operator asks of a trend. Each dialog is imported when it is wanted, to keep the start quick."""

from collections.abc import Sequence

import pandas as pd
from PySide6.QtWidgets import QWidget

from engine.domain.forecasts import Forecast
from engine.domain.logbook.notes import Note
from gui.plots.trend_plot import TrendPlot
from gui.session import PlantSession


def explain_forecast(parent: QWidget, forecast: Forecast, step: int) -> None:
    from gui.drivers.explanation.waterfall_dialog import WaterfallDialog

    WaterfallDialog(parent, forecast, step).open()


def what_if(session: PlantSession, parent: QWidget, tag_id: int) -> None:
    from gui.advice.what_if_dialog import open_what_if

    open_what_if(session, parent, tag_id)


def like_this_before(session: PlantSession, parent: QWidget, tag_id: int, alarm_id: int = 0) -> None:
    from gui.advice.similar_dialog import open_similar

    open_similar(session, parent, tag_id, alarm_id=alarm_id)


def add_note(
    session: PlantSession, parent: QWidget, start: pd.Timestamp | None, end: pd.Timestamp | None, tag_ids: Sequence[int]
) -> None:
    """Ask for a note on these tags, at a time or over a span, or for None at the present."""
    from gui.logbook.note_dialog import open_new_note

    clock = session.workspace.clock
    first, last = (time and clock.parse(time.isoformat(timespec="minutes")) for time in (start, end))
    open_new_note(session, parent, first, list(dict.fromkeys(tag_ids)), last)


def connect_notes(session: PlantSession, plot: TrendPlot) -> None:
    """Let a click add a note on the plot's tags, or open one that it shows."""

    def open_stored(note: Note) -> None:
        from gui.logbook.note_dialog import open_note

        open_note(session, plot.window(), note)

    plot.note_wanted.connect(
        lambda start, end: add_note(session, plot.window(), start, end, [layer.trend.tag.id for layer in plot.layers])
    )
    plot.note_clicked.connect(open_stored)
