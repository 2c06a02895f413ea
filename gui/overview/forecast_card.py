"""Shows the chosen tag in full: how it stands, where it is heading, and what can be asked about it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QSizePolicy

from engine.domain.display.style import GAP, PADDING, SYMBOLS, VARIANTS
from engine.domain.display.trends import Trend
from engine.domain.language import tr
from engine.domain.watching.alarms import AlarmKind
from engine.workflows.overview.statuses import WatchStatus
from gui.overview.tag_menu import TagMenu
from gui.overview.track_record import TrackRecordLabel
from gui.plots.auto_scroll import AutoScroller
from gui.plots.time_axis import time_to_axis
from gui.plots.trend.actions import connect_notes, explain_forecast, like_this_before, what_if
from gui.plots.trend.layer import ReadOut
from gui.plots.trend_plot import TrendPlot
from gui.session import PlantSession
from gui.widgets.basics import Card, button, column, label, menu_button, row, set_optional_text, set_variant
from gui.widgets.elided_label import ElidedLabel, plain_tip

_LEAST_PLOT_HEIGHT = 110


class ForecastCard(Card):
    status: WatchStatus

    def __init__(self, session: PlantSession, watch_another: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.name, self.reading = ElidedLabel(variant="title", middle=True), ElidedLabel(variant="muted")
        self.value = label(variant="heading")
        self.condition, self.headline = ElidedLabel(lines=2), ElidedLabel(lines=2)
        self.cautions, self.estimate = ElidedLabel(variant="fault", lines=2), ElidedLabel(lines=2)
        self.record = TrackRecordLabel(session)
        self.plot = TrendPlot(takes_notes=True)
        self.plot.setMinimumHeight(_LEAST_PLOT_HEIGHT)
        self.plot.cursor_moved.connect(self._show_cursor)
        self.plot.cursor_left.connect(lambda: self._show_cursor(None))
        self.plot.forecast_clicked.connect(partial(explain_forecast, self))
        connect_notes(session, self.plot)
        self.scroller = AutoScroller(self.plot)
        self.back_to_now = button(tr("Back to latest"), self.scroller.reset, quiet=True)
        self.back_to_now.hide()
        self.scroller.strayed.connect(self.back_to_now.setVisible)
        self.why = button(tr("Why?"), self._explain_headline)
        self.what_if = button(tr("What if…"), lambda: what_if(session, self, self.status.tag.id))
        self.similar = button(tr("Like this before"), lambda: like_this_before(session, self, self.status.tag.id))
        self.note = button(tr("Add a note"), lambda: self.plot.note_wanted.emit(None, None))
        self.menu = TagMenu(session, self, lambda: self.status)
        self.plot.exporter.add_to(self.menu)
        self.watch_another = button(tr("Watch another tag…"), watch_another, quiet=True)
        self._lay_out()

    def shows(self, tag_id: int) -> bool:
        return self.plot.trend is not None and self.plot.trend.tag.id == tag_id

    def show_status(self, status: WatchStatus) -> None:
        """Show the words, and for a newly chosen tag the tile's short trend until `show_trend` brings the whole."""
        is_new = not self.shows(status.tag.id)
        self.status, state, headline = status, status.state, status.headline
        self.name.setText(status.tag.name)
        self.plot.setAccessibleName(status.tag.name)
        self.reading.setToolTip(plain_tip(status.designated_use))
        is_in_headline = state.kind is AlarmKind.FORECAST and headline.is_warning
        set_optional_text(
            self.condition, f"{SYMBOLS[state.kind]} {state.sentence}" if state.kind and not is_in_headline else ""
        )
        set_variant(self.condition, VARIANTS[state.kind] if state.kind else "")
        self.headline.setText(
            f"{SYMBOLS[AlarmKind.FORECAST]} {headline.text}" if headline.is_warning else headline.text
        )
        set_variant(self.headline, "warning" if headline.is_warning else "")
        set_optional_text(self.cautions, " ".join(status.cautions))
        set_optional_text(self.estimate, status.estimate)
        self.why.setEnabled(status.trend.forecast is not None)
        self.record.follow(status)
        self._show_cursor(None)
        if is_new:
            self.scroller.reset()
            self.show_trend(status.trend)

    def show_trend(self, trend: Trend) -> None:
        self.plot.show_trend(trend)
        self.scroller.follow(*map(time_to_axis, self.status.span))

    def _lay_out(self) -> None:
        self.reading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.reading.setMinimumWidth(self.fontMetrics().horizontalAdvance("0000-00-00 00:00 "))
        more = menu_button(tr("More"), self.menu)
        header = row(self.name, self.value, self.reading, self.back_to_now, self.watch_another, more, grow=self.reading)
        header.setSpacing(GAP)
        footer = row(self.why, self.what_if, self.similar, self.note, self.record, grow=self.record)
        footer.setSpacing(6)
        footer.addStrut(2 * self.fontMetrics().height())
        words = self.condition, self.headline, self.cautions, self.estimate
        layout = column(header, *words, self.plot, footer, grow=self.plot)
        layout.setContentsMargins(PADDING, GAP, PADDING, GAP - 2)
        layout.setSpacing(3)
        self.setLayout(layout)

    def _show_cursor(self, x: float | None) -> None:
        """Give the value under the pointer, or with none the last reading, with its time and class."""
        status, last = self.status, self.status.last
        self.plot.show_cursor(x)
        about = " · ".join(filter(None, (last.when, last.doubt, status.grade))) if last else ""
        shown = self.plot.layers[0].read_out(x) if x is not None else ReadOut(last.text if last else "", about)
        self.value.setText(shown.value)
        self.reading.setText(shown.about)

    def _explain_headline(self) -> None:
        if self.status.trend.forecast:
            explain_forecast(self, self.status.trend.forecast, self.status.headline.step)
