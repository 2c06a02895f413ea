"""Shows any tags over time, on linked axes."""

from functools import partial

import pandas as pd
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.domain.language import tr, translatable
from engine.domain.trends import Trend
from engine.service.events import Change
from engine.workflows.data.trends import export_trends, load_trends
from engine.workflows.data.watches import list_tags, list_watches
from gui.plots.time_axis import from_axis
from gui.screen import Screen
from gui.session import PlantSession
from gui.trends.plot_stack import PlotStack
from gui.trends.tag_list import TagList
from gui.widgets.basics import STRETCH, button, column, panel, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.files import ask_where_to_save
from gui.widgets.messages import show_message

_PRESETS = {
    translatable("8 hours"): pd.Timedelta(hours=8),
    translatable("Day"): pd.Timedelta(days=1),
    translatable("Week"): pd.Timedelta(days=7),
    translatable("Month"): pd.Timedelta(days=31),
    translatable("Year"): pd.Timedelta(days=365),
    translatable("All"): None,
}
_TAG_LIST_WIDTH = 210


class TrendsScreen(Screen):
    depends_on = ~Change.NOTHING

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.tags = TagList()
        self.tags.setFixedWidth(_TAG_LIST_WIDTH)
        self.plots = PlotStack()
        self.presets = {
            name: button(tr(name), partial(self.plots.show_latest, span)) for name, span in _PRESETS.items()
        }
        self.flags, self.past_forecasts = QCheckBox(tr("Flags")), QCheckBox(tr("Past forecasts"))
        self.flags.setChecked(True)
        self.save_picture = button(tr("Save picture…"), self._save_picture)
        self.save_data = button(tr("Save data…"), self._save_data)
        self.pages = EmptyStateStack(self._build_page())
        self._trends: list[Trend] = []
        self._wanted: tuple[tuple[int, ...], pd.Timedelta | None] = ((), None)
        self._load = session.reloader(
            lambda progress: load_trends(session.workspace, *self._wanted, progress), self._show
        )
        self.setLayout(row(self.tags, self.pages, grow=self.pages))
        self.tags.chosen_changed.connect(self._reload)
        self.plots.history_needed.connect(self._reload)
        for box in (self.flags, self.past_forecasts):
            box.toggled.connect(lambda: self._show(self._trends))

    def refresh(self) -> None:
        workspace = self.session.workspace
        self.session.load(self, lambda: (list_tags(workspace), list_watches(workspace)), self._list_tags)

    def show_tag(self, tag_id: int) -> None:
        self.tags.choose(tag_id)

    def _build_page(self) -> QWidget:
        exports = self.save_picture, self.save_data
        top = row(*self.presets.values(), STRETCH, self.flags, self.past_forecasts, *exports)
        return panel(column(top, self.plots, grow=self.plots, margins=False))

    def _list_tags(self, loaded: tuple[list, list]) -> None:
        tags, watches = loaded
        self.tags.set_tags(tags, at_first=[tag for tag, _ in watches] or tags[:1])
        self._reload()

    def _reload(self) -> None:
        self._wanted = self.tags.chosen, self.plots.history
        self._load.request()

    def _show(self, trends: list[Trend]) -> None:
        self._trends = trends
        self.plots.show_trends(trends, flags=self.flags.isChecked(), past_forecasts=self.past_forecasts.isChecked())
        if trends:
            self.pages.show_content()
        elif self.tags.list.count():
            self.pages.show_advice(tr("Tick the tags to show."))
        else:
            self.pages.show_advice(tr("Drop SCADA or laboratory exports on this window: Excel or CSV, as they are."))

    def _save_picture(self) -> None:
        out = ask_where_to_save(self, tr("Trends"), "png")
        if out and not self.plots.sheet.grab().save(str(out)):
            show_message(self, tr("{file} could not be written. Choose another folder.", file=out), problem=True)

    def _save_data(self) -> None:
        if out := ask_where_to_save(self, tr("Trends"), "csv"):
            start, end = map(from_axis, self.plots.range_in_view)
            tags = [trend.tag for trend in self._trends]
            self.session.run(tr("Exporting"), partial(export_trends, self.session.workspace, tags, start, end, out))
