"""Shows every watched tag as a tile, and the chosen one in full."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout

from engine.domain.display.style import GAP
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.service.events import Change
from engine.workflows.overview.detail import TagDetail, load_detail
from engine.workflows.overview.order import move_tile
from engine.workflows.overview.recent_readings import RecentReadingsCache
from engine.workflows.overview.statuses import Overview, WatchStatus, load_overview
from gui.overview.drivers_card import DriversCard
from gui.overview.forecast_card import ForecastCard
from gui.overview.permit_card import PermitCard
from gui.overview.tile_grid import TileGrid
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import button, column, panel, scrolling
from gui.widgets.empty_state import EmptyStateStack

# Ages and the "now" line move even when nothing arrives. They show minutes, so twice a minute is enough.
_REFRESH_MS = 30_000
_FEW = 2  # with no more tiles than this, they stand beside the plot, which takes the whole height
_TILES_SHARE = 0.5  # of the height, at most
_SIDE_SHARE, _SIDE_LEAST, _SIDE_MOST = 0.265, 250, 420


class OverviewScreen(Screen):
    depends_on = ~Change.NOTHING

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._picked: int | None = None
        """The tag that the operator chose. Until there is one, the gravest is shown."""
        self._statuses: dict[int, WatchStatus] = {}
        cache = RecentReadingsCache(session.workspace)
        self._load = session.reloader(lambda _: load_overview(session.workspace, cache), self._show)
        self._load_detail = session.reloader(self._detail_of_chosen, self._show_detail)
        self.grid, self.card, self.drivers = TileGrid(), ForecastCard(session, self._add_watch), DriversCard()
        self.grid.tag_chosen.connect(self.show_tag)
        self.grid.tag_moved.connect(
            lambda *ids: session.save(partial(move_tile, session.workspace, *ids), Change.VIEWS)
        )
        self.card.scroller.strayed.connect(self._keep_chosen_tag)
        self.permit = PermitCard(self.card.menu.edit_limits)
        self.permit.bars.chosen.connect(lambda: session.screen_wanted.emit("permit", self.card.status.tag.id))
        cards = column(self.drivers, self.permit, grow=self.permit, margins=False)
        cards.setSpacing(GAP)
        self._side = scrolling(cards)
        self._layout = QGridLayout()
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(GAP)
        self._layout.setRowStretch(1, 1)
        self._layout.setColumnStretch(0, 1)
        self._layout.addWidget(self._side, 1, 1)
        self._few: bool | None = None
        self.first_watch = button(tr("Watch a tag…"), self._add_watch, primary=True)
        self.first_import = button(tr("Import files…"), self._import, primary=True)
        for each in (self.first_watch, self.first_import):
            each.hide()
        self.pages = EmptyStateStack(panel(self._layout), self.first_watch, self.first_import)
        self._arrange()
        outer = column(self.pages)
        outer.setContentsMargins(GAP, GAP, GAP, 2)
        self.setLayout(outer)
        ticker = QTimer(self, interval=_REFRESH_MS)
        ticker.timeout.connect(lambda: self.refresh() if self.isVisible() else None)
        ticker.start()

    def refresh(self) -> None:
        self._load.request()

    def show_tag(self, tag_id: int) -> None:
        self._picked = tag_id
        self._show_chosen()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._side.setFixedWidth(min(max(round(self.width() * _SIDE_SHARE), _SIDE_LEAST), _SIDE_MOST))
        self.grid.allow_height(round(self.height() * _TILES_SHARE))

    def _show(self, overview: Overview) -> None:
        self._statuses = {status.tag.id: status for status in overview.watched}
        self._arrange()
        self.grid.show_statuses(overview.watched)
        self._show_chosen()
        self.first_watch.setVisible(overview.has_tags)
        self.first_import.setVisible(not overview.has_tags)
        if overview.watched:
            self.pages.show_content()
        elif overview.has_tags:
            self.pages.show_advice(tr("Choose a tag to forecast, and the class or limit that it must meet."))
        else:
            self.pages.show_advice(tr("Drop SCADA or laboratory exports on this window: Excel or CSV, as they are."))

    def _arrange(self) -> None:
        few = len(self._statuses) <= _FEW
        if few != self._few:
            self._few = few
            self._layout.addWidget(self.grid, 0, int(few), 1, 1 if few else 2)
            self._layout.addWidget(self.card, int(not few), 0, 2 if few else 1, 1)

    def _show_chosen(self) -> None:
        if chosen := self._statuses.get(self._picked or 0) or next(iter(self._statuses.values()), None):
            self.grid.tiles[chosen.tag.id].setChecked(True)
            if not self.card.shows(chosen.tag.id):
                self.permit.show_standings(None)
            self.card.show_status(chosen)
            self.drivers.show_forecast(chosen.trend, chosen.headline.step)
            self._load_detail.request()

    def _detail_of_chosen(self, _: Progress) -> TagDetail:
        return load_detail(self.session.workspace, self.card.status)

    def _show_detail(self, detail: TagDetail) -> None:
        if self.card.shows(detail.trend.tag.id):
            self.card.show_trend(detail.trend)
            self.permit.show_standings(detail.standings)

    def _keep_chosen_tag(self, strayed: bool) -> None:
        """Take panning or zooming as a choice, so that another tag does not take the plot away meanwhile."""
        if strayed:
            self._picked = self.card.status.tag.id

    def _import(self) -> None:
        from gui.importing.flow import choose_files

        choose_files(self.session, self)

    def _add_watch(self) -> None:
        from gui.alarms.limits.watch_dialog import WatchDialog

        WatchDialog(self.session, self).open()
