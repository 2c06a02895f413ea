"""Shows any tags over time, stacked or overlaid, on one time axis."""

from dataclasses import replace
from functools import partial

import pandas as pd
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from engine.domain.display.trends import Earlier, MeanPeriod, Trend, TrendGroup
from engine.domain.language import tr, translatable
from engine.domain.measurements.tags import Tag
from engine.service.events import Change
from engine.workflows.data.watches import list_tags
from engine.workflows.overview.order import watched_in_order
from engine.workflows.trends.comparing import LoadedTrends, load_group, share_out
from engine.workflows.trends.groups import list_groups
from engine.workflows.trends.loading import export_trends
from gui.plots.time_axis import from_axis
from gui.plots.trend.actions import connect_notes, explain_forecast
from gui.plots.trend_plot import PlacedTrend, TrendPlot
from gui.screen import Screen
from gui.session import PlantSession
from gui.theme import colours
from gui.trends.group_picker import GroupPicker
from gui.trends.plot_stack import PlotStack
from gui.trends.tag_list import TagList
from gui.trends.time_bar import TimeBar
from gui.trends.time_window import TimeWindow
from gui.widgets.basics import STRETCH, check_box, column, drop_down, menu_button, panel, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.files import ask_where_to_save

_MEANS = {
    None: translatable("No means"),
    MeanPeriod.HOUR: translatable("Hourly means"),
    MeanPeriod.DAY: translatable("Daily means"),
    MeanPeriod.WEEK: translatable("Weekly means"),
    MeanPeriod.MONTH: translatable("Monthly means"),
}
_EARLIER = {
    None: translatable("No comparison"),
    Earlier.DAY: translatable("A day before"),
    Earlier.WEEK: translatable("A week before"),
    Earlier.YEAR: translatable("A year before"),
}
_TAG_LIST_WIDTH = 182
_SHOWN_AT_FIRST = 3  # as many as fit a small display with no scrolling


