"""Shows a card for each watched tag."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from engine.domain.language import tr
from engine.forecasting.evaluation.track_record import TrackRecord
from engine.service.events import Change
from engine.workflows.reports.overview import Overview, load_overview, track_records
from gui.overview.card import WatchCard
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, label, panel, row
from gui.widgets.empty_state import EmptyStateStack

# Ages and the "now" line move even when nothing arrives. They show minutes, so twice a minute is enough.
_REFRESH_MS = 30_000


class OverviewScreen(Screen):
    depends_on = ~Change.NOTHING

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.cards: dict[int, WatchCard] = {}
        self._load = session.reloader(lambda _: load_overview(session.workspace), self._show)
        self._records = session.reloader(partial(track_records, session.workspace), self._show_records)
        self._records_outdated = True
        self.first_watch = button(tr("Watch a tag…"), self._add_watch, primary=True)
        self.first_watch.hide()
        self._clock = label(variant="muted")
        self._column = column(margins=False)
        self.pages = EmptyStateStack(self._build_page(), self.first_watch)
        self.setLayout(column(self.pages))
        session.changed.connect(self._note_new_forecasts)
        ticker = QTimer(self, interval=_REFRESH_MS)
        ticker.timeout.connect(lambda: self.refresh() if self.isVisible() else None)
        ticker.start()

    def refresh(self) -> None:
        self._load.request()

    def _build_page(self) -> QWidget:
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(panel(self._column))
        footer = row(self._clock, STRETCH, button(tr("Watch another tag…"), self._add_watch))
        return panel(column(scroll, footer, margins=False))

    def _show(self, overview: Overview) -> None:
        self._clock.setText(tr("Plant time {time}", time=f"{overview.now:%Y-%m-%d %H:%M}"))
        for tag_id in self.cards.keys() - {status.tag.id for status in overview.watched}:
            self.cards.pop(tag_id).deleteLater()
        for position, status in enumerate(overview.watched):
            if status.tag.id not in self.cards:
                self.cards[status.tag.id] = WatchCard(self.session)
                self._column.insertWidget(position, self.cards[status.tag.id], 1)
            self.cards[status.tag.id].show_status(status)
        self.first_watch.setVisible(overview.has_tags)
        if overview.watched:
            self.pages.show_content()
        elif overview.has_tags:
            self.pages.show_advice(tr("Choose a tag to forecast, and the class or limit that it must meet."))
        else:
            self.pages.show_advice(tr("Drop SCADA or laboratory exports on this window: Excel or CSV, as they are."))
        if self._records_outdated:
            self._records_outdated = False
            self._records.request()

    def _note_new_forecasts(self, change: Change) -> None:
        self._records_outdated |= Change.FORECASTS in change

    def _show_records(self, records: dict[int, TrackRecord]) -> None:
        for tag_id, card in self.cards.items():
            card.show_record(records.get(tag_id))

    def _add_watch(self) -> None:
        from gui.alarms.limits.watch_dialog import WatchDialog

        WatchDialog(self.session, self).open()