class TrendsScreen(Screen):
    depends_on = ~Change.NOTHING

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.group, self._loaded = TrendGroup(), LoadedTrends()
        self.time = TimeWindow(session.workspace.clock, self.group.span)
        self._wanted = self.group, self.time.stretch
        self._load = session.reloader(
            lambda progress: load_group(session.workspace, *self._wanted, progress), self._show
        )
        self.groups, self.tags, self.time_bar, self.plots = GroupPicker(session), TagList(), TimeBar(), PlotStack()
        self.layout_choice = drop_down([tr("Stacked"), tr("Overlaid")], on_pick=self._read_choices)
        self.mean = drop_down(map(tr, _MEANS.values()), on_pick=self._read_choices)
        self.earlier = drop_down(map(tr, _EARLIER.values()), on_pick=self._read_choices)
        self.flags, self.past_forecasts = check_box(tr("Flags"), True), check_box(tr("Past forecasts"), False)
        self.pages = EmptyStateStack(self._build_page())
        side = panel(column(self.groups, self.tags, grow=self.tags, margins=False))
        side.setFixedWidth(_TAG_LIST_WIDTH)
        self.setLayout(row(side, self.pages, grow=self.pages))
        self._connect()

    def refresh(self) -> None:
        workspace = self.session.workspace

        def load() -> tuple[list[Tag], list[Tag], list[TrendGroup]]:
            return list_tags(workspace), [tag for tag, _ in watched_in_order(workspace)], list_groups(workspace)

        self.session.load(self, load, lambda loaded: self._list(*loaded))

    def show_tag(self, tag_id: int) -> None:
        """Put the tag first, where it is in view."""
        self.tags.set_chosen((tag_id, *(other for other in self.tags.chosen if other != tag_id)))
        self.plots.scroller.verticalScrollBar().setValue(0)
        self._read_choices()

    def _build_page(self) -> QWidget:
        menu = self.plots.exporter.add_to(QMenu())
        menu.addAction(tr("Save the readings as CSV…"), self.save_readings)
        ways = self.layout_choice, self.mean, self.earlier, self.flags, self.past_forecasts
        choices = row(*ways, STRETCH, menu_button(tr("Export"), menu))
        return panel(column(self.time_bar, choices, self.plots, grow=self.plots, margins=False))

    def _connect(self) -> None:
        self.groups.picked.connect(self._show_group)
        self.tags.chosen_changed.connect(self._read_choices)
        for box in (self.flags, self.past_forecasts):
            box.toggled.connect(lambda: self._draw())
        self.time_bar.span_chosen.connect(self._follow_latest)
        self.time_bar.times_typed.connect(self._choose_times)
        self.plots.moved_by_hand.connect(lambda: self._choose_times(*self.plots.range_in_view))
        self.plots.tag_clicked.connect(lambda tag_id: self.tag_menu(tag_id).popup(QCursor.pos()))
        self.plots.plot_added.connect(self._connect_plot)

    def _connect_plot(self, plot: TrendPlot) -> None:
        plot.forecast_clicked.connect(partial(explain_forecast, self))
        connect_notes(self.session, plot)

    def _list(self, tags: list[Tag], watched: list[Tag], groups: list[TrendGroup]) -> None:
        self.tags.set_tags(tags, at_first=watched[:_SHOWN_AT_FIRST] or tags[:1])
        self.groups.set_groups(groups)
        self._read_choices()

    def _show_group(self, group: TrendGroup) -> None:
        self.group = group
        self.tags.set_chosen(group.tag_ids)
        self.layout_choice.setCurrentIndex(group.overlaid)
        self.mean.setCurrentIndex(list(_MEANS).index(group.mean))
        self.earlier.setCurrentIndex(list(_EARLIER).index(group.earlier))
        self._follow_latest(group.span)

    def _read_choices(self) -> None:
        self.group = replace(
            self.group,
            tag_ids=self.tags.chosen,
            overlaid=bool(self.layout_choice.currentIndex()),
            right_axis=tuple(tag_id for tag_id in self.tags.chosen if tag_id in self.group.right_axis),
            span=self.time.span,
            mean=list(_MEANS)[self.mean.currentIndex()],
            earlier=list(_EARLIER)[self.earlier.currentIndex()],
        )
        self.groups.follow(self.group)
        self._reload()

    def _follow_latest(self, span: pd.Timedelta | None) -> None:
        self.time.follow(span)
        self._show_times()
        self._read_choices()

    def _choose_times(self, start: float, end: float) -> None:
        self.time.choose(start, end)
        self._show_times()

    def _show_times(self) -> None:
        if in_view := self.time.in_view:
            self.plots.show_range(*in_view)
            self.time_bar.show_times(*in_view, span=self.time.span, following=not self.time.chosen)
        if self.time.stretch != self._wanted[1]:
            self._reload()

    def _reload(self) -> None:
        self._wanted = self.group, self.time.stretch
        self._load.request()

    def _show(self, loaded: LoadedTrends) -> None:
        self._loaded = loaded
        self.time.note_loaded(loaded)
        self._draw()
        self._show_times()
        if loaded.trends:
            self.pages.show_content()
        elif self.tags.list.count():
            self.pages.show_advice(tr("Tick the tags to show."))
        else:
            self.pages.show_advice(tr("Drop SCADA or laboratory exports on this window: Excel or CSV, as they are."))

    def _draw(self) -> None:
        trends = {trend.tag.id: self._as_ticked(trend) for trend in self._loaded.trends}
        self.plots.show_plots(
            [
                [
                    PlacedTrend(trends[tag_id], colour if len(plot) > 1 else "", on_right)
                    for (tag_id, on_right), colour in zip(plot.items(), colours().series, strict=False)
                ]
                for plot in self._share_out(self.group.right_axis)
            ]
        )
        self.plots.key.show_trends(self.plots.trends, mean=self.mean.currentText(), earlier=self.earlier.currentText())

    def _as_ticked(self, trend: Trend) -> Trend:
        return replace(
            trend,
            flagged=trend.flagged if self.flags.isChecked() else None,
            past_forecasts=trend.past_forecasts if self.past_forecasts.isChecked() else None,
        )

    def _share_out(self, right_axis: tuple[int, ...]) -> list[dict[int, bool]]:
        tags = [trend.tag for trend in self._loaded.trends]
        return share_out(tags, overlaid=self.group.overlaid, right_axis=right_axis)

    def tag_menu(self, tag_id: int) -> QMenu:
        """Return what a click on a tag's name offers. A change of axis is among it where that changes the plot."""
        menu, now = QMenu(self), self.group.right_axis
        menu.aboutToHide.connect(menu.deleteLater)
        moved = tuple(each for each in now if each != tag_id) if tag_id in now else (*now, tag_id)
        if self._share_out(moved) != self._share_out(now):
            text = tr("Use the first axis") if tag_id in now else tr("Use the second axis")
            menu.addAction(text, partial(self._set_right_axis, moved))
        menu.addAction(tr("Move to the top"), partial(self.show_tag, tag_id))
        menu.addAction(tr("Hide this tag"), lambda: self.tags.choose(tag_id, ticked=False))
        return menu

    def _set_right_axis(self, tag_ids: tuple[int, ...]) -> None:
        self.group = replace(self.group, right_axis=tag_ids)
        self._read_choices()

    def save_readings(self) -> None:
        if out := ask_where_to_save(self, tr("Trends"), "csv"):
            start, end = map(from_axis, self.plots.range_in_view)
            tags = [trend.tag for trend in self._loaded.trends]
            self.session.run(tr("Exporting"), partial(export_trends, self.session.workspace, tags, start, end, out))
